"""Each embedder's HNSW index. All but a huge corpus is searched exactly, and spared the cost of keeping one."""

from django.db import connection

from foundation import jobs
from ingestion.models import Embedder, Embedding

# Scopes with more chunks than this are searched through the index. Up to here a full scan costs less than
# the reranker does, and among many similar chunks the index misses a quarter of the nearest.
MOST_EXACT_CHUNKS = 1_500_000
BYTES_PER_VECTOR = 800  # With the default models. Others have more.
BUILD_OPTIONS = "m = 16, ef_construction = 64"


def index_name(embedder: Embedder) -> str:
    return f"embedding_hnsw_{embedder.id:d}"


def is_built(embedder: Embedder) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_index WHERE indexrelid = to_regclass(%s) AND indisvalid", [index_name(embedder)]
        )
        return bool(cursor.fetchone())


def build_when_worthwhile(embedders: list[Embedder]) -> None:
    with connection.cursor() as cursor:  # Counting a million rows would slow every upload.
        cursor.execute("SELECT pg_table_size(%s)", [Embedding._meta.db_table])
        if cursor.fetchone()[0] < MOST_EXACT_CHUNKS * BYTES_PER_VECTOR:
            return
    for embedder in embedders:
        if (
            not is_built(embedder)
            and Embedding.objects.filter(embedder=embedder)[MOST_EXACT_CHUNKS:].exists()
        ):
            jobs.defer(
                "ingestion.tasks.build_vector_index",
                jobs.LONG_RUNNING,
                "vector index",
                embedder_id=embedder.id,
            )


def build(embedder: Embedder) -> None:
    vector = Embedding.objects.filter(embedder=embedder).values_list("vector", flat=True)[:1]
    if is_built(embedder) or not vector:
        return
    # Concurrently, so that ingestion goes on. An interrupted build leaves an invalid index behind.
    manner = "" if connection.in_atomic_block else "CONCURRENTLY"
    with connection.cursor() as cursor:
        cursor.execute(f"DROP INDEX IF EXISTS {index_name(embedder)}")
        cursor.execute(
            f"CREATE INDEX {manner} {index_name(embedder)} ON {Embedding._meta.db_table} "
            f"USING hnsw ((vector::halfvec({len(vector[0])})) halfvec_ip_ops) WITH ({BUILD_OPTIONS}) "
            f"WHERE embedder_id = {embedder.id:d}"
        )
