"""A sheet's cells, as displayed."""

import sys
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from ingestion.errors import FileTooLarge
from ingestion.readers.common.outline import Outline
from ingestion.readers.sheets.grid import Repeated, SheetRow, grid_blocks
from ingestion.text.blocks import Kind, Place, Reading, SheetValue, text_block

MAX_CELLS = 10_000_000
WIDEST_SHEET = 16_384


class Merge(NamedTuple):
    """Rows count from 1 and columns from 0. Both ends are included."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(slots=True)
class Sheet:
    name: str = ""
    hidden: bool = False
    rows: list[SheetRow] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    extras: Outline = field(default_factory=Outline)  # Comments, text boxes and charts.
    _cells: int = 0

    def add_row(self, number: int, values: list[str]) -> None:
        # Long sheets repeat their values.
        values = [value if isinstance(value, SheetValue) else sys.intern(value.strip()) for value in values]
        while values and not values[-1]:
            values.pop()
        if values:
            self._count(len(values))
            self.rows.append(SheetRow(number, values))

    def append_to(self, reading: Reading) -> None:
        if self.hidden:
            reading.warnings.append(
                f'The hidden sheet "{self.name}" was left out. To include it, unhide it and upload again.'
            )
            return
        self._repeat_merged_cells()
        place = Place(sheet=self.name)
        blocks = [block for block in grid_blocks(self.rows, self.name) if block.text]
        blocks += self.extras.blocks(place)
        if blocks and self.name:
            reading.blocks.append(text_block(Kind.HEADING, self.name, 1, place))
        reading.blocks += blocks

    def _repeat_merged_cells(self) -> None:
        self.rows.sort(key=lambda row: row.number)
        numbers = [row.number for row in self.rows]
        width = max((len(row.values) for row in self.rows), default=0)
        for top, left, bottom, right in self.merges:
            covered = self.rows[bisect_left(numbers, top) : bisect_right(numbers, bottom)]
            if not covered or covered[0].number != top or not (text := covered[0].value(left)):
                continue
            end = min(right + 1, width)
            self._count(len(covered) * (end - left))
            for row in covered:
                row.values.extend([""] * (end - len(row.values)))
                row.values[left:end] = [Repeated(text)] * (end - left)
            covered[0].values[left] = text

    def _count(self, cells: int) -> None:
        self._cells += cells
        if self._cells > MAX_CELLS:
            raise FileTooLarge(f"A sheet has more than {MAX_CELLS:,} cells. Split it into smaller files.")
