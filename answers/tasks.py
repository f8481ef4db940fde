"""The background jobs. Each is a thin call to a plain function."""

from answers import history
from ingestion.jobs import LONG_RUNNING
from rag_project.foundation.workers import periodic


@periodic("41 * * * *", LONG_RUNNING)
def delete_expired_conversations() -> None:
    history.delete_expired()
