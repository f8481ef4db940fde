"""The dashboard's figures, for each day and for a whole period."""

import datetime
from dataclasses import dataclass, field

from django.db.models import Count
from django.utils import timezone

from answers.models import AnswerStatus, Feedback
from foundation.counters.counting import DAYS_KEPT_APART, Counts
from foundation.counters.durations import percentile
from foundation.counters.models import Counter

PERIODS = (7, 30, DAYS_KEPT_APART)


def period_from(days: str | None) -> int:
    return next((period for period in PERIODS if str(period) == days), 30)


@dataclass
class Usage:
    """A rate is None where there is nothing to divide by."""

    counts: Counts = field(default_factory=Counts)

    def ended(self, status: AnswerStatus) -> float:
        return self.counts.value("questions", status)

    @property
    def questions(self) -> float:
        return sum(map(self.ended, AnswerStatus))

    @property
    def not_found_rate(self) -> float | None:
        """A failure says nothing of the corpus, and so is left out."""
        missed = self.ended(AnswerStatus.NOT_FOUND)
        return _ratio(missed, missed + self.ended(AnswerStatus.ANSWERED))

    def claims(self, outcome: str) -> float:
        return self.counts.value("claims", outcome)

    def thumbs(self, helpful: bool) -> float:
        return self.counts.value("thumbs", str(helpful))

    @property
    def helpful_rate(self) -> float | None:
        return _ratio(self.thumbs(True), self.thumbs(True) + self.thumbs(False))

    @property
    def cost_per_thousand(self) -> float | None:
        return _ratio(1000 * self.counts.value("cost"), self.questions)

    def seconds(self, percent: int, stage: str = "total") -> float | None:
        return percentile(self.counts.buckets("stage_seconds", stage), percent)


def usage_by_day(days: int) -> dict[datetime.date, Usage]:
    today = timezone.localdate()
    by_day = {today - datetime.timedelta(days=age): Usage() for age in reversed(range(days))}
    span = (min(by_day), today)
    counters = Counter.objects.filter(day__range=span).exclude(name__startswith="response")
    for day, name, label, bucket, value in counters.values_list("day", "name", "label", "bucket", "value"):
        by_day[day].counts.add(name, label, value, bucket)
    # People change their minds, so thumbs are counted as they stand.
    thumbs = Feedback.objects.filter(given_at__date__range=span).values_list("given_at__date", "helpful")
    for day, helpful, count in thumbs.annotate(Count("pk")):
        by_day[day].counts.add("thumbs", str(helpful), count)
    return by_day


def added_up(by_day: dict[datetime.date, Usage]) -> Usage:
    whole = Usage()
    for usage in by_day.values():
        whole.counts.merge(usage.counts)
    return whole


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
