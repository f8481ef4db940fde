"""Reading order: divides a page at the gutters between its columns of text."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise

from ingestion.readers.pdf.content.phrases import (
    Phrase,
    Row,
    bounds,
    ends_sentence,
    joined,
    may_continue,
    rows_of,
)
from ingestion.readers.pdf.content.rules import Rules, between
from ingestion.readers.pdf.forms import are_label_blocks
from ingestion.readers.pdf.tables.columns import holds_values
from ingestion.readers.pdf.tables.records import records_in

# Given the rows left and right of a gap, says whether they are read one side after the other.
GutterTest = Callable[[list[Row], list[Row]], bool]

_DEEPEST = 12


def regions(rows: list[Row], rules: Rules, is_gutter: GutterTest, depth: int = 0) -> Iterator[list[Row]]:
    """Parts of the page that are each read from top to bottom, in reading order."""
    found = _tallest_gutter(rows, rules, is_gutter) if depth < _DEEPEST else None
    if not found:
        yield rows
        return
    x, run = found
    left, right = (rows_of(p for row in side for p in row) for side in _sides(rows[run.start : run.stop], x))
    for part in (rows[: run.start], left, right, rows[run.stop :]):
        if part:
            yield from regions(part, rules, is_gutter, depth + 1)


def _tallest_gutter(rows: list[Row], rules: Rules, is_gutter: GutterTest) -> tuple[float, range] | None:
    runs = [(x, run) for x in _candidates(rows) for run in _clear_runs(rows, x, rules)]
    for x, run in sorted(runs, key=lambda found: -len(found[1])):
        left, right = _sides(rows[run.start : run.stop], x)
        if min(len(left), len(right)) < 2 or _heads_a_table(rows, run) or _is_ruled_row(rows, run, x, rules):
            continue
        if not are_label_blocks(left, right) and records_in(rows[run.start : run.stop]):
            continue
        if _stand_apart(left, right) and is_gutter(left, right):
            return x, _without_later_blocks(rows, run, right) if are_label_blocks(left, right) else run
    return None


def _without_later_blocks(rows: list[Row], run: range, right: list[Row]) -> range:
    """What follows a clear space across both blocks comes after both."""
    for index in run[1:]:
        above, line = rows[index - 1][0], rows[index][0]
        if line.y0 > right[1][0].y1 and line.y0 - above.y1 > 1.5 * line.style.size:
            return range(run.start, index)
    return run


def _heads_a_table(rows: list[Row], run: range) -> bool:
    """Wrapped column headings look like short columns of text."""
    if len(run) > 9 or run.stop == len(rows):
        return False
    last, below = rows[run.stop - 1][0], rows[run.stop : run.stop + 2]
    return below[0][0].y0 - last.y1 < last.style.size and any(map(holds_values, below))


def _is_ruled_row(rows: list[Row], run: range, x: float, rules: Rules) -> bool:
    """So do the cells of one row of a table, which lies between two of several rules of one length."""
    if len(run) > 14:
        return False
    first, last = rows[run.start][0], rows[run.stop - 1][0]
    reach = 2 * first.style.size
    for edges in (rules.horizontal, rules.shading):
        below = between(edges, last.middle, last.y1 + reach)
        for top in between(edges, first.y0 - reach, first.middle):
            alike = [rule for rule in edges if abs(rule.start - top.start) + abs(rule.end - top.end) < 4]
            if top.start < x < top.end and len(alike) > 2 and not set(below).isdisjoint(alike):
                return True
    return False


def _candidates(rows: list[Row]) -> list[float]:
    """Just left of where several phrases start, and just right of where several long ones end."""
    phrases = [phrase for row in rows for phrase in row if not phrase.numeric]
    if len(phrases) < 4:
        return []
    first_end, last_start = min(p.x1 for p in phrases), max(row[-1].x0 for row in rows)
    starts = Counter(round(p.x0 / 3) for p in phrases if p.x0 > first_end)
    ends = Counter(round(p.x1 / 3) for p in phrases if p.x1 < last_start and p.ems > 12)
    return [3 * x - 4.0 for x, count in starts.most_common(8) if count > 1] + [
        3 * x + 4.0 for x, count in ends.most_common(3) if count > 2
    ]


def _clear_runs(rows: list[Row], x: float, rules: Rules) -> Iterator[range]:
    """Runs of rows in which neither text nor a rule crosses `x`."""
    crossing = [rule for rule in rules.horizontal if rule.start < x - 6 and rule.end > x + 6]
    start = 0
    for index, row in enumerate(rows):
        crossed = False
        for phrase in row:
            if phrase.x1 > x:
                crossed = phrase.x0 < x
                break
        if crossed or (crossing and index and between(crossing, rows[index - 1][0].middle, row[0].middle)):
            if index - start > 1:
                yield range(start, index)
            start = index + crossed
    if len(rows) - start > 1:
        yield range(start, len(rows))


def _sides(rows: list[Row], x: float) -> tuple[list[Row], list[Row]]:
    left = [side for row in rows if (side := [phrase for phrase in row if phrase.x0 < x])]
    right = [side for row in rows if (side := [phrase for phrase in row if phrase.x0 >= x])]
    return left, right


def _stand_apart(left: list[Row], right: list[Row]) -> bool:
    """The sides stand next to each other, with a clear strip between them."""
    gap = min(row[0].x0 for row in right) - max(row[-1].x1 for row in left)
    overlap = min(left[-1][0].y1, right[-1][0].y1) - max(left[0][0].y0, right[0][0].y0)
    size = min(left[0][0].style.size, right[0][0].style.size)
    return gap > 0.55 * size and overlap > 1.2 * size


def parts_text(left: list[Row], right: list[Row]) -> bool:
    """A gutter between columns of prose, as against the gap between two columns of a table."""
    before, after = _nearest(left, -1), _nearest(right, 0)
    flows = _flows(before), _flows(after)
    if are_label_blocks(left, right):
        return True
    levels = {round(phrase.y1) + nudge for phrase in before for nudge in (-1, 0, 1)}
    in_step = sum(round(phrase.y1) in levels for phrase in after) / min(len(before), len(after))
    apart = _written_apart(left, right)
    if all(flows):
        return apart or in_step < 0.6 or _could_be_columns(left, right)
    if not any(flows):
        return apart and _is_wordy(before) and _is_wordy(after)
    other = right if flows[0] else left
    if sum(row[0].numeric for row in other) > len(other) / 2:
        return apart and in_step < 0.7
    return apart or (in_step < 0.6 and _is_wordy([joined(row) for row in other]))


def _nearest(side: list[Row], index: int) -> list[Phrase]:
    """The phrases next to the gap. In a column of mostly unbroken lines, the others are only stretched."""
    if len(side) > 8 and 2 * sum(len(row) == 1 and row[0].ems > 10 for row in side) > len(side):
        return [joined(row) for row in side]
    return [row[index] for row in side]


def parts_anything(left: list[Row], right: list[Row]) -> bool:
    """For text that is known not to be a table: any gap that is wider than a justified line's."""
    gap = min(row[0].x0 for row in right) - max(row[-1].x1 for row in left)
    is_markers = all(len(row) == 1 and row[0].ems < 2.5 for row in left)
    return gap > 1.5 * right[0][0].style.size and not is_markers


