"""Collects a document's parts in order, for the readers that walk a tree."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ingestion.readers.common.markers import BULLET
from ingestion.text.blocks import NOWHERE, Block, Kind, Place, table_block, text_block

_WIDEST_SPAN = 1000  # HTML's own limit.


class Cell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1


class _Part(NamedTuple):
    kind: Kind
    rows: list[list[str]]  # One value a row, except in tables.
    level: int = 0
    header_rows: int = 0


class Outline:
    """Becomes blocks, or plain text where it stands inside a cell or a list item."""

    def __init__(self) -> None:
        self._parts: list[_Part] = []

    def __bool__(self) -> bool:
        return bool(self._parts)

    def add(self, text: str, kind: Kind = Kind.PARAGRAPH, level: int = 0) -> None:
        """List items that follow each other make one list."""
        if not text.strip():
            return
        if kind is Kind.LIST and self._parts and self._parts[-1].kind is Kind.LIST:
            self._parts[-1].rows.append([text])
        else:
            self._parts.append(_Part(kind, [[text]], level))

    def add_item(self, marker: str, content: "Outline") -> None:
        """A list item. Its headings, tables and code stay blocks of their own."""
        for part in content._parts:
            if part.kind is Kind.LIST:
                self.add(_as_text(part), Kind.LIST)
            elif part.kind is Kind.PARAGRAPH:
                self.add(f"{marker} {_as_text(part)}", Kind.LIST)
            elif part.kind is Kind.HEADING and marker != BULLET:
                self.add(f"{marker} {_as_text(part)}", Kind.HEADING, part.level)
            else:
                self._parts.append(part)
            marker = ""

    def add_comment(self, text: str, author: str = "", cell: str = "") -> None:
        if text.strip():
            self.add(f"Comment{cell and ' on '}{cell}{author and ' by '}{author}: {text.strip()}")

    def add_table(self, cells: Sequence[Sequence[Cell]], header_rows: int = 0) -> None:
        """`header_rows` is what the file declares. Without it, the first row is the header."""
        if len(cells) > 2 and len(cells[0]) == 1 and cells[0][0].rows == 1 and cells[0][0].columns > 1:
            self.add(cells[0][0].text)  # A title across the table is its caption.
            cells, header_rows = cells[1:], header_rows - 1
        self.add_rows(_spread(cells), header_rows)

    def add_rows(self, rows: list[list[str]], header_rows: int) -> None:
        """A table without merged cells."""
        if rows := _without_blanks(rows):
            header_rows = header_rows if 0 < header_rows < len(rows) else count_header_rows(rows)
            self._parts.append(_Part(Kind.TABLE, rows, header_rows=header_rows))

    def extend(self, other: "Outline") -> None:
        self._parts += other._parts

    def text(self) -> str:
        return "\n".join(_as_text(part) for part in self._parts)

    def blocks(self, place: Place = NOWHERE) -> list[Block]:
        blocks = (
            table_block(part.rows, part.header_rows, place)
            if part.kind is Kind.TABLE
            else text_block(part.kind, _as_text(part), part.level, place)
            for part in self._parts
        )
        return [block for block in blocks if block.text]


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


def _as_text(part: _Part) -> str:
    lines = [", ".join(filter(None, row)) for row in part.rows]
    return ("; " if part.kind is Kind.TABLE else "\n").join(lines)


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
    return [[values.get(column, "") for column in columns] for values in rows]


def _without_blanks(rows: list[list[str]]) -> list[list[str]]:
    used = sorted({column for row in rows for column, value in enumerate(row) if value})
    return [[row[column] for column in used] for row in rows if any(row)]
