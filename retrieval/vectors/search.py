"""Finds the vectors that are nearest to a question's. Every score is an exact cosine."""

import heapq
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from django.db import connection

from ingestion.index.backfill import vector_text
from ingestion.models import Embedder
from retrieval.extent import Extent, array_text
from retrieval.passages import ChunkKey
from retrieval.scope import Scope
from retrieval.vectors import sketches

FIRST_LOOK = 10  # Vectors for each one that is wanted.
LATE_FINDS = 0.02  # It looks at twice as many, until that changes no more than this share of the result.
MOST_LOOKED_UP = 1 / 16  # Of the scope. Beyond that, a scan is quicker.
SAMPLED = 31  # One in so many.

_COSINES = """
    SELECT chunk_set_id, position, vector <#> %(vector)s::halfvec FROM ingestion_embedding {join}
    WHERE embedder_id = %(embedder)s AND collection_id = ANY(%(collections)s::uuid[]) AND {condition}
    ORDER BY 3 LIMIT %(count)s
"""
_WANTED = """
    JOIN unnest(%(sets)s::bigint[], %(positions)s::int[]) AS wanted (chunk_set_id, position)
    USING (chunk_set_id, position)
"""

Cosines = dict[ChunkKey, float]


class VectorSearch:
    """Over those of the scope's collections that use one embedder."""

    def __init__(self, scope: Scope, embedder: Embedder, vector: np.ndarray) -> None:
        self.scope, self.embedder, self.vector = scope, embedder, vector

    def nearest(self, count: int) -> Cosines:
        sketch, extent = sketches.by_embedder.get(self.embedder.id), self.scope.extent
        if not sketch or extent.chunks < sketches.FEWEST_CHUNKS:
            return self._scan(count, extent)
        newer = Extent(extent.ids[np.isin(extent.ids, sketch.newer_sets())])
        return _best(count, self._through(sketch, count) | self._scan(count, newer))

    def nearest_exactly(self, count: int, chunk_sets: list[int]) -> Cosines:
        return self._scan(count, Extent.of(chunk_sets))

    def cosines(self, keys: list[ChunkKey]) -> Cosines:
        return self._look_up(len(keys), [key.chunk_set for key in keys], [key.position for key in keys])

    def _through(self, sketch: sketches.Sketch, count: int) -> Cosines:
        """How many it looks at depends on the data, so neither size nor near copies make it miss more."""
        estimates, rows, in_scope = sketch.estimates(self.vector), sketch.rows, self.scope.extent.ids
        # A sample tells how good a vector must look, which spares most from being filtered and sorted.
        sample = estimates[::SAMPLED][np.isin(rows.chunk_sets[::SAMPLED], in_scope)]
        likely = np.flatnonzero(
            estimates >= (np.quantile(sample, 1 - MOST_LOOKED_UP) if sample.size else np.inf)
        )
        likely = likely[np.isin(rows.chunk_sets[likely], in_scope)]
        likely = likely[np.argsort(-estimates[likely])]
        found: Cosines = {}
        start, end = 0, FIRST_LOOK * count
        while end <= len(likely):
            batch = likely[start:end]
            more = self._look_up(count, rows.chunk_sets[batch].tolist(), rows.positions[batch].tolist())
            best = _best(count, found | more)
            if len(found) == len(more) == count and len(best.keys() - found.keys()) <= LATE_FINDS * count:
                return best
            found, start, end = best, end, 2 * end
        return self._scan(count, self.scope.extent)

    def _scan(self, count: int, extent: Extent) -> Cosines:
        statement = _COSINES.format(join="", condition=extent.condition)
        return self._fetch(statement, count=count) if extent.documents else {}

    def _look_up(self, count: int, sets: Sequence[int], positions: Sequence[int]) -> Cosines:
        statement = _COSINES.format(join=_WANTED, condition="true")
        return self._fetch(statement, count=count, sets=array_text(sets), positions=array_text(positions))

    def _fetch(self, statement: str, **arguments: Any) -> Cosines:
        with connection.cursor() as cursor:
            cursor.execute(statement, arguments | self._arguments)
            return {ChunkKey(chunk_set, position): -distance for chunk_set, position, distance in cursor}

    @cached_property
    def _arguments(self) -> dict[str, Any]:
        collections = array_text(c.id for c in self.scope.collections if c.embedder_id == self.embedder.id)
        return {"embedder": self.embedder.id, "collections": collections, "vector": vector_text(self.vector)}


def _best(count: int, cosines: Cosines) -> Cosines:
    return dict(heapq.nlargest(count, cosines.items(), key=lambda item: item[1]))
