"""Divides rows of aligned text into columns, and tells the header from the body."""

from itertools import accumulate, pairwise

from ingestion.readers.pdf.content.phrases import Phrase, Row, bounds, may_continue
from ingestion.readers.pdf.content.rules import Rules, between
from ingestion.readers.pdf.tables.header import Column, covered, header_of
from ingestion.readers.pdf.tables.records import records_in
from ingestion.readers.pdf.tables.table import Cells, PageTable, join_wrapped, phrases_in

_MOST_HEADER_LINES = 9


def table_of_rows(rows: list[Row], rules: Rules) -> PageTable | None:
    count, sure = _header_lines(rows, rules)
    records = _wordy_records(rows)
    if records and len(records[0]) <= count + 1:
        count = len(records[0])
    body = rows[count:]
    columns = columns_of([row for row in body if len(row) > 1], rows[:count], body)
    if len(columns) < 2:
        return None
    rows = [[piece for phrase in row for piece in _cut_at_columns(phrase, columns)] for row in rows]
    header, body = header_of(rows[:count], columns, rules), rows[count:]
    lines = [_divided(row, columns) for row in body]
    if records and count in (0, len(records[0])):
        ends = [0, *accumulate(map(len, records[bool(count) :]))]
        lines = [[*map(phrases_in, map(list, zip(*lines[a:b], strict=True)))] for a, b in pairwise(ends)]
    return PageTable(header + join_wrapped(lines, rules), len(header), sure)


def _wordy_records(rows: list[Row]) -> list[list[Row]]:
    """Records whose cells wrap, or that each have as many lines as the header. Else they are groups of rows."""
    records = records_in(rows)
    later = [row for record in records[1:] for row in record[1:]]
    if not later or any(map(holds_values, later)):
        return []
    wraps = 3 * sum(may_continue(row[-1].text) for row in later) > len(later)
    return records if wraps or len({*map(len, records)}) == 1 else []


def columns_of(full_rows: list[Row], header: list[Row], body: list[Row]) -> list[Column]:
    """Narrow phrases found the columns and wider ones widen them, unless they span several."""
    columns: list[Column] = []
    for phrase in sorted((phrase for row in full_rows for phrase in row), key=lambda p: p.x1 - p.x0):
        hit = covered(phrase, columns)
        if not hit:
            columns.append(Column(phrase.x0, phrase.x1))
            columns.sort()
        elif len(hit) == 1:
            start, end = columns[hit[0]]
            columns[hit[0]] = Column(min(start, phrase.x0), max(end, phrase.x1))
    # A column that is empty all the way down has only its heading. So may the column of labels.
    for phrase in [*(header[-1] if header else ()), *(row[0] for row in body if len(row) == 1)]:
        if not covered(phrase, columns):
            columns.append(Column(phrase.x0, phrase.x1))
            columns.sort()
    return _without_filler(columns, header + body)


def _without_filler(columns: list[Column], rows: list[Row]) -> list[Column]:
    """Neighbours that no row uses both are one column, with text that is aligned in two ways."""
    used: list[set[int]] = [set() for _ in columns]
    for number, row in enumerate(rows):
        for phrase in row:
            if len(hit := covered(phrase, columns)) == 1:
                used[hit[0]].add(number)
    while True:
        pairs = [i for i in range(len(columns) - 1) if not used[i] & used[i + 1]]
        if not pairs:
            return columns
        i = min(pairs, key=lambda i: columns[i + 1].start - columns[i].end)
        columns[i : i + 2] = [Column(columns[i].start, columns[i + 1].end)]
        used[i : i + 2] = [used[i] | used[i + 1]]


def _cut_at_columns(phrase: Phrase, columns: list[Column]) -> list[Phrase]:
    """Cells set so close that they read as one phrase still end where their columns do."""
    hit = covered(phrase, columns) if 1 < len(phrase.tokens) < 12 and not phrase.numeric else []
    if len(hit) < 2:
        return [phrase]
    flush = abs(phrase.x1 - columns[hit[-1]].end) < 3
    for index, (left, right) in enumerate(pairwise(phrase.tokens), 1):
        for column, following in pairwise(columns[hit[0] : hit[-1] + 1]):
            wide = right.x0 - left.x1 > 0.45 * phrase.style.size and not phrase.style.mono
            between_them = left.x1 < following.start and right.x0 > column.end
            if (flush and abs(left.x1 - column.end) < 3) or (wide and between_them):
                rest = _cut_at_columns(phrase.with_tokens(phrase.tokens[index:]), columns)
                return [phrase.with_tokens(phrase.tokens[:index]), *rest]
    return [phrase]


