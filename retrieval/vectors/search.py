"""Finds the vectors that are nearest to a question's. Every score is an exact cosine."""

import heapq
from collections.abc import Iterator, Sequence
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

# For each vector that is wanted, so many get a fine score at first, and so many of those an exact one.
FIRST_REFINED, FIRST_LOOKED_UP = 40, 2
LATE_FINDS = 0.02  # Each step takes twice as many, until that changes no more than this share of its result.
MOST_REFINED = 1 / 8  # Of the scope. Where more look alike, they are all scanned.
SAMPLED = 31  # One in so many.

_COSINES = """
    SELECT chunk_set_id, position, vector <#> %(vector)s::halfvec FROM ingestion_embedding {join}
    WHERE embedder_id = %(embedder)s AND {condition}
        AND (%(collections)s::uuid[] IS NULL OR collection_id = ANY(%(collections)s::uuid[]))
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
        newer = np.array(sketch.newer_sets(), np.int64)
        return _best(
            count, self._through(sketch, count) | self._scan(count, Extent.of(newer[extent.holds(newer)]))
        )

    def nearest_exactly(self, count: int, chunk_sets: list[int]) -> Cosines:
        return self._scan(count, Extent.of(chunk_sets))

    def cosines(self, keys: list[ChunkKey]) -> Cosines:
        return self._look_up(len(keys), [key.chunk_set for key in keys], [key.position for key in keys])

    def _through(self, sketch: sketches.Sketch, count: int) -> Cosines:
        """How many it looks at depends on the data, so neither size nor near copies make it miss more."""
        likely, rows = self._refined(sketch, count), sketch.rows
        found: Cosines = {}
        for part in _doubling(FIRST_LOOKED_UP * count, len(likely)):
            batch = np.sort(likely[part])
            more = self._look_up(count, rows.chunk_sets[batch].tolist(), rows.positions[batch].tolist())
            best = _best(count, found | more)
            if len(found) == len(more) == count and len(best.keys() - found.keys()) <= LATE_FINDS * count:
                return best
            found = best
        return self._scan(count, self.scope.extent)

    def _refined(self, sketch: sketches.Sketch, count: int) -> np.ndarray:
        """The sketch's likeliest rows in the scope, best first. Empty if it cannot tell them."""
        rough, chunk_sets, in_scope = (
            sketch.rough_scores(self.vector),
            sketch.rows.chunk_sets,
            self.scope.extent.holds,
        )
        # A sample tells how good a vector must look, which spares most from being filtered and sorted.
        sample = np.sort(rough[::SAMPLED][in_scope(chunk_sets[::SAMPLED])])[::-1]
        rows, scores, above = np.empty(0, np.int64), np.empty(0), np.inf
        for part in _doubling(FIRST_REFINED * count, MOST_REFINED * SAMPLED * len(sample)):
            least = sample[part.stop // SAMPLED]
            more = np.flatnonzero((rough >= least) & (rough < above))
            more = more[in_scope(chunk_sets[more])]
            rows, scores = np.append(rows, more), np.append(scores, sketch.fine_scores(self.vector, more))
            order, above = np.argsort(-scores), least
            if len(more) >= count and np.sum(order[:count] >= len(rows) - len(more)) <= LATE_FINDS * count:
                return rows[order]
        return rows[:0]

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
        own = [c.id for c in self.scope.collections if c.embedder_id == self.embedder.id]
        # A collection that has moved on to another embedder may still have vectors of this one.
        collections = array_text(own) if len(self.scope.embedders) > 1 else None
        return {"embedder": self.embedder.id, "collections": collections, "vector": vector_text(self.vector)}


def _doubling(first: int, most: float) -> Iterator[slice]:
    start, end = 0, first
    while end <= most:
        yield slice(start, end)
        start, end = end, 2 * end


def _best(count: int, cosines: Cosines) -> Cosines:
    return dict(heapq.nlargest(count, cosines.items(), key=lambda item: item[1]))
