"""Nearest vectors: exactly in a small scope, and through HNSW in a large one."""

from functools import lru_cache

from django.db import connection, transaction

from ingestion.index import hnsw
from ingestion.index.backfill import vector_text
from ingestion.models import Embedder
from rag_project.foundation.inference.runtime import embed_query
from retrieval.lookup import ChunkKey
from retrieval.scope import Scope

EF_SEARCH = 200

_WITHIN = """
    FROM ingestion_embedding WHERE embedder_id = %(embedder)s AND collection_id = ANY(%(collections)s::uuid[])
    AND (%(everything)s OR chunk_set_id {} = ANY(%(sets)s::bigint[]))
"""
# Without the cast, the expression is not the one that is indexed.
_EXACT = f"SELECT chunk_set_id, position, vector <#> %(vector)s::halfvec {_WITHIN.format('')} ORDER BY 3 LIMIT %(count)s"
# "+ 0" keeps the planner from preferring the primary key, and so an exact search of a large scope.
_INDEXED = (
    "SELECT chunk_set_id, position, vector::halfvec({width}) <#> %(vector)s::halfvec({width})"
    f" {_WITHIN.format('+ 0')} ORDER BY 3 LIMIT %(count)s"
)
_SCAN_SETTINGS = f"""
    SET LOCAL hnsw.ef_search = {EF_SEARCH}; SET LOCAL hnsw.iterative_scan = relaxed_order;
    SET LOCAL hnsw.max_scan_tuples = 100000; SET LOCAL hnsw.scan_mem_multiplier = 4; SET LOCAL enable_seqscan = off
"""


@lru_cache(maxsize=1000)
def query_vector(model_name: str, query: str) -> str:
    return vector_text(embed_query(model_name, query))


def nearest(
    scope: Scope,
    embedder: Embedder,
    vector: str,
    count: int,
    chunk_sets: list[int] | None = None,
    exact: bool = False,
) -> dict[ChunkKey, float]:
    """Cosines, best first, in those of the scope's collections that use this embedder."""
    sets = scope.extent.chunk_sets if chunk_sets is None else chunk_sets
    arguments = {
        "embedder": embedder.id,
        "collections": [c.id for c in scope.collections if c.embedder_id == embedder.id],
        "everything": sets is None,
        "sets": sets or [],
        "vector": vector,
        "count": count,
    }
    rows = []
    with connection.cursor() as cursor:
        if (
            not exact
            and chunk_sets is None
            and scope.extent.chunks > hnsw.MOST_EXACT_CHUNKS
            and hnsw.is_built(embedder)
        ):
            with transaction.atomic():
                cursor.execute(_SCAN_SETTINGS)
                cursor.execute(_INDEXED.format(width=vector.count(",") + 1), arguments)
                rows = cursor.fetchall()
        # The index gives up when the scope's vectors lie far behind many others.
        if len(rows) < count:
            cursor.execute(_EXACT, arguments)
            rows = cursor.fetchall()
    return {
        ChunkKey(chunk_set, position): -distance
        for chunk_set, position, distance in sorted(rows, key=lambda r: r[2])
    }