def _divided(row: Row, columns: list[Column]) -> Cells:
    cells: Cells = [[] for _ in columns]
    for phrase in row:
        cells[_column_of(phrase, columns)].append(phrase)
    return cells


def _column_of(phrase: Phrase, columns: list[Column]) -> int:
    hit = covered(phrase, columns)
    if len(hit) == 1 or (hit and not phrase.numeric):
        return hit[0]
    return min(range(len(columns)), key=lambda index: abs(columns[index].centre - phrase.centre))


def _header_lines(rows: list[Row], rules: Rules) -> tuple[int, bool]:
    """How many lines of text the header has, and whether anything but their place says so."""
    left, _, right, _ = bounds(phrase for row in rows for phrase in row)
    labels_end = min((row[1].x0 for row in rows if len(row) > 1), default=right)
    top = rows[: _MOST_HEADER_LINES + 1]
    first_full = next((index for index, row in enumerate(top) if len(row) > 1), 0)
    first_data = next((index for index, row in enumerate(top) if _is_data(row, left, labels_end)), None)
    ruled = [
        index
        for index, (upper, lower) in enumerate(pairwise(top), 1)
        if index > first_full and _spanned(upper, lower, left, right, rules)
    ]
    if first_data is not None and sum(map(holds_values, rows)) >= 0.3 * (len(rows) - first_data):
        count = first_data
        if count == 0 and ruled[:1] == [1] and len(ruled) < 3 and len(rows) > 3 and _counts_up(rows[0]):
            return 1, True
        count = next(
            (i for i in ruled if i < count and rows[i][0].x0 < labels_end and len(rows[i]) == 1), count
        )
        while count and len(rows[count - 1]) == 1 and _is_label(rows[count - 1][0], left, labels_end):
            if count in ruled and count - 1 not in ruled:
                break
            count -= 1
        return count, count > 0
    bold = next((i for i, row in enumerate(top) if not all(phrase.style.bold for phrase in row)), 0)
    if first_full < bold < 5:
        return min([bold, *ruled]), True
    if ruled and ruled[0] < 5:
        return ruled[0], len(ruled) == 1
    # Two plain columns are more often names with their values than a header with rows.
    return (first_full + 1 if max(map(len, top)) > 2 else 0), False


def holds_values(row: Row) -> bool:
    return any(phrase.is_value for phrase in row[1:])


def _is_data(row: Row, left: float, labels_end: float) -> bool:
    if not holds_values(row):
        return False
    labelled = row[0].x0 < (left + labels_end) / 2 or (not row[0].numeric and row[0].x1 < labels_end)
    values = sum(phrase.is_value for phrase in row[1:])
    if labelled:
        return 2 * values >= len(row) - 1 or not all(phrase.style.bold for phrase in row)
    # Its label may stand further down, in the middle of the rows that share it.
    is_named = not (row[0].numeric or row[-1].style.bold) and row[-1].is_value and len(row) > 2
    return (is_named or 2 * values > len(row)) and not _counts_up(row)


def _counts_up(row: Row) -> bool:
    """Numbers that head columns rise from left to right: sizes, ages, or the columns' own numbers."""
    try:
        numbers = [float(phrase.text.strip("()%")) for phrase in row[1:]]
    except ValueError:
        return False
    return len(numbers) > 1 and all(a < b for a, b in pairwise(numbers))


def _is_label(phrase: Phrase, left: float, labels_end: float) -> bool:
    return phrase.x0 < (left + labels_end) / 2 and not phrase.text.startswith("(")


def _spanned(upper: Row, lower: Row, left: float, right: float, rules: Rules) -> bool:
    """Whether rules run between two rows for most of the table's width."""
    found = between(rules.horizontal, upper[0].middle, lower[0].middle)
    return sum(max(0, min(rule.end, right) - max(rule.start, left)) for rule in found) > 0.8 * (right - left)
