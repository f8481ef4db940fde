"""The straight lines drawn on a page."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from ingestion.blocks import Box

_THIN = 3.2  # Points. A thicker shape is a shaded area.


class Rule(NamedTuple):
    at: float  # y for a horizontal rule, and x for a vertical one.
    start: float
    end: float


class Shape(NamedTuple):
    box: Box
    stroked: bool
    white: bool


@dataclass(frozen=True, slots=True)
class Rules:
    """Each list is sorted by position."""

    horizontal: list[Rule] = field(default_factory=list)
    vertical: list[Rule] = field(default_factory=list)
    shading: list[Rule] = field(default_factory=list)  # The top and bottom edges of shaded areas.

    def parts(self, top: float, bottom: float, x: float) -> bool:
        """Whether a rule or an edge of shading passes between two heights, at `x`."""
        found = between(self.horizontal, top, bottom) + between(self.shading, top, bottom)
        return any(rule.start <= x <= rule.end for rule in found)


def between(rules: list[Rule], low: float, high: float) -> list[Rule]:
    at = attrgetter("at")
    return rules[bisect_left(rules, low, key=at) : bisect_right(rules, high, key=at)]


def rules_of(shapes: Iterable[Shape]) -> Rules:
    horizontal, vertical, shading = [], [], []
    for (x0, y0, x1, y1), stroked, white in shapes:
        # MuPDF pads the box of a stroke by the line's width on every side.
        thin, width, height = _THIN * (2 if stroked else 1), x1 - x0, y1 - y0
        if height <= thin and width >= height:
            horizontal.append(Rule((y0 + y1) / 2, x0, x1))
        elif width <= thin:
            vertical.append(Rule((x0 + x1) / 2, y0, y1))
        elif stroked:
            horizontal += Rule(y0 + 1, x0, x1), Rule(y1 - 1, x0, x1)
            vertical += Rule(x0 + 1, y0, y1), Rule(x1 - 1, y0, y1)
        elif not white:
            shading += Rule(y0, x0, x1), Rule(y1, x0, x1)
    return Rules(_merged(horizontal), _merged(vertical), _merged(shading))


def _merged(pieces: list[Rule]) -> list[Rule]:
    """Programs draw one line in many pieces, often one for each cell."""
    levels: list[list[Rule]] = []
    for piece in sorted(pieces):
        if levels and piece.at - levels[-1][0].at < 1.3:
            levels[-1].append(piece)
        else:
            levels.append([piece])
    rules = []
    for level in levels:
        at = level[0].at
        level.sort(key=attrgetter("start"))
        _, start, end = level[0]
        for piece in level:
            if piece.start > end + 1.6:
                rules.append(Rule(at, start, end))
                start = piece.start
            end = max(end, piece.end)
        rules.append(Rule(at, start, end))
    return [rule for rule in rules if rule.end - rule.start > 6]
