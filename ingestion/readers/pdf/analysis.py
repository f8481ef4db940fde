"""Layout analysis of one page: tables, columns and paragraphs, in reading order."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ingestion.readers.pdf.columns import parts_anything, parts_text, regions
from ingestion.readers.pdf.content.direction import RIGHT_TO_LEFT, in_reading_order
from ingestion.readers.pdf.content.phrases import (
    Phrase,
    Row,
    Token,
    bounds,
    joined,
    rows_of,
    tidied,
    with_marker_joined,
)
from ingestion.readers.pdf.content.sheet import Sheet
from ingestion.readers.pdf.forms import Field, fields_and_rows, without_line_numbers
from ingestion.readers.pdf.layout import PACKED_WORD, Extent, Grid, PageLayout, Part
from ingestion.readers.pdf.paragraphs import has_marker, paragraphs_of
from ingestion.readers.pdf.tables.aligned import tables_and_text
from ingestion.readers.pdf.tables.records import records_in, set_axes_aside, with_items_joined
from ingestion.readers.pdf.tables.ruled import take_ruled_tables
from ingestion.readers.pdf.tables.table import Cell, PageTable
from ingestion.text.blocks import Box, Kind, PageRecord

_MARGIN = 0.1  # Of the page's height.


def analyse(sheet: Sheet, record: PageRecord) -> PageLayout:
    sheet.phrases = tidied(without_line_numbers(sheet.phrases))
    set_axes_aside(sheet)
    ruled = {_stand_in(table): table for table in take_ruled_tables(sheet)}
    packer = _Packer(sheet)
    for band in _bands(rows_of([*sheet.phrases, *ruled]), sheet.frame.size[1]):
        for region in regions(band, sheet.rules, parts_text):
            right = max(row[-1].x1 for row in region)
            for item in _contents(region, ruled, sheet):
                if isinstance(item, PageTable):
                    packer.add_table(item)
                elif isinstance(item, Field):
                    packer.add_paragraph(item.lines, math.inf)
                elif item:
                    _add_text(packer, item, right, scanned=record.confidence is not None)
    for aside in (*sheet.asides, *sheet.comments):
        packer.add_aside(aside)
    if record.route == "native" and any(part.grid for part in packer.parts):
        record = replace(record, route="table")
    return PageLayout(record, packer.parts, packer.places())


def _stand_in(table: PageTable) -> Phrase:
    """Holds a ruled table's place while the columns around it are found."""
    (x0, y0, x1, _), first = table.box, table.phrases[0]
    return replace(first, x0=x0, y0=y0, x1=x1, y1=y0 + first.style.size, text="Table", numeric=False)


def _bands(rows: list[Row], height: float) -> list[list[Row]]:
    """A lone row in the top or bottom margin belongs to no column or table."""
    start, end = 0, len(rows)
    if end > 2:
        top, second, above, bottom = rows[0][0], rows[1][0], rows[-2][0], rows[-1][0]
        start += (
            top.y1 < _MARGIN * height
            and second.y0 - top.y1 > 1.2 * top.style.size
            and min(len(rows[0]), len(rows[1])) < 3
        )
        end -= bottom.y0 > (1 - _MARGIN) * height and bottom.y0 - above.y1 > 1.5 * bottom.style.size
    return [band for band in (rows[:start], rows[start:end], rows[end:]) if band]


def _contents(
    region: list[Row], ruled: dict[Phrase, PageTable], sheet: Sheet
) -> Iterator[PageTable | Field | list[Row]]:
    pending: list[Row] = []
    for row in region:
        if text := [phrase for phrase in row if phrase not in ruled]:
            pending.append(with_marker_joined(text))
        if len(text) < len(row):
            yield from _unruled(pending, sheet)
            yield from (ruled[phrase] for phrase in row if phrase in ruled)
            pending = []
    yield from _unruled(pending, sheet)


def _unruled(rows: list[Row], sheet: Sheet) -> Iterator[PageTable | Field | list[Row]]:
    for item in fields_and_rows(with_items_joined(rows)):
        yield from [item] if isinstance(item, Field) else tables_and_text(item, sheet.rules)


