"""The straight lines drawn on a page."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple

from ingestion.text.blocks import Box

_THIN = 3.5  # Points. A thicker shape is a shaded area.


class Rule(NamedTuple):
    at: float  # y for a horizontal rule, and x for a vertical one.
    start: float
    end: float


# A path as PyMuPDF's `get_cdrawings` describes it.
Drawing = dict[str, Any]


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


def rules_of(drawings: Iterable[Drawing], place: Callable[[Box], Box]) -> Rules:
    horizontal: list[Rule] = []
    vertical: list[Rule] = []
    shading: list[Rule] = []
    for drawing in drawings:
        for box in _boxes(drawing):
            x0, y0, x1, y1 = place(box)
            width, height = x1 - x0, y1 - y0
            if height <= _THIN and width >= height:
                horizontal.append(Rule((y0 + y1) / 2, x0, x1))
            elif width <= _THIN:
                if width < 1.2 or "s" in drawing["type"] or min(drawing.get("fill") or (0,)) < 0.7:
                    vertical.append(Rule((x0 + x1) / 2, y0, y1))  # Else it is a shaded spacer cell.
            elif "s" in drawing["type"]:
                horizontal += Rule(y0, x0, x1), Rule(y1, x0, x1)
                vertical += Rule(x0, y0, y1), Rule(x1, y0, y1)
            elif drawing.get("fill") != (1, 1, 1):
                shading += Rule(y0, x0, x1), Rule(y1, x0, x1)
    return Rules(_merged(horizontal), _merged(vertical), _merged(shading))


def _boxes(drawing: Drawing) -> Iterator[Box]:
    """Its rectangles and its straight strokes. A wide stroke is shading, and so is left out."""
    stroked, items = "s" in drawing["type"], drawing["items"]
    if stroked and (drawing.get("width") or 0) > 1.5 * _THIN:
        return
    if not stroked and 2 < len(items) < 6 and all(item[0] == "l" for item in items):
        yield drawing["rect"]  # A browser draws a border as a sliver with mitred ends.
        return
    for item in items:
        if item[0] == "re":
            x0, y0, x1, y1 = item[1]
        elif item[0] == "qu":
            (x0, y0), _, _, (x1, y1) = item[1]
        elif item[0] == "l" and stroked:
            (x0, y0), (x1, y1) = item[1:]
            if min(abs(x1 - x0), abs(y1 - y0)) > 1:
                continue
        else:
            continue
        yield min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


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
            if piece.start > end + 1.8:
                rules.append(Rule(at, start, end))
                start = piece.start
            end = max(end, piece.end)
        rules.append(Rule(at, start, end))
    return [rule for rule in rules if rule.end - rule.start > 6]
