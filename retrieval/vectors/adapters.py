"""Lets a new embedder's questions search the vectors of an old one that is gone, while the backfill runs.

A linear map is fitted on the chunks that both have embedded (Drift-Adapter, EMNLP 2025). It predicts a
chunk's new vector from its old one, so its transpose takes a question the other way.
"""

import numpy as np
from cachetools.func import ttl_cache
from django.db import connection

FEWEST_PAIRS, MOST_PAIRS = 200, 5000  # With fewer, it misses too much.
RIDGE = 1.0  # Beside the variance of one vector.

# The backfill takes documents in no order, so the latest are a fair sample.
_PAIRS = """
    SELECT halfvec_send(old.vector), halfvec_send(new.vector)
    FROM (SELECT id FROM ingestion_chunkset WHERE embedded_at IS NOT NULL ORDER BY embedded_at DESC LIMIT 1000) sets
    JOIN ingestion_embedding new ON new.chunk_set_id = sets.id AND new.embedder_id = %(new)s
    JOIN ingestion_embedding old ON (old.chunk_set_id, old.embedder_id, old.position) = (sets.id, %(old)s, new.position)
    ORDER BY new.position LIMIT %(most)s
"""
_HEADER_BYTES = 4


class TooFewPairs(Exception):
    pass


@ttl_cache(maxsize=8, ttl=60)
def adapter(old_embedder: int, new_embedder: int) -> np.ndarray:
    with connection.cursor() as cursor:
        cursor.execute(_PAIRS, {"old": old_embedder, "new": new_embedder, "most": MOST_PAIRS})
        pairs = cursor.fetchall()
    if len(pairs) < FEWEST_PAIRS:
        raise TooFewPairs
    old, new = (
        np.array([np.frombuffer(vector, ">f2", offset=_HEADER_BYTES) for vector in column], np.float32)
        for column in zip(*pairs, strict=True)
    )
    return fitted(old, new)


def fitted(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Multiply it with a question's new vector. Each row of `old` and `new` is one chunk."""
    old, new = old - old.mean(axis=0), new - new.mean(axis=0)
    penalty = RIDGE * float(np.mean(np.sum(old**2, axis=1))) or 1
    return np.linalg.solve(old.T @ old + penalty * np.eye(old.shape[1]), old.T @ new)