def _add_text(packer: "_Packer", rows: list[Row], right: float, scanned: bool) -> None:
    records = (records_in(rows) if len(rows) > 4 else []) or [rows]
    for region in (
        each for record in records for each in regions(record, packer.sheet.rules, parts_anything)
    ):
        lines = [joined(row) for row in region]
        edge = right if region is rows else max(line.x1 for line in lines)
        for paragraph in paragraphs_of(lines, edge, scanned):
            packer.add_paragraph(paragraph, edge)


class _Packer:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.parts: list[Part] = []
        self._tokens: list[Token] = []
        self._line_ends: list[int] = []
        self._typewritten = 2 * sum(len(p.text) for p in sheet.phrases if p.style.mono) > sum(
            len(p.text) for p in sheet.phrases
        )

    def add_paragraph(self, lines: list[Phrase], right: float) -> None:
        start, last = len(self._tokens), lines[-1]
        for line in lines:
            self._add_line(line)
        kind = Kind.LIST if has_marker(lines[0]) else Kind.PARAGRAPH
        if len(lines) > 1 and not self._typewritten and all(line.style.mono for line in lines):
            kind = Kind.CODE
        style = lines[len(lines) // 2].style._replace(bold=all(line.style.bold for line in lines))
        full = last.ems > 10 and right - last.x1 < 6 * style.size
        self.parts.append(
            Part(kind, *self._since(start), self._fractions(bounds(lines)), style, len(lines), full)
        )

    def add_aside(self, aside: Phrase) -> None:
        start = len(self._tokens)
        self._tokens += aside.tokens
        box = self._fractions(bounds([aside]))
        self.parts.append(Part(Kind.PARAGRAPH, *self._since(start), box, aside.style, 1, aside=True))

    def add_table(self, table: PageTable) -> None:
        start, width = len(self._tokens), self.sheet.frame.size[0]
        cells = {id(cell): cell for row in table.rows for cell in row}
        extents = {key: self._add_cell(cell, start) for key, cell in cells.items()}
        columns = []
        for column in zip(*table.rows, strict=True):
            phrases = [phrase for cell in column[table.header_rows :] for phrase in cell]
            x0, _, x1, _ = bounds(phrases) if phrases else (0, 0, width, 0)
            columns.append((x0 / width, x1 / width))
        rows = [[extents[id(cell)] for cell in row] for row in table.rows]
        grid = Grid(rows, table.header_rows, table.sure_of_header, columns)
        box, style = self._fractions(table.box), table.phrases[-1].style
        self.parts.append(Part(Kind.TABLE, *self._since(start), box, style, len(rows), grid=grid))

    def places(self) -> np.ndarray:
        places = np.zeros(len(self._tokens), PACKED_WORD)
        if self._tokens:
            *edges, _, confidences, glued, struck = zip(*self._tokens, strict=True)
            places["box"] = self.sheet.frame.as_shown(np.array(edges).T)
            places["confidence"], places["glued"], places["struck"] = confidences, glued, struck
            places["ends_line"][self._line_ends] = True
        return places

    def _add_cell(self, cell: Cell, table_start: int) -> Extent:
        start = len(self._tokens)
        for row in rows_of(cell) if len(cell) > 1 else [cell]:
            for phrase in row:
                self._add_line(phrase)
        return start - table_start, len(self._tokens) - table_start

    def _add_line(self, line: Phrase) -> None:
        mirrored = self.sheet.frame.mirrored
        mixed = mirrored or (not line.text.isascii() and RIGHT_TO_LEFT.search(line.text))
        self._tokens += in_reading_order(line.tokens, mirrored) if mixed else line.tokens
        self._line_ends.append(len(self._tokens) - 1)

    def _since(self, start: int) -> tuple[str, Extent]:
        # A space inside a word would put the text out of step with the boxes.
        text = " ".join([token.text.replace(" ", "\u00a0") for token in self._tokens[start:]])
        return text, (start, len(self._tokens))

    def _fractions(self, box: Box) -> Box:
        width, height = self.sheet.frame.size
        return box[0] / width, box[1] / height, box[2] / width, box[3] / height
