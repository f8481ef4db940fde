"""What the dashboard shows."""

import datetime
from collections.abc import Callable
from typing import Any

from answers.models import AnswerStatus
from operations.insight.charts import Chart, Series, count, duration, money, percent, spelled
from operations.insight.usage import Usage, added_up, usage_by_day


def dashboard(days: int) -> dict[str, Any]:
    by_day = usage_by_day(days)
    whole = added_up(by_day)
    refusals = {name: whole.counts.value("refusals", name) for name in whole.counts.labels("refusals")}
    return {
        "tiles": _tiles(whole),
        "charts": _charts(by_day),
        "stages": _stages(whole),
        "refusals": [
            (name.replace("_", " ").capitalize(), count(times))
            for name, times in sorted(refusals.items(), key=lambda item: -item[1])
        ],
    }


def _tiles(whole: Usage) -> dict[str, str]:
    return {
        "Questions": count(whole.questions),
        "NOT FOUND": spelled(whole.not_found_rate, percent),
        "Claims removed": count(whole.claims("removed")),
        "Rated helpful": spelled(whole.helpful_rate, percent),
        "Median time": spelled(whole.seconds(50), duration),
        "Cost per 1,000": spelled(whole.cost_per_thousand, money),
    }


def _charts(by_day: dict[datetime.date, Usage]) -> list[Chart]:
    days = list(by_day)

    def series(name: str, tone: str, figure: Callable[[Usage], float | None]) -> Series:
        return Series(name, tone, [figure(usage) for usage in by_day.values()])

    questions = [
        series("Answered", "good", lambda day: day.ended(AnswerStatus.ANSWERED)),
        series("NOT FOUND", "middling", lambda day: day.ended(AnswerStatus.NOT_FOUND)),
        series("Failed", "poor", lambda day: day.ended(AnswerStatus.FAILED)),
    ]
    missed = [series("NOT FOUND", "middling", lambda day: day.not_found_rate)]
    claims = [
        series("Removed", "poor", lambda day: day.claims("removed")),
        series("Repaired", "middling", lambda day: day.claims("repaired")),
    ]
    thumbs = [
        series("Helpful", "good", lambda day: day.thumbs(True)),
        series("Not helpful", "poor", lambda day: day.thumbs(False)),
    ]
    times = [
        series("p50", "good", lambda day: day.seconds(50)),
        series("p95", "pale", lambda day: day.seconds(95)),
    ]
    cost = [series("Cost", "good", lambda day: day.cost_per_thousand)]
    return [
        Chart(
            "Questions per day",
            "From the portal, the API and commands.",
            days,
            questions,
            count,
            least_step=1,
        ),
        Chart(
            "NOT FOUND rate", "Of the questions that did not fail.", days, missed, percent, least_step=0.01
        ),
        Chart(
            "Claims stopped by the gate",
            "Their sources did not bear them out.",
            days,
            claims,
            count,
            least_step=1,
        ),
        Chart("Feedback", "Thumbs in conversations that still exist.", days, thumbs, count, least_step=1),
        Chart("Time to answer", "From the question to its last claim.", days, times, duration, stacked=False),
        Chart("Cost per 1,000 questions", "At the prices set for the model’s tokens.", days, cost, money),
    ]


def _stages(whole: Usage) -> list[dict[str, Any]]:
    """A part of a stage, such as "search: rerank", sorts right after it."""
    names = sorted(whole.counts.labels("stage_seconds"), key=lambda name: (name == "total", name))
    times = {name: [whole.seconds(share, name) or 0 for share in (50, 95)] for name in names}
    longest = max((p95 for _, p95 in times.values()), default=1)
    return [
        {
            "name": name.rpartition(": ")[2].capitalize(),
            "is_part": ": " in name,
            "runs": count(sum(whole.counts.buckets("stage_seconds", name).values())),
            "times": [duration(seconds) for seconds in pair],
            "widths": [round(100 * seconds / longest, 1) for seconds in pair],
        }
        for name, pair in times.items()
    ]
