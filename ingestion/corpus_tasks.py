"""The periodic jobs that look after the corpus."""

from ingestion import deleting, jobs
from ingestion.duplicates import comparing
from rag_project.foundation.workers import periodic


@periodic("17 * * * *", jobs.LONG_RUNNING)
def purge_trash() -> None:
    deleting.purge_trash()


@periodic("* * * * *", jobs.LONG_RUNNING)
def compare_new_documents() -> None:
    comparing.compare_new_documents()
