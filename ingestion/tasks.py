"""The background jobs. Each is a thin call to a plain function."""

from ingestion import corpus_tasks, pipeline, review  # noqa: F401 - the first registers its jobs
from ingestion.index import backfill, hnsw
from ingestion.models import ChunkSet, Embedder
from rag_project.foundation.errors import FootnoteError
from rag_project.foundation.workers import job


def _reading_failed(error: FootnoteError, version_id: str, **_: object) -> None:
    pipeline.record_failure(version_id, error)


def _embedding_failed(error: FootnoteError, chunk_set_id: int, **_: object) -> None:
    for chunk_set in ChunkSet.objects.filter(id=chunk_set_id):
        pipeline.record_failure(str(chunk_set.version_id), error)


@job(on_failure=_reading_failed)
def read_version(version_id: str) -> None:
    pipeline.ingest(version_id)


@job(on_failure=_reading_failed)
def read_page_again(version_id: str, number: int, by_model: bool) -> None:
    review.replace_scan(version_id, number, by_model)


@job(on_failure=_embedding_failed)
def embed_chunks(chunk_set_id: int, first: int) -> None:
    backfill.embed_chunks(chunk_set_id, first)


@job()
def build_vector_index(embedder_id: int) -> None:
    hnsw.build(Embedder.objects.get(id=embedder_id))
