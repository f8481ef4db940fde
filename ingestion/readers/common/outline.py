"""Collects a document's parts in order, for the readers that walk a tree."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ingestion.errors import FileTooLarge
from ingestion.readers.common.markers import BULLET, comment
from ingestion.text.blocks import NOWHERE, Block, Kind, Place, table_block, text_block

_WIDEST_SPAN = 1000  # HTML's own limit.
_MOST_PADDING = 1_000_000
_NESTED = "(table below)"


class Entry(NamedTuple):
    kind: Kind
    rows: list[list[str]]  # One value a row, except in tables.
    level: int = 0
    header_rows: int = 0
    quoted: int = 0  # How deep it stands in the quoted history of a mail.


class Cell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1
    tables: tuple[Entry, ...] = ()  # Those inside it.


class Outline:
    """Becomes blocks, or plain text where it stands inside a cell or a list item."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []

    def __bool__(self) -> bool:
        return bool(self.entries)

    def add(self, text: str, kind: Kind = Kind.PARAGRAPH, level: int = 0) -> None:
        """List items that follow each other make one list."""
        if not text.strip():
            return
        if (
            kind is Kind.LIST
            and self.entries
            and self.entries[-1].kind is Kind.LIST
            and not self.entries[-1].quoted
        ):
            self.entries[-1].rows.append([text])
        else:
            self.entries.append(Entry(kind, [[text]], level))

    def add_item(self, marker: str, content: "Outline") -> None:
        """A list item. Its headings, tables and code stay blocks of their own."""
        for entry in content.entries:
            if entry.kind is Kind.LIST:
                self.add(_as_text(entry), Kind.LIST)
            elif entry.kind is Kind.PARAGRAPH:
                self.add(f"{marker} {_as_text(entry)}", Kind.LIST)
            elif entry.kind is Kind.HEADING and marker != BULLET:
                self.add(f"{marker} {_as_text(entry)}", Kind.HEADING, entry.level)
            else:
                self.entries.append(entry)
            marker = ""

    def add_comment(self, text: str, author: str = "", cell: str = "") -> None:
        if text.strip():
            self.add(comment(text, author, cell))

    def add_table(self, cells: Sequence[Sequence[Cell]], header_rows: int = 0) -> None:
        """`header_rows` is what the file declares. Without it, the first row is the header."""
        if len(cells) > 2 and len(cells[0]) == 1 and cells[0][0].rows == 1 and cells[0][0].columns > 1:
            self.add(cells[0][0].text)  # A title across the table is its caption.
            cells, header_rows = cells[1:], header_rows - 1
        rows = _spread(cells)
        self.add_rows(rows, header_rows)
        for number, row in enumerate(cells):
            for table in (table for cell in row for table in cell.tables):
                label = rows[number][0] if number and _NESTED not in rows[number][0] else ""
                self.entries.append(_labelled(table, rows[0][0], label) if label else table)

    def as_cell(self, columns: int = 1, rows: int = 1) -> Cell:
        """A pipe table cannot hold another, so a table inside the cell is set after the outer one."""
        tables = tuple(filter(_is_grid, self.entries))
        text = "\n".join(_NESTED if _is_grid(entry) else _as_text(entry) for entry in self.entries)
        return Cell(text, columns, rows, tables)

    def add_rows(self, rows: list[list[str]], header_rows: int) -> None:
        """A table without merged cells."""
        if rows := _without_blanks(rows):
            header_rows = header_rows if 0 < header_rows < len(rows) else count_header_rows(rows)
            self.entries.append(Entry(Kind.TABLE, rows, header_rows=header_rows))

    def extend(self, other: "Outline") -> None:
        self.entries += other.entries

    def quote(self, other: "Outline", depth: int = 1) -> None:
        self.entries += (entry._replace(quoted=entry.quoted + depth) for entry in other.entries)

    def text(self) -> str:
        return "\n".join(_as_text(entry) for entry in self.entries)

    def blocks(self, place: Place = NOWHERE) -> list[Block]:
        blocks = (
            table_block(entry.rows, entry.header_rows, place)
            if entry.kind is Kind.TABLE
            else text_block(entry.kind, _as_text(entry), entry.level, place)
            for entry in self.entries
        )
        return [block for block in blocks if block.text]


def refuse_padding(rows: int, columns: int, stored: int) -> None:
    """A small file with one very long row would fill the memory with empty cells."""
    if rows * columns > _MOST_PADDING + 20 * stored:
        raise FileTooLarge(
            f"A table has {rows:,} rows and {columns:,} columns, but most of its rows are far shorter. "
            "Shorten or remove its longest rows, and upload it again."
        )


def _is_grid(entry: Entry) -> bool:
    return entry.kind is Kind.TABLE and len(entry.rows) > 1 and len(entry.rows[0]) > 1


def _labelled(table: Entry, heading: str, label: str) -> Entry:
    """Each row says which row of the outer table it belongs to."""
    rows = [[heading if index < table.header_rows else label, *row] for index, row in enumerate(table.rows)]
    return table._replace(rows=rows)


def count_header_rows(rows: Sequence[Sequence[str]]) -> int:
    """One, and one more for each row that tells apart the columns under a merged heading."""
    count = 1
    while count < min(len(rows) - 1, 4) and _subdivides(rows[count - 1], rows[count]):
        count += 1
    return min(count, len(rows) - 1)


def _subdivides(above: Sequence[str], below: Sequence[str]) -> bool:
    pairs = zip(above, below, strict=False)
    merged = any(a and a == b and c != d for (a, c), (b, d) in pairwise(pairs))
    # In a row of data the first column has a label of its own.
    return merged and (below[0] in ("", above[0]) or (above[0] in ("", above[1]) and not _has_figures(below)))


def _has_figures(row: Sequence[str]) -> bool:
    return any(value[:1].isdigit() for value in row)


def _as_text(entry: Entry) -> str:
    lines = [", ".join(filter(None, row)) for row in entry.rows]
    return ("; " if entry.kind is Kind.TABLE else "\n").join(lines)


def _spread(cells: Iterable[Sequence[Cell]]) -> list[list[str]]:
    """Repeats each merged cell in every place that it covers, in the columns where some text starts."""
    rows: list[dict[int, str]] = []
    starts: set[int] = set()
    hanging: dict[int, tuple[str, int]] = {}  # By column: the text, and the last row that it covers.
    for number, row in enumerate(cells):
        values = {column: text for column, (text, last) in hanging.items() if last >= number}
        column = 0
        for cell in row:
            while column in values:
                column += 1
            if cell.text.strip():
                starts.add(column)
            for covered in range(column, column + min(max(cell.columns, 1), _WIDEST_SPAN)):
                values[covered] = cell.text.strip()
                if cell.rows > 1:
                    hanging[covered] = (values[covered], number + cell.rows - 1)
        rows.append(values)
    columns = sorted(starts)
    refuse_padding(len(rows), len(columns), sum(map(len, rows)))
    return [[values.get(column, "") for column in columns] for values in rows]


def _without_blanks(rows: list[list[str]]) -> list[list[str]]:
    used = sorted({column for row in rows for column, value in enumerate(row) if value})
    return [[row[column] for column in used] for row in rows if any(row)]
