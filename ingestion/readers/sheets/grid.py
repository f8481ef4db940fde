"""Finds the titles, tables and notes in a grid of cells."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from ingestion.readers.common.outline import count_header_rows, refuse_padding
from ingestion.text.blocks import Block, Kind, Place, SheetValue, table_block, text_block
from ingestion.text.cleaning import clean_line
from ingestion.text.dates import YEAR

_FIGURE = re.compile(r"(?:[A-Z]{3} )?[^\w#]{0,3}\d[\d\W]*(?:[A-Za-z]{1,3}\b.*)?")
_YEAR = re.compile(YEAR)
_PLACEHOLDER = re.compile(r"\W*|n/?a|nan|null|none|tb[cd]|#.*", re.IGNORECASE)
_LONGEST_NOTE = 8  # Lines. A longer run of single values is a table of one column.


class Repeated(SheetValue):
    """The text of a merged cell, in the other places that it covers."""

    raw = math.nan  # A merged amount counts once.


class SheetRow(NamedTuple):
    number: int
    values: list[str]

    def value(self, column: int) -> str:
        return self.values[column] if column < len(self.values) else ""

    def own_columns(self) -> list[int]:
        return [column for column, value in enumerate(self.values) if value and type(value) is not Repeated]

    def is_lone(self) -> bool:
        return len(self.own_columns()) <= 1


def grid_blocks(rows: list[SheetRow], sheet: str) -> Iterator[Block]:
    """`rows` holds only the rows that are not empty."""
    for region in _regions(rows):
        columns = _used_columns(region)
        refuse_padding(len(region), len(columns), sum(len(row.values) for row in region))
        if sides := _side_by_side(region, columns):
            for side in sides:
                yield from grid_blocks(side, sheet)
        else:
            yield from _region_blocks(region, columns, sheet)


def _regions(rows: list[SheetRow]) -> list[list[SheetRow]]:
    """Cuts at empty rows, except where a table goes on below them."""
    regions: list[list[SheetRow]] = []
    labels: list[list[SheetRow]] = []  # Notes, unless the table goes on: then they name its sections.
    columns: set[int] = set()
    last_record = None
    for band in _bands(rows):
        records = [row for row in band if not row.is_lone()]
        if not records:
            labels.append(band)
            continue
        is_titled = bool(labels) or band[0].is_lone()
        is_adjacent = bool(regions) and band[0].number - regions[-1][-1].number <= 2
        if last_record and _continues(columns, last_record, records[0], is_adjacent and not is_titled):
            regions[-1] += (row for part in (*labels, band) for row in part)
        else:
            regions += (*labels, band)
            columns = set()
        columns.update(_used_columns(band))
        labels, last_record = [], records[-1]
    return regions + labels


def _bands(rows: list[SheetRow]) -> Iterator[list[SheetRow]]:
    for _, run in groupby(enumerate(rows), lambda item: item[1].number - item[0]):
        yield [row for _, row in run]


def _continues(columns: set[int], above: SheetRow, row: SheetRow, is_close: bool) -> bool:
    """Whether `row` is more data for the table above it, and not the header of a new one."""
    own = row.own_columns()
    if not columns.issuperset(own):
        return False
    kinds = {(_kind(above.value(column)), _kind(row.values[column])) for column in own}
    if ("year", "year") in kinds or any(kind == "figure" for _, kind in kinds):
        return True
    if kinds & {("figure", "text"), ("figure", "year"), ("year", "text")}:
        return False
    return is_close and len(own) >= len(above.own_columns())


def _kind(value: str) -> str:
    if _YEAR.fullmatch(value):
        return "year"
    if len(value) < 40 and _FIGURE.fullmatch(value):
        return "figure"
    return "" if _PLACEHOLDER.fullmatch(value) else "text"


def _used_columns(rows: Iterable[SheetRow]) -> list[int]:
    used: set[int] = set()
    for row in rows:
        used.update(row.own_columns())
    return sorted(used)


def _side_by_side(rows: list[SheetRow], columns: list[int]) -> tuple[list[SheetRow], list[SheetRow]] | None:
    """An empty column is most often a spacer. It parts two tables if their rows do not belong together."""
    for before, after in pairwise(columns[1:-1]):
        if after - before == 1 or any(row.value(before + 1) for row in rows if not row.is_lone()):
            continue
        left = [
            SheetRow(number, values[: before + 1]) for number, values in rows if any(values[: before + 1])
        ]
        right = [SheetRow(number, values[after:]) for number, values in rows if any(values[after:])]
        if _are_separate(*([row for row in side if not row.is_lone()] for side in (left, right))):
            return left, right
    return None


def _are_separate(left: list[SheetRow], right: list[SheetRow]) -> bool:
    if min(len(left), len(right)) < 2 or any(_kind(value) == "figure" for value in right[0].values):
        return False
    if not all(_kind(row.values[0]) for row in right[1:]):
        return False
    is_solid = all(side[-1].number - side[0].number == len(side) - 1 for side in (left, right))
    has_labels = all(_kind(row.values[0]) == "text" for row in right)
    same_label = left[0].values[left[0].own_columns()[0]] == right[0].values[0]
    differ = abs(len(left) - len(right)) > (0 if has_labels else 1) or left[0].number != right[0].number
    return same_label or (is_solid and differ)


def _region_blocks(rows: list[SheetRow], columns: list[int], sheet: str) -> Iterator[Block]:
    start = 0 if len(columns) == 1 and len(rows) > _LONGEST_NOTE else _header_index(rows, columns)
    if len(rows) - start < 2:
        start = len(rows)
    if start:
        lines = (" | ".join(row.values[column] for column in row.own_columns()) for row in rows[:start])
        yield text_block(Kind.PARAGRAPH, "\n".join(map(clean_line, lines)), place=_place(sheet, rows[:start]))
    if rows := rows[start:]:
        columns = _used_columns(rows) if start else columns
        is_compact = bool(columns) and columns[-1] == len(columns) - 1
        table = [row.values[: len(columns)] if is_compact else [*map(row.value, columns)] for row in rows]
        if (header_rows := _header_rows(rows, columns)) > 1:
            table[0] = _over_their_groups([*map(rows[0].value, columns)])
        yield table_block(table, header_rows, _place(sheet, rows))


def _over_their_groups(names: list[str]) -> list[str]:
    """Names of equally wide groups of columns, where the cells were not merged, or the format cannot merge."""
    starts = [column for column, name in enumerate(names) if name]
    starts = starts[1:] if starts[:2] == [0, 1] else starts  # The column of labels is in no group.
    widths = {end - start for start, end in pairwise(starts)}
    if len(widths) != 1:
        return names
    width = widths.pop()
    groups = {start + offset: names[start] for start in starts for offset in range(1, width)}
    return [Repeated(groups[column]) if column in groups else name for column, name in enumerate(names)]


def _header_index(rows: list[SheetRow], columns: list[int]) -> int:
    """Skips the titles and export details above a table."""
    start = next((index for index, row in enumerate(rows) if not _is_title(row, columns)), len(rows))
    for index, row in enumerate(rows[start : start + _LONGEST_NOTE], start):
        own = row.own_columns()
        if len(own) > 2 or Repeated in map(type, row.values) or own != columns[: len(own)]:
            names_all = len(own) == len(columns) and {*map(_kind, row.values)} <= {"text", "year", ""}
            return index if names_all and index + 1 < len(rows) else start
    return start


def _is_title(row: SheetRow, columns: list[int]) -> bool:
    own = row.own_columns()
    names_a_group = len(own) == 1 and own[0] > columns[0] and type(row.value(own[0] + 1)) is Repeated
    return len(own) <= 1 and not names_a_group


def _header_rows(rows: list[SheetRow], columns: list[int]) -> int:
    head = [[row.value(column) for column in columns] for row in rows[:5]]
    if head[0] and _kind(head[0][0]) == _kind(head[1][0]) == "figure" and head[0][0] != head[1][0]:
        return 0  # Numbered lines, with no names above them.
    # Group names that are not merged leave gaps above the row that names every column.
    has_groups = len(head) > 2 and "" in head[0][1:] and all(_kind(value) == "text" for value in head[1])
    has_data = len(head) > 2 and any(_kind(value) == "figure" for value in head[2])
    return max(count_header_rows(head), 2 if has_groups and has_data else 1)


def _place(sheet: str, rows: list[SheetRow]) -> Place:
    return Place(sheet=sheet, rows=tuple(row.number for row in rows))
