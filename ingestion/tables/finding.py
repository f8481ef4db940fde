"""Makes tables of a document's blocks: joins their pages, and sets apart the rows that are no data."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ingestion.tables.columns import Cells, text_column, type_of, typed_columns
from ingestion.tables.scales import scale_stated_in
from ingestion.tables.table import ROW_NUMBER, ColumnType, Table
from ingestion.tables.totals import total_rows
from ingestion.text.blocks import Block, Kind, Raw, text_offsets
from ingestion.text.dates import YEAR
from ingestion.text.numbers import DECIMAL_COMMA_LANGUAGES, currency_named, read_number

SECTION = "Section"
LONGEST_CAPTION = 300
LONGEST_UNIT = 20
_BRACKETED = re.compile(r"[(\[].*[)\]]")


class _Line(NamedTuple):
    cells: list[str]
    start: int
    end: int
    raw: dict[int, Raw] | None  # By column.
    has_sum_formula: bool


@dataclass
class _Draft:
    header: list[list[str]]
    lines: list[_Line]
    last_block: Block
    headings: str
    caption: str
    sections: dict[int, str] = field(default_factory=dict)  # By the first row under each.

    @property
    def width(self) -> int:
        return len(self.lines[0].cells)

    def types(self) -> list[ColumnType]:
        return [type_of(texts) for texts in zip(*(line.cells for line in self.lines[-200:]), strict=True)]


def tables_in(blocks: Sequence[Block], chunk_starts: Sequence[int], language: str) -> Iterator[Table]:
    """`chunk_starts` are offsets in the document's Markdown."""
    for draft in _drafts(blocks):
        names = _take_header(draft)
        _take_sections(draft)
        # A workbook's numbers are shown with a decimal point, or else come with their raw values.
        decimal_comma = language in DECIMAL_COMMA_LANGUAGES and not draft.last_block.place.sheet
        yield _table(draft, names, np.array(chunk_starts), decimal_comma)


def _drafts(blocks: Sequence[Block]) -> list[_Draft]:
    drafts: list[_Draft] = []
    headings: list[Block] = []
    between: list[Block] = []
    for block, offset in zip(blocks, text_offsets(blocks), strict=True):
        if block.kind is not Kind.TABLE:
            if block.kind is Kind.HEADING:
                headings = [*(heading for heading in headings if heading.level < block.level), block]
            between.append(block)
            continue
        lines = list(_lines(block, offset))
        header, body = [line.cells for line in lines[: block.header_rows]], lines[block.header_rows :]
        if drafts and lines and (rest := _continuation(drafts[-1], between, block, lines)):
            drafts[-1].lines += rest
            drafts[-1].last_block = block
        elif body:
            caption = "\n".join(each.text[-LONGEST_CAPTION:] for each in between[-3:])[-LONGEST_CAPTION:]
            drafts.append(_Draft(header, body, block, " › ".join(each.text for each in headings), caption))
        between = []
    return drafts


def _lines(block: Block, offset: int) -> Iterator[_Line]:
    raw: dict[int, dict[int, Raw]] = defaultdict(dict)
    for (row, column), value in block.raw.items():
        raw[row][column] = value
    row, width = 0, 0
    for line in block.text.split("\n"):
        if line.startswith("| "):
            cells = line[2:-2].split(" | ")
            width = width or len(cells)
            cells = [cell.replace("\\|", "|") for cell in cells] if "\\|" in line else cells
            cells = cells if len(cells) == width else [*cells, *[""] * width][:width]
            yield _Line(cells, offset, offset + len(line), raw.get(row), row in block.sum_rows)
            row += 1
        offset += len(line) + 1


def _continuation(draft: _Draft, between: list[Block], block: Block, lines: list[_Line]) -> list[_Line]:
    """The rows that a block adds to the table on the page before it. None if it is a table of its own."""
    before = draft.last_block
    if not (len(before.words) and len(block.words)) or len(lines[0].cells) != draft.width:
        return []
    repeats_caption = all(
        _without_aside(each.text) in f"{draft.headings} {draft.caption}" for each in between
    )
    if block.words["page"][0] != before.words["page"][-1] + 1 or not repeats_caption:
        return []
    if draft.header and [line.cells for line in lines[: len(draft.header)]] == draft.header:
        return lines[len(draft.header) :]
    # With no header of its own, its first row is like those before it. Years name columns.
    typed = [
        (kind, cell)
        for kind, cell in zip(draft.types(), lines[0].cells, strict=True)
        if kind != ColumnType.TEXT and cell
    ]
    is_data = all(type_of([cell]) == kind for kind, cell in typed)
    is_years = all(re.fullmatch(YEAR, cell) for _, cell in typed)
    return lines if not block.header_rows or (is_data and not is_years) else []


