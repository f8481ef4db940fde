"""Lays out a chart of bars by day. `chart.html` draws it as SVG, and lists the same figures in a table."""

import datetime
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

LEFT, RIGHT, TOP, BOTTOM = 58, 436, 10, 140  # Of the plot, in a picture of 440 by 164.
Spelling = Callable[[float], str]


@dataclass(frozen=True)
class Series:
    name: str
    tone: str  # A class of the style sheet.
    values: Sequence[float | None]


@dataclass(frozen=True)
class Chart:
    title: str
    note: str
    days: Sequence[datetime.date]
    series: Sequence[Series]
    spell: Spelling
    stacked: bool = True  # Otherwise each series is drawn in front of those after it.
    least_step: float = 0  # Between the lines of the grid.

    @property
    def is_empty(self) -> bool:
        return not self._highest

    @property
    def grid(self) -> list[dict[str, Any]]:
        top = self._top
        return [{"y": _y(share), "label": self.spell(top * share)} for share in (0, 0.5, 1)]

    @property
    def ends(self) -> list[datetime.date]:
        return [self.days[0], self.days[len(self.days) // 2], self.days[-1]]

    @property
    def columns(self) -> Iterator[dict[str, Any]]:
        pitch, top = (RIGHT - LEFT) / len(self.days), self._top
        for index, day in enumerate(self.days):
            values = [series.values[index] for series in self.series]
            yield {
                "day": day,
                "x": round(LEFT + pitch * (index + 0.14), 1),
                "width": round(pitch * 0.72, 1),
                "figures": [
                    (series.name, spelled(value, self.spell))
                    for series, value in zip(self.series, values, strict=True)
                ],
                "bars": list(self._bars([(value or 0) / top for value in values]))[::-1],
            }

    def _bars(self, shares: list[float]) -> Iterator[dict[str, Any]]:
        below = 0.0
        for series, share in zip(self.series, shares, strict=True):
            if share:
                yield {
                    "tone": series.tone,
                    "y": _y(below + share),
                    "height": round(share * (BOTTOM - TOP), 1),
                }
                below += share * self.stacked

    @property
    def _highest(self) -> float:
        by_day = zip(*([value or 0 for value in series.values] for series in self.series), strict=True)
        return max(sum(values) if self.stacked else max(values) for values in by_day)

    @property
    def _top(self) -> float:
        half = max(self._highest / 2, self.least_step) or 1
        power = 10 ** math.floor(math.log10(half))
        return 2 * power * next(step for step in (1, 2, 3, 4, 5, 6, 8, 10) if step * power >= half)


def _y(share: float) -> float:
    return round(BOTTOM - share * (BOTTOM - TOP), 1)


def spelled(value: float | None, spell: Spelling) -> str:
    return "–" if value is None else spell(value)


def count(value: float) -> str:
    return f"{value:,.0f}"


def percent(share: float) -> str:
    return f"{100 * share:.{1 if 0 < share < 0.01 else 0}f}%"


def duration(seconds: float) -> str:
    if 0 < seconds < 0.001:
        return "<1 ms"
    return f"{1000 * seconds:.0f} ms" if seconds < 0.9995 else f"{seconds:,.1f} s"


def money(amount: float) -> str:
    return f"{amount:,.{4 if 0 < amount < 0.1 else 2}f}"
