from foundation import jobs
from foundation.counters import counting
from foundation.jobs.declaring import periodic
from operations.insight import meanings


@periodic("operations.insight.tasks.note_unanswered", "*/5 * * * *", jobs.LONG_RUNNING)
def note_unanswered() -> None:
    meanings.note_unanswered(most=2000)
    meanings.settle_answered()


@periodic("operations.insight.tasks.fold_old_days", "7 4 * * *", jobs.UPKEEP)
def fold_old_days() -> None:
    counting.fold_old_days()
