"""A table as found on one page, and the joining of its wrapped lines into rows."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from ingestion.readers.pdf.content.phrases import BULLETS, Phrase, bounds, may_continue
from ingestion.readers.pdf.content.rules import Rules
from ingestion.text.blocks import Box

Cell = list[Phrase]  # A merged cell is the same list in each place that it covers.
Cells = list[Cell]

_OPEN_ENDED = re.compile(r"(?:[,&/–-]| [a-z]{1,4})$")


@dataclass(slots=True, eq=False)
class PageTable:
    rows: list[Cells]
    header_rows: int
    sure_of_header: bool  # If not, its first row may as well carry on a table from the page before.

    @property
    def phrases(self) -> list[Phrase]:
        return list(dict.fromkeys(phrase for row in self.rows for cell in row for phrase in cell))

    @property
    def box(self) -> Box:
        return bounds(self.phrases)


def phrases_in(cells: Cells) -> list[Phrase]:
    return [phrase for cell in cells for phrase in cell]


def has_values(cells: Cells) -> bool:
    return any(cell and cell[0].is_value for cell in cells[1:])


def is_bold(cells: Cells) -> bool:
    return all(phrase.style.bold for phrase in phrases_in(cells))


def join_wrapped(lines: list[Cells], rules: Rules) -> list[Cells]:
    """Rows, from lines of text that are already divided into columns."""
    if not lines:
        return []
    boxes = [bounds(phrases_in(line)) for line in lines]
    label_edge = max((line[0][-1].x1 for line in lines if line[0] and line[0] is not line[1]), default=0)
    ruled = [_ruled_off(upper, lower, rules) for upper, lower in pairwise(lines)]
    gaps = [lower[1] - upper[3] for upper, lower in pairwise(boxes)]
    wordy = sum(map(has_values, lines)) < 0.3 * len(lines)
    rules_part_rows = sum(ruled) >= 2 and (wordy or sum(ruled) >= 0.8 * (sum(map(has_values, lines)) - 1))
    rows = [lines[0]]
    for line, parted, gap in zip(lines[1:], ruled, gaps, strict=True):
        row, size = rows[-1], phrases_in(line)[0].style.size
        if parted or _clash(row, line):
            wrapped = False
        elif gap < -0.25 * size:
            wrapped = True  # Cells of unequal height, centred on each other.
        elif rules_part_rows and not (row[0] and line[0]):
            wrapped = gap < 1.5 * size
        else:
            wrapped = gap < 0.7 * size and _wraps(row, line, label_edge, rules_part_rows)
        if wrapped:
            rows[-1] = [upper + lower if lower else upper for upper, lower in zip(row, line, strict=True)]
        else:
            rows.append(line)
    return rows


def _ruled_off(upper: Cells, lower: Cells, rules: Rules) -> bool:
    above, below = phrases_in(upper)[0], phrases_in(lower)[0]
    return rules.parts(above.middle + 0.6 * above.style.size - 1, below.middle, below.centre)


def _clash(row: Cells, line: Cells) -> bool:
    """A number does not wrap, so one above another means two rows."""
    return any(a and b and a[-1].numeric and b[0].numeric for a, b in zip(row, line, strict=True))


def _wraps(row: Cells, line: Cells, label_edge: float, rules_part_rows: bool) -> bool:
    if not line[0]:
        if not any(row[1:]):
            return True
        return not has_values(line) and all(above for above, cell in zip(row, line, strict=True) if cell)
    if not row[0]:
        return not any(line[1:]) and may_continue(line[0][0].text)
    label, more = row[0][-1], line[0][0]
    if label.text.endswith(":") or label.style.bold != more.style.bold or more.text[0] in BULLETS:
        return False
    if any(row[1:]) and any(line[1:]):
        carried_on = [may_continue(cell[0].text) for cell in line if cell]
        return (
            not has_values(line) and (all(carried_on) or rules_part_rows) and not may_continue(row[0][0].text)
        )
    if (may_continue(more.text) and not may_continue(row[0][0].text)) or label.text[-1] in ",&/-":
        return True
    if more.text[0] == "(" and not any(line[1:]):
        return True
    full = label.ems > 12 and label.x1 + more.tokens[0].x1 - more.x0 + label.style.size > label_edge
    if any(row[1:]):
        return rules_part_rows and full
    return full or (label.ems > 12 and _OPEN_ENDED.search(label.text) is not None and more.x0 >= label.x0)


def is_chart(table: PageTable) -> bool:
    """The labels of a chart line up too. Its axis falls in equal steps, with little beside it."""
    columns = list(zip(*table.rows, strict=True))
    others = [column for column in columns if not _is_axis(column)]
    filled = sum(len({id(cell) for cell in column if cell}) for column in others)
    return len(others) < len(columns) and filled <= 0.6 * len(others) * len(table.rows)


def _is_axis(column: tuple[Cell, ...]) -> bool:
    phrases = dict.fromkeys(phrase for cell in column for phrase in cell if phrase.is_value)
    numbers = [int(digits) for phrase in phrases if (digits := re.sub(r"[^0-9]", "", phrase.text))]
    steps = Counter(upper - lower for upper, lower in pairwise(numbers))
    return any(step > 0 and count >= max(3, 0.7 * steps.total()) for step, count in steps.items())
