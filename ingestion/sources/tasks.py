"""The background jobs of sources."""

from ingestion import jobs
from ingestion.sources import managing, syncing
from rag_project.foundation.errors import FootnoteError
from rag_project.foundation.workers import job, periodic


def _sync_failed(error: FootnoteError, source_id: str) -> None:
    syncing.record_failure(source_id, error)


@job(on_failure=_sync_failed)
def sync_source(source_id: str) -> None:
    syncing.sync(source_id)


@periodic("* * * * *", jobs.UPKEEP)
def queue_due_syncs() -> None:
    managing.queue_due_syncs()
