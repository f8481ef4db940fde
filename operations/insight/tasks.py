from ingestion import jobs
from operations.insight import meanings
from rag_project.foundation.counters import counting
from rag_project.foundation.workers import periodic


@periodic("*/5 * * * *", jobs.LONG_RUNNING)
def note_unanswered() -> None:
    meanings.note_unanswered(most=2000)


@periodic("7 4 * * *", jobs.UPKEEP)
def fold_old_days() -> None:
    counting.fold_old_days()
