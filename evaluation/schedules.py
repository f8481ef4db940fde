"""Runs that repeat, and the alert when one is worse than it was."""

import datetime
from contextlib import suppress

from django.urls import reverse
from django.utils import timezone

from evaluation.errors import NoQuestions, RunInterrupted
from evaluation.models import Run, RunStatus, Schedule
from evaluation.runs import fail, queue_run
from evaluation.scores.answering import AS_ASKED
from evaluation.scores.comparing import compare
from evaluation.scores.figures import Figures
from foundation.alerts import clear_alert, raise_alert
from foundation.alerts.models import Alert
from foundation.errors import FootnoteError

DROP = 0.05  # Of a share. A model's answers vary a little from run to run.
EARLY = datetime.timedelta(minutes=30)  # Schedules are looked at hourly, and must not slip an hour each time.
ABANDONED_AFTER = datetime.timedelta(hours=2)
_ALERTS = "evaluation"


def queue_due_runs() -> None:
    for schedule in Schedule.objects.filter(collection__trashed_at=None).select_related("collection"):
        last = schedule.collection.runs.filter(scheduled=True).first()
        if last is None or timezone.now() - last.created_at > schedule.interval - EARLY:
            with suppress(NoQuestions):
                queue_run(schedule.collection, "Scheduled", schedule.ask, scheduled=True)


def tidy_up() -> None:
    """After a command that was killed, and after schedules that were deleted with their collection."""
    for run in Run.objects.filter(status=RunStatus.RUNNING, alive_at__lt=timezone.now() - ABANDONED_AFTER):
        fail(run, RunInterrupted())
    schedules = Schedule.objects.filter(collection__trashed_at=None)
    watched = [_key(schedule, cause) for schedule in schedules for cause in ("drop", "failure")]
    Alert.objects.filter(key__startswith=f"{_ALERTS}:").exclude(key__in=watched).delete()


def watch(run: Run) -> None:
    """The baseline moves only when nothing fell, so a drop stands until it is mended, and small ones add up."""
    if not (schedule := _schedule_of(run)):
        return
    clear_alert(_key(schedule, "failure"))
    baseline = schedule.baseline or run
    comparison = compare(baseline, run)
    before, after = _watched(comparison.before), _watched(comparison.after)
    fallen = {name: (before[name], now) for name, now in after.items() if now < before.get(name, 0)}
    drops = [f"{name} from {was:.2f} to {now:.2f}" for name, (was, now) in fallen.items() if _drops(was, now)]
    if drops:
        message = f"The golden questions of “{run.collection}” score lower: {', '.join(drops)}."
        url = reverse("compare_runs", args=[baseline.id, run.id])
        raise_alert(_key(schedule, "drop"), message, url)
    elif fallen:
        clear_alert(_key(schedule, "drop"))
    else:
        accept(schedule, run)


def accept(schedule: Schedule, run: Run) -> None:
    """From now on, drops are measured from this run."""
    Schedule.objects.filter(pk=schedule.pk).update(baseline=run)
    clear_alert(_key(schedule, "drop"))


def report_failure(run: Run, error: FootnoteError) -> None:
    if schedule := _schedule_of(run):
        message = f"The scheduled evaluation of “{run.collection}” failed. {error.message}"
        raise_alert(_key(schedule, "failure"), message, run.get_absolute_url())


def _schedule_of(run: Run) -> Schedule | None:
    return Schedule.objects.filter(collection=run.collection_id).first() if run.scheduled else None


def _key(schedule: Schedule, cause: str) -> str:
    return f"{_ALERTS}:{schedule.collection_id}:{cause}"


def _drops(before: float, after: float) -> bool:
    return round(before - after, 3) >= DROP


def _watched(figures: Figures) -> dict[str, float]:
    groups = figures.get(AS_ASKED, {}).get("groups", {})
    watched = {
        "hit@5": figures.get("hit@5"),
        "MRR": figures.get("mrr@10"),
        "right answers": groups.get("answerable", {}).get("right"),
        "unanswerable questions declined": groups.get("unanswerable", {}).get("declined"),
    }
    return {name: value for name, value in watched.items() if value is not None}
