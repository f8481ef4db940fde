"""The background jobs. Each is a thin call to a plain function."""

from uuid import UUID

from foundation import jobs
from foundation.errors import FootnoteError
from foundation.jobs.declaring import job, periodic
from ingestion.corpus import deleting, rereading
from ingestion.duplicates import comparing, editions
from ingestion.index import backfill
from ingestion.models import ChunkSet, Version
from ingestion.pipeline import ingesting, review


def _reading_failed(error: FootnoteError, version_id: str, **_: object) -> None:
    ingesting.record_failure(version_id, error)


def _embedding_failed(error: FootnoteError, chunk_set_id: int, **_: object) -> None:
    for chunk_set in ChunkSet.objects.filter(id=chunk_set_id):
        ingesting.record_failure(str(chunk_set.version_id), error)


@job("ingestion.tasks.read_version", on_failure=_reading_failed)
def read_version(version_id: str) -> None:
    ingesting.ingest(version_id)
    for document_id in Version.objects.filter(id=version_id).values_list("document", flat=True):
        editions.weigh_offers(document_id)


@job(rereading.IMPROVE_READING, on_failure=_reading_failed)
def improve_reading(version_id: str) -> None:
    if not rereading.put_off_if_busy(UUID(version_id)):
        ingesting.ingest(version_id, only_if_different=True)


@job("ingestion.tasks.read_page_again", on_failure=_reading_failed)
def read_page_again(version_id: str, number: int, by_model: bool) -> None:
    review.replace_scan(version_id, number, by_model)


@job("ingestion.tasks.embed_chunks", on_failure=_embedding_failed)
def embed_chunks(chunk_set_id: int, first: int) -> None:
    backfill.embed_chunks(chunk_set_id, first)


@job("ingestion.tasks.build_vector_index")
def build_vector_index(embedder_id: int) -> None:
    """Search needs no such index, but a stored queue may still hold this job."""


@periodic("ingestion.corpus_tasks.purge_trash", "17 * * * *", jobs.LONG_RUNNING)
def purge_trash() -> None:
    deleting.purge_trash()


@periodic("ingestion.corpus_tasks.compare_new_documents", "* * * * *", jobs.LONG_RUNNING)
def compare_new_documents() -> None:
    comparing.compare_new_documents()


@periodic("ingestion.tasks.reread_outdated", "*/10 * * * *", jobs.LONG_RUNNING)
def reread_outdated() -> None:
    rereading.reread_outdated()
