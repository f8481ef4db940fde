"""The straight lines drawn on a page."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple

from ingestion.text.blocks import Box

_THIN = 3.5  # Points. A thicker shape is a shaded area.
_PALE = 0.7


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
    inked: list[Rule] = field(default_factory=list)  # Horizontal ones, however short, that are not pale.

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
    inked: list[Rule] = []
    for drawing in drawings:
        is_ink = _is_ink(drawing)
        for box in _boxes(drawing):
            x0, y0, x1, y1 = place(box)
            width, height = x1 - x0, y1 - y0
            if height <= _THIN and width >= height:
                horizontal.append(Rule((y0 + y1) / 2, x0, x1))
                if is_ink:
                    inked.append(horizontal[-1])
            elif width <= _THIN:
                if width < 1.2 or "s" in drawing["type"] or min(drawing.get("fill") or (0,)) < _PALE:
                    vertical.append(Rule((x0 + x1) / 2, y0, y1))  # Else it is a shaded spacer cell.
            elif "s" in drawing["type"]:
                horizontal += Rule(y0, x0, x1), Rule(y1, x0, x1)
                vertical += Rule(x0, y0, y1), Rule(x1, y0, y1)
            elif drawing.get("fill") != (1, 1, 1):
                shading += Rule(y0, x0, x1), Rule(y1, x0, x1)
    return Rules(_merged(horizontal), _merged(vertical), _merged(shading), _merged(inked, shortest=3))


def _is_ink(drawing: Drawing) -> bool:
    """Dark, and all of it straight, which the outline of an illustration is not."""
    if min(drawing.get("color" if "s" in drawing["type"] else "fill") or (0,)) >= _PALE:
        return False
    items = drawing["items"]
    return len(items) < 5 or all(
        item[0] == "re"
        or (item[0] == "l" and min(abs(item[1][0] - item[2][0]), abs(item[1][1] - item[2][1])) < 0.5)
        for item in items
    )


def _boxes(drawing: Drawing) -> Iterator[Box]:
    """Its rectangles and its straight strokes. A wide stroke is shading, and so is left out."""
    stroked, items = "s" in drawing["type"], drawing["items"]
    if stroked and (drawing.get("width") or 0) > 1.5 * _THIN:
        return
    if not stroked and len(items) > 5 and items[0][0] != "re":
        return  # A letter or an icon.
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


def _merged(pieces: list[Rule], shortest: float = 6) -> list[Rule]:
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
    return [rule for rule in rules if rule.end - rule.start > shortest]


def holds(outer: Box, inner: Box) -> bool:
    """Whether the middle of one lies in the other."""
    return outer[0] < (inner[0] + inner[2]) / 2 < outer[2] and outer[1] < (inner[1] + inner[3]) / 2 < outer[3]
