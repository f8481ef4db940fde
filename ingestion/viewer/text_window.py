"""A stretch of a document that has no pages, cut into pieces that a template can mark."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ingestion.models import StoredBlock
from ingestion.text.blocks import Kind, Place
from ingestion.text.pipe_tables import Row, parse_rows
from ingestion.viewer.locations import blocks_between, locate_in
from ingestion.viewer.marks import Mark

WINDOW = 16_000  # Characters.


class Piece(NamedTuple):
    text: str
    start: int
    end: int
    mark: Mark | None = None
    first: bool = False  # No earlier piece belongs to the same chunk.


class ShownRow(NamedTuple):
    number: int | None  # The sheet's own.
    cells: list[list[Piece]]

    @property
    def quoted(self) -> bool:
        return any(piece.mark and not piece.mark.chunk for cell in self.cells for piece in cell)


@dataclass
class ShownBlock:
    kind: str
    level: int
    place: str  # Named where it differs from that of the block before.
    pieces: list[Piece] = field(default_factory=list)
    header: list[ShownRow] = field(default_factory=list)
    rows: list[ShownRow] = field(default_factory=list)


@dataclass
class TextWindow:
    chunk_set_id: int
    start: int
    marks: list[Mark]
    _numbered: set[int | None] = field(default_factory=set)

    @property
    def end(self) -> int:
        return self.start + WINDOW

    def blocks(self) -> Iterator[ShownBlock]:
        previous = Place()
        for stored in blocks_between(self.chunk_set_id, self.start, self.end):
            place = Place(**stored.place | {"rows": ()})
            named = locate_in([stored], self.start, self.start).label if place != previous else ""
            block, previous = ShownBlock(stored.kind, stored.level, named), place
            if stored.kind == Kind.TABLE:
                block.header, block.rows = self._table(stored)
            elif len(stored.text) <= WINDOW:
                block.pieces = self._pieces(stored, stored.start, stored.end)
            else:
                block.pieces = self._pieces(stored, max(stored.start, self.start), min(stored.end, self.end))
            yield block

    def _table(self, stored: StoredBlock) -> tuple[list[ShownRow], list[ShownRow]]:
        """The header, and the rows that reach into the window. The others are never parsed."""
        text, numbers = stored.text, stored.place.get("rows")
        header_end = 0
        for _ in range(stored.header_rows and stored.header_rows + 1):  # With the ruler.
            header_end = _next_line(text, header_end)
        first = max(text.rfind("\n", 0, max(self.start - stored.start, 0)) + 1, header_end)
        rows_before = text.count("\n| ", 0, first) + 1 if first else 0
        body = parse_rows(text, first, max(_next_line(text, self.end - stored.start), first))

        def shown(rows: list[Row], skipped: int) -> list[ShownRow]:
            return [
                ShownRow(
                    numbers[index] if numbers else None,
                    [self._pieces(stored, stored.start + c.start, stored.start + c.end) for c in row.cells],
                )
                for index, row in enumerate(rows, skipped)
            ]

        return shown(parse_rows(text, 0, header_end), 0), shown(body, rows_before)

    def _pieces(self, stored: StoredBlock, start: int, end: int) -> list[Piece]:
        cuts: list[tuple[int, int, Mark | None]] = []
        for mark in self.marks:
            if mark.start < end and mark.end > start:
                cuts += [
                    (start, max(mark.start, start), None),
                    (max(mark.start, start), min(mark.end, end), mark),
                ]
                start = min(mark.end, end)
        return [self._piece(stored, *cut) for cut in [*cuts, (start, end, None)] if cut[0] < cut[1]]

    def _piece(self, stored: StoredBlock, start: int, end: int, mark: Mark | None) -> Piece:
        text = stored.text[start - stored.start : end - stored.start]
        chunk = mark.chunk if mark else None
        first = chunk not in self._numbered
        self._numbered.add(chunk)
        return Piece(text.replace("\\|", "|") if stored.kind == Kind.TABLE else text, start, end, mark, first)


def _next_line(text: str, offset: int) -> int:
    return text.find("\n", offset) + 1 or len(text)
