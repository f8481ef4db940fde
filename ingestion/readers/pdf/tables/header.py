"""Works out which columns each heading of an unruled table stands over."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ingestion.readers.pdf.content.phrases import Phrase, Row, may_continue
from ingestion.readers.pdf.content.rules import Rule, Rules, between
from ingestion.readers.pdf.tables.table import Cell, Cells


class Column(NamedTuple):
    start: float
    end: float

    @property
    def centre(self) -> float:
        return (self.start + self.end) / 2


@dataclass(slots=True, eq=False)
class _Heading:
    cell: Cell
    over: range


def covered(phrase: Phrase, columns: list[Column]) -> list[int]:
    x0, x1 = phrase.x0 + 0.5, phrase.x1 - 0.5
    return [index for index, (start, end) in enumerate(columns) if start < x1 and end > x0]


def header_of(lines: list[Row], columns: list[Column], rules: Rules) -> list[Cells]:
    """Header rows, with a wrapped heading as one cell and a spanning one above each of its columns."""
    stacks: list[list[_Heading]] = [[] for _ in columns]  # From the bottom up.
    for line in reversed(lines):
        spans = _spans(line, columns, stacks, rules)
        for phrase, over in zip(line, spans, strict=True):
            below = stacks[over[0]][-1] if stacks[over[0]] else None
            alone = below and sum(span.start in below.over for span in spans) == 1
            if below and (alone or over == below.over) and _wraps_onto(phrase, over, below, rules):
                below.cell.insert(0, phrase)
                continue
            heading = _Heading([phrase], over)
            for index in over:
                stacks[index].append(heading)
    height = max(map(len, stacks))
    return [
        [stack[max(len(stack) - 1 - level, 0)].cell if stack else [] for stack in stacks]
        for level in range(height)
    ]


def _wraps_onto(phrase: Phrase, over: range, below: _Heading, rules: Rules) -> bool:
    first = below.cell[0]
    if first.y0 < phrase.middle:
        return over == below.over
    if _underline(phrase, first.middle, rules):
        return False
    return over == below.over or (len(below.over) > 1 and set(over) <= set(below.over))


def _underline(phrase: Phrase, bottom: float, rules: Rules) -> Rule | None:
    found = between(rules.horizontal, phrase.middle, min(bottom, phrase.y1 + 1.2 * phrase.style.size))
    return next((rule for rule in found if rule.start < phrase.centre < rule.end), None)


def _spans(line: Row, columns: list[Column], stacks: list[list[_Heading]], rules: Rules) -> list[range]:
    columns = [_with_heading(column, stack) for column, stack in zip(columns, stacks, strict=True)]
    spans = [_own_span(phrase, columns, stacks) for phrase in line]
    if not any(_underline(phrase, math.inf, rules) for phrase in line) and (
        groups := _groups(line, spans, stacks)
    ):
        return groups
    for index, phrase in enumerate(line):
        own = spans[index]
        if own.start == 0:
            continue
        low = max(spans[index - 1].stop if index else 1, 1)
        high = spans[index + 1].start if index + 1 < len(line) else len(columns)
        free = range(min(low, own.start), max(high, own.stop))
        below = [stacks[column][-1].cell[0].middle for column in own if stacks[column]]
        rule = _underline(phrase, min(below, default=math.inf), rules)
        under = [i for i in free if rule and rule.start - 2 < columns[i].centre < rule.end + 2]
        if rule and under and (below or len(under) < 3) and _belongs_to(rule, phrase, line):
            spans[index] = range(under[0], under[-1] + 1)
        elif below and (rule or len(own) > 1 or _heads_a_series(stacks, free, len(line))):
            spans[index] = _centred_span(phrase, own, [i for i in free if stacks[i]], columns)
        elif not below and len(line) > 1:
            spans[index] = _centred_span(
                phrase, own, [i for i in free if abs(i - own.start) < 2 and not stacks[i]], columns
            )
    return spans


def _groups(line: Row, spans: list[range], stacks: list[list[_Heading]]) -> list[range]:
    """Different names that stand at the same place in equal groups of columns, each of which has its heading."""
    size, rest = divmod(len(stacks) - 1, len(line))
    if rest or size < 2 or len({phrase.text for phrase in line}) < max(len(line), 2):
        return []
    if not all(len(stack) == 1 and not may_continue(stack[0].cell[0].text) for stack in stacks[1:]):
        return []
    groups = [range(start, start + size) for start in range(1, len(stacks), size)]
    places = {(span.start - group.start, len(span)) for span, group in zip(spans, groups, strict=True)}
    return groups if len(places) == 1 and 0 <= places.pop()[0] < size else []


def _with_heading(column: Column, stack: list[_Heading]) -> Column:
    if not stack or len(stack[0].over) > 1:
        return column
    return Column(min(column.start, stack[0].cell[-1].x0), max(column.end, stack[0].cell[-1].x1))


def _belongs_to(rule: Rule, phrase: Phrase, line: Row) -> bool:
    """The rule is under this heading alone, which is centred on it or flush with one of its ends."""
    before, after = phrase.x0 - rule.start, rule.end - phrase.x1
    placed = min(before, after) < 2 * phrase.style.size or abs(before - after) < 0.25 * (
        rule.end - rule.start
    )
    return placed and sum(rule.start < other.centre < rule.end for other in line) == 1


def _own_span(phrase: Phrase, columns: list[Column], stacks: list[list[_Heading]]) -> range:
    """The columns that it overlaps, or else those that it stands between or beside."""
    overlaps = [min(phrase.x1, end) - max(phrase.x0, start) for start, end in columns]
    if hit := [index for index, overlap in enumerate(overlaps) if overlap > 3]:
        return range(hit[0], hit[-1] + 1)
    right = sum(column.centre < phrase.centre for column in columns)
    if 1 < right < len(columns) and stacks[right - 1] and stacks[right]:
        return range(right - 1, right + 1)
    nearest = overlaps.index(max(overlaps))
    return range(nearest, nearest + 1)


def _heads_a_series(stacks: list[list[_Heading]], free: range, count: int) -> bool:
    """The headings below are years, or repeat from group to group, so they are complete as they are."""
    below = [stack[-1].cell[0] for stack in stacks[1:] if stack]
    if count == 1 and all(phrase.numeric for phrase in below):
        return True
    return count > 1 and len(free) > 1 and len({phrase.text for phrase in below}) * count <= len(below)


def _centred_span(phrase: Phrase, own: range, free: list[int], columns: list[Column]) -> range:
    """The widest run of free columns on which the phrase is centred."""
    best = own
    for start in (index for index in free if index <= own.start):
        for stop in (index + 1 for index in free if index + 1 >= own.stop):
            left, right = columns[start].start, columns[stop - 1].end
            centred = abs((left + right) / 2 - phrase.centre) < 0.27 * (right - left) / (stop - start)
            if centred and stop - start > len(best) and set(range(start, stop)) <= set(free):
                best = range(start, stop)
    return best