def _flows(lines: list[Phrase]) -> bool:
    """Many of the lines fill their column and carry their sentence on to the next."""
    full = 0.7 * sorted(line.x1 - line.x0 for line in lines)[len(lines) * 4 // 5]
    carried = sum(
        upper.x1 - upper.x0 > full
        and upper.ems > 7
        and (
            may_continue(lower.text)
            or (upper.ems > 16 and not ends_sentence(upper.text) and _justified(upper, lower))
        )
        for upper, lower in pairwise(lines)
    )
    return carried >= max(2, 0.3 * len(lines))


def _justified(upper: Phrase, lower: Phrase) -> bool:
    return abs(upper.x0 - lower.x0) < 1 and abs(upper.x1 - lower.x1) < 1


def _is_wordy(lines: list[Phrase]) -> bool:
    return sum(line.ems > 6 and len(line.tokens) > 2 for line in lines) >= 0.5 * len(lines)


def _written_apart(left: list[Row], right: list[Row]) -> bool:
    """Programs write a table row by row, but columns of text one after the other."""
    order = sorted((row[0].order, side) for side, rows in enumerate((left, right)) for row in rows)
    switches = sum(a[1] != b[1] for a, b in pairwise(order))
    return switches <= 1 + min(len(left), len(right)) // 6


def _could_be_columns(left: list[Row], right: list[Row]) -> bool:
    """The columns of a page are about equally wide, and hold few lone numbers."""
    boxes = bounds(row[-1] for row in left), bounds(row[0] for row in right)
    narrow, wide = sorted(x1 - x0 for x0, _, x1, _ in boxes)
    numbers = sum(any(phrase.numeric for phrase in row) for row in left + right)
    return narrow > 0.55 * wide and numbers <= 0.15 * len(left + right)
