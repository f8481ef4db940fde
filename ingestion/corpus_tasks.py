"""The periodic jobs that look after the corpus."""

from ingestion import deleting, jobs
from rag_project.foundation.workers import periodic


@periodic("17 * * * *", jobs.LONG_RUNNING)
def purge_trash() -> None:
    deleting.purge_trash()
