"""Finds tables without a grid: runs of rows whose gaps line up."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from ingestion.readers.pdf.content.phrases import Phrase, Row, bounds, ends_sentence, may_continue
from ingestion.readers.pdf.content.rules import Rules, between
from ingestion.readers.pdf.tables.columns import holds_values, table_of_rows
from ingestion.readers.pdf.tables.table import Cells, PageTable, has_values, is_chart, phrases_in


def tables_and_text(rows: list[Row], rules: Rules) -> Iterator[PageTable | list[Row]]:
    """The rows of one column of a page, from top to bottom, with those that make tables turned into them."""
    done = index = 0
    while index < len(rows):
        if not _has_columns(rows[index]):
            index += 1
            continue
        end = _end_of_table(rows, index, rules)
        start = _start_of_header(rows, done, index, end, rules)
        table = table_of_rows(rows[start:end], rules) if end - start > 1 else None
        if table and _is_convincing(table, rules):
            yield rows[done:start]
            yield table
            done = end
        index = end
    yield rows[done:]


def _has_columns(row: Row) -> bool:
    """Not so a justified line, whose gaps are wide but all alike."""
    if len(row) < 2 or len(row := [phrase for phrase in row if not phrase.is_speck]) < 2:
        return False
    if row[-1].numeric and row[-2].numeric:
        return True
    gaps = [(right.x0 - left.x1) / left.style.size for left, right in pairwise(row)]
    if len(row) > 4 and max(gaps) - min(gaps) < 0.15 and any(phrase.text.islower() for phrase in row):
        return False
    return max(gaps) > 1.3 or all(phrase.ems < 9 for phrase in row)


def _gap(upper: Row, lower: Row) -> float:
    return (lower[0].y0 - upper[0].y1) / max(upper[0].style.size, lower[0].style.size)


def _end_of_table(rows: list[Row], start: int, rules: Rules) -> int:
    last, values_seen = start, holds_values(rows[start])
    left, second, right = rows[start][0].x0, rows[start][1].x0, rows[start][-1].x1
    for index in range(start + 1, len(rows)):
        row, gap = rows[index], _gap(rows[index - 1], rows[index])
        if gap > 3.2:
            break
        if _has_columns(row):
            if values_seen and _starts_another(rows, last, index):
                break
            if row[0].x1 < left:  # The rows so far were headings, with nothing over the labels.
                second = left
            last, values_seen = index, values_seen or holds_values(row)
            left, second, right = min(left, row[0].x0), min(second, row[1].x0), max(right, row[-1].x1)
            continue
        adrift = index - last > 4 and row[0].x0 < second - 5
        prose = _interrupts(row, rows[last], gap, left, second, right)
        if adrift or (prose and not _is_label(rows[index - 1 : index + 2])):
            break
    end = last + 1
    while end < len(rows) and _trails(rows[end], rows[end - 1], rows[last], rules):
        end += 1
    return end


def _interrupts(row: Row, last: Row, gap: float, left: float, second: float, right: float) -> bool:
    """A line of prose, or a title, runs from the labels on across the other columns."""
    x0, x1, size = row[0].x0, row[-1].x1, row[0].style.size
    if size > (1.25 if holds_values(last) else 1.6) * max(phrase.style.size for phrase in last):
        return True
    if gap > 0.9 and row[0].ems > 30 and ends_sentence(row[0].text) and not row[0].style.bold:
        return True
    if x0 > second - 2 * size or x1 < last[1].x0:
        return False
    return x1 - x0 > 0.62 * (right - left) and x0 < left + 4 * size


def _is_label(rows: list[Row]) -> bool:
    """The middle row, though long or large, sits close above a row of values and clear of them."""
    if len(rows) < 3 or not holds_values(rows[2]):
        return False
    above, row, below = rows
    return _gap(above, row) < 1 and _gap(row, below) < 0.6 and row[-1].x1 < below[1].x0


def _starts_another(rows: list[Row], last: int, index: int) -> bool:
    """After rows of numbers, new headings for the columns start a new table."""
    row, before = rows[index], rows[last]
    if holds_values(row) or not holds_values(before):
        return False
    if not any(map(holds_values, rows[index + 1 : index + 7])):
        return _gap(rows[index - 1], row) > 1.2
    if 2 * sum(phrase.is_value for phrase in before) < len(before):
        return False
    years = all(phrase.numeric for phrase in row[1:])
    return years or any(_gap(rows[i], rows[i + 1]) > 0.9 for i in range(last, index))


def _trails(row: Row, above: Row, last: Row, rules: Rules) -> bool:
    """A last line of a wrapped cell, or a total that has no label."""
    phrase = row[0]
    if len(row) > 1 or abs(phrase.style.size - last[0].style.size) > 0.5:
        return False
    if phrase.is_value:
        return _gap(above, row) < 0.9 and any(abs(phrase.x1 - other.x1) < 4 for other in last[1:])
    if _gap(above, row) > 0.45 or rules.parts(above[0].middle, phrase.middle, phrase.centre):
        return False
    if phrase.x0 > last[0].x1:
        return not holds_values(last) or may_continue(phrase.text)
    return phrase.x1 < last[1].x0 and (may_continue(phrase.text) or _gap(above, row) < -0.2)


def _start_of_header(rows: list[Row], floor: int, first: int, end: int, rules: Rules) -> int:
    """Headings that span columns stand alone on their lines, above the first row with gaps."""
    left, _, right, _ = bounds(phrase for row in rows[first:end] for phrase in row)
    second = median(row[1].x0 for row in rows[first:end] if len(row) > 1)
    labels_end = median(row[0].x1 for row in rows[first:end] if len(row) > 1)
    start = first
    for index in range(first - 1, max(floor, first - 7) - 1, -1):
        row, below = rows[index], rows[index + 1]
        size, gap = row[0].style.size, _gap(row, below)
        underlined = (
            rules.parts(row[0].middle, below[0].middle, row[0].centre) and row[0].x0 > second - 3 * size
        )
        if (
            gap > (2.5 if underlined else 1.5)
            or size > 1.2 * below[0].style.size
            or row[-1].x1 > right + 3 * size
        ):
            break
        if row[0].x0 > labels_end and not _is_title(row[0], below, left, right, second, rules):
            start = index
        elif row[-1].x1 > second or row[0].x0 < left - size:
            break
        elif gap < 0.3 and start == index + 1 and may_continue(below[0].text) and len(row) == 1:
            start = index  # The first line of a wrapped label.
    unit = start < first and rows[start][0].text.startswith("(") and rows[start][0].text.endswith(")")
    return start + unit  # As in "(in millions)", which is a caption.


def _is_title(phrase: Phrase, below: Row, left: float, right: float, second: float, rules: Rules) -> bool:
    """A title is centred on the whole table, or stands above its top rule."""
    if abs(phrase.centre - (left + right) / 2) < phrase.style.size and phrase.x0 < second:
        return True
    under = between(rules.horizontal, phrase.middle, below[0].middle)
    over = between(rules.horizontal, phrase.y0 - 3 * phrase.style.size, phrase.middle)
    return not over and phrase.x0 < second and any(r.end - r.start > 0.95 * (right - left) for r in under)


def _is_convincing(table: PageTable, rules: Rules) -> bool:
    full = [row for row in table.rows if sum(map(bool, row)) > 1]
    if len(full) < 2 or is_chart(table):
        return False
    body = table.rows[table.header_rows :]
    cells = [cell for row in body for cell in row]
    # In prose or a figure, gaps fall anywhere: phrases share cells, and most cells stay empty.
    crowded = sum(any(b.x0 > a.x1 and b.y0 < a.middle for a, b in pairwise(c)) for c in cells)
    filled = sum(map(bool, cells))
    if crowded > 0.15 * filled or filled < 0.3 * len(cells):
        return False
    if _share_aligned(body) < 0.7 or _is_prose(body):
        return False
    if any(map(has_values, body)):
        return len(full) > 2 or table.header_rows > 0 or len(body[0]) > 2 or all(map(has_values, body))
    _, top, _, bottom = table.box
    ruled = len(between(rules.horizontal, top - 8, bottom + 8)) > 1
    return len(full) > 2 or (table.sure_of_header and (ruled or len(phrases_in(full[0])) > 2))


def _is_prose(rows: list[Cells]) -> bool:
    """Most rows carry on the sentence of the row above."""
    carried = sum(
        _is_running_text(above) and row[0][0].text[0].islower()
        for above, row in pairwise(rows)
        if row[0] and not has_values(row)
    )
    return carried > 0 and 2 * carried >= len(rows) - 1


def _is_running_text(row: Cells) -> bool:
    phrases = [phrase for phrase in phrases_in(row) if not phrase.is_speck]
    close = all(right.x0 - left.x1 < 2.5 * left.style.size for left, right in pairwise(phrases))
    return close and any(phrase.ems > 10 for phrase in phrases)


def _share_aligned(rows: list[Cells]) -> float:
    """How many cells after the labels share their left edge, right edge or centre with the next one down."""
    aligned = []
    for column in list(zip(*rows, strict=True))[1:]:
        for upper, lower in pairwise(cell[0] for cell in column if cell):
            off = min(abs(upper.x0 - lower.x0), abs(upper.x1 - lower.x1), abs(upper.centre - lower.centre))
            # Signs and brackets stick out of a column of numbers.
            aligned.append(off < upper.style.size * (2.5 if upper.numeric or lower.numeric else 0.5))
    return sum(aligned) / len(aligned) if aligned else 1.0
