"""Vector search: exact, or through HNSW in a huge scope."""

from functools import lru_cache
from typing import Any

from django.db import connection, transaction

from foundation.inference.runtime import embed_query
from ingestion.index import hnsw
from ingestion.index.backfill import vector_text
from ingestion.models import Embedder
from retrieval.passages import ChunkKey
from retrieval.postings import array_text
from retrieval.scope import Scope

# Rows are filtered after the index scan, so it has to keep scanning until enough of them pass.
_SCAN_SETTINGS = """
    SET LOCAL hnsw.ef_search = 1000; SET LOCAL hnsw.iterative_scan = relaxed_order;
    SET LOCAL hnsw.max_scan_tuples = 100000; SET LOCAL hnsw.scan_mem_multiplier = 4;
    SET LOCAL enable_sort = off
"""
_NEAREST = """
    SELECT chunk_set_id, position, vector{cast} <#> %(vector)s::halfvec FROM ingestion_embedding
    WHERE embedder_id = %(embedder)s AND collection_id = ANY(%(collections)s::uuid[])
        AND (%(everything)s OR chunk_set_id = ANY(%(sets)s::bigint[]))
        AND chunk_set_id <> ALL(%(excluded)s::bigint[])
    ORDER BY 3 LIMIT %(count)s
"""
_OF_CHUNKS = """
    SELECT chunk_set_id, position, vector <#> %(vector)s::halfvec FROM ingestion_embedding
    JOIN unnest(%(sets)s::bigint[], %(positions)s::int[]) AS wanted (chunk_set_id, position)
        USING (chunk_set_id, position)
    WHERE embedder_id = %(embedder)s AND collection_id = ANY(%(collections)s::uuid[])
"""


@lru_cache(maxsize=1000)
def query_vector(model_name: str, text: str) -> str:
    return vector_text(embed_query(model_name, text))


class VectorSearch:
    """Over those of the scope's collections that use one embedder. Results are cosines."""

    def __init__(self, scope: Scope, embedder: Embedder, vector: str) -> None:
        self.scope, self.embedder, self.vector = scope, embedder, vector

    def nearest(self, count: int) -> dict[ChunkKey, float]:
        if self.scope.extent.chunks > hnsw.MOST_EXACT_CHUNKS and hnsw.is_built(self.embedder):
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.execute(_SCAN_SETTINGS)
                # Only with the cast is it the expression that is indexed.
                cast = f"::halfvec({self.vector.count(',') + 1})"
                found = self._nearest(cast, count, self.scope.extent.chunk_sets)
            # The scan gives up when the scope's vectors lie far behind many others.
            if len(found) == count:
                return found
        return self.nearest_exactly(count, self.scope.extent.chunk_sets)

    def nearest_exactly(self, count: int, chunk_sets: list[int] | None) -> dict[ChunkKey, float]:
        return self._nearest("", count, chunk_sets)

    def cosines(self, keys: list[ChunkKey]) -> dict[ChunkKey, float]:
        sets, positions = array_text(key.chunk_set for key in keys), array_text(key.position for key in keys)
        return self._fetch(_OF_CHUNKS, sets=sets, positions=positions)

    def _nearest(self, cast: str, count: int, sets: list[int] | None) -> dict[ChunkKey, float]:
        return self._fetch(
            _NEAREST.format(cast=cast),
            everything=sets is None,
            sets=array_text(sets or []),
            excluded=array_text(self.scope.extent.excluded),
            count=count,
        )

    def _fetch(self, statement: str, **arguments: Any) -> dict[ChunkKey, float]:
        collections = [c.id for c in self.scope.collections if c.embedder_id == self.embedder.id]
        arguments |= {"embedder": self.embedder.id, "collections": collections, "vector": self.vector}
        with connection.cursor() as cursor:
            cursor.execute(statement, arguments)
            return {ChunkKey(chunk_set, position): -distance for chunk_set, position, distance in cursor}
