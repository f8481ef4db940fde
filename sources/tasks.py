"""The background jobs of sources."""

from foundation import jobs
from foundation.errors import FootnoteError
from foundation.jobs.declaring import job, periodic
from sources import managing
from sources.sync import syncing


def _sync_failed(error: FootnoteError, source_id: str) -> None:
    syncing.record_failure(source_id, error)


@job("ingestion.sources.tasks.sync_source", on_failure=_sync_failed)
def sync_source(source_id: str) -> None:
    syncing.sync(source_id)


@periodic("ingestion.sources.tasks.queue_due_syncs", "* * * * *", jobs.UPKEEP)
def queue_due_syncs() -> None:
    managing.queue_due_syncs()