def _without_aside(text: str) -> str:
    return _BRACKETED.sub("", text).strip()


def _take_header(draft: _Draft) -> list[str]:
    """The columns' names. A row of units joins them, and a header that is repeated further down goes."""
    draft.lines = [line for line in draft.lines if line.cells not in draft.header] or draft.lines
    header = draft.header or [[""] * draft.width]
    if len(draft.lines) > 1 and _gives_units(draft.lines[0].cells, draft):
        header = [*header, [cell and f"({cell.strip('()[]')})" for cell in draft.lines.pop(0).cells]]
    names: dict[str, str] = {}
    for number, cells in enumerate(zip(*header, strict=True), 1):
        name = " ".join(dict.fromkeys(filter(None, cells))) or f"Column {number}"
        while name.lower() in (*names, ROW_NUMBER):
            name += f" ({number})"
        names[name.lower()] = name
    return list(names.values())


def _gives_units(cells: list[str], draft: _Draft) -> bool:
    if any(len(cell) > LONGEST_UNIT or (read_number(cell) and not scale_stated_in(cell)) for cell in cells):
        return False
    units = [
        cell for cell, kind in zip(cells, draft.types(), strict=True) if cell and kind == ColumnType.NUMBER
    ]
    are_plain = all(currency_named(unit) or unit == "%" or _BRACKETED.fullmatch(unit) for unit in units)
    return bool(units) and (are_plain or not cells[0] or cells[0] == units[0])


def _take_sections(draft: _Draft) -> None:
    """A row with one text and nothing else heads the rows under it, unless it may be a record with gaps."""
    lone = [line for line in draft.lines[:-1] if line.cells[0] and {*line.cells} <= {line.cells[0], ""}]
    lone = [line for line in lone if not read_number(line.cells[0])]
    if draft.width == 1 or not lone or 2 * len(lone) > len(draft.lines):
        return
    if lone[0] is not draft.lines[0] or (len(lone) == 1 and draft.last_block.place.rows):
        lone = [line for line in lone if line.cells[0].endswith(":") or line.cells[1]]
    headings, lines = {line.start for line in lone}, list[_Line]()
    for line in draft.lines:
        if line.start in headings:
            draft.sections[len(lines)] = line.cells[0].rstrip(":")
        else:
            lines.append(line)
    draft.lines = lines


def _table(draft: _Draft, names: list[str], chunk_starts: np.ndarray, decimal_comma: bool) -> Table:
    lines = draft.lines
    raw: list[dict[int, Raw]] = [{} for _ in names]
    for row, line in enumerate(lines):
        for column, value in line.raw.items() if line.raw else ():
            raw[column][row] = value
    texts = zip(*(line.cells for line in lines), strict=True)
    columns = typed_columns([Cells(*each) for each in zip(names, texts, raw, strict=True)], decimal_comma)
    by_formula = [row for row, line in enumerate(lines) if line.has_sum_formula]
    is_total = total_rows(columns[: len(names)], draft.sections, by_formula)
    if draft.sections:
        section = ""
        sections = [section := draft.sections.get(row, section) for row in range(len(lines))]
        columns.append(
            text_column(SECTION if SECTION.lower() not in map(str.lower, names) else "Heading", sections)
        )
    starts, ends = (
        np.array(offsets, "<i4") for offsets in zip(*((line.start, line.end) for line in lines), strict=True)
    )
    chunks = np.maximum(np.searchsorted(chunk_starts, starts, "right") - 1, 0).astype("<i4")
    scale = scale_stated_in(names[0], *list(draft.sections.values())[:1], draft.caption, draft.headings)
    is_sheet = bool(draft.last_block.place.rows)
    return Table(
        columns, len(names), draft.headings, draft.caption, scale, is_sheet, starts, ends, chunks, is_total
    )
