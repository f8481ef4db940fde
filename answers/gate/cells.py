"""A passage's table cells, each with the labels that give it its meaning."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ingestion.text.blocks import Kind
from ingestion.text.parts import Part
from ingestion.text.pipe_tables import Row, column_names, parse_rows
from retrieval.passages import Passage

_CURRENCY = (
    r"(?:[A-Z]{0,2}[$€£¥₹]|\b(?-i:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD)\b|\b(?:dollars|euros|pounds|Rs\.?))"
)
_SCALE = r"(?:thousand|million|billion|trillion|lakh|lac|crore)s?\b"
_UNIT = re.compile(
    rf"(?:{_CURRENCY}\s*)?\bin\s+(?:{_CURRENCY}\s*)?{_SCALE}(?:\s+of\s+(?:U\.?S\.?\s+)?{_CURRENCY})?"
    rf"|{_CURRENCY}\s*(?:{_SCALE}|['’]?000s?\b|(?:m|mn|bn|k)\b)"
    rf"|(?<=\(){_SCALE}(?:\s+of\s+{_CURRENCY})?|\bin\s+percent\b",
    re.IGNORECASE,
)
# A table "in millions" still gives its rates and its amounts per item as they are.
_UNSCALED = re.compile(r"%|\bper\b|\bpercent|\b(?:rates?|ratios?)\W*$|^days\b|\bdays\)", re.IGNORECASE)
_AMOUNT = re.compile(r"[^\w]*\d[\d\s.,'’]*[^\w]*")
_CAPTION_CHARACTERS = 300


class TableCell(NamedTuple):
    text: str
    start: int  # Offsets in the passage's text.
    end: int
    row_label: str  # Empty for the cell that is the label.
    column: str
    unit: str  # Such as "in millions", where the table says so and the cell is a bare amount.

    @property
    def with_labels(self) -> str:
        """Such as "Revenue, 2024: 1,577 in millions"."""
        labels = ", ".join(filter(None, [self.row_label, self.column]))
        return f"{labels}{labels and ': '}{self.text} {self.unit}".strip()


class Table(NamedTuple):
    """As much of a table as one passage holds."""

    columns: list[str]  # Empty strings where it has no header.
    rows: list[list[TableCell]]  # Without the header. Empty cells are kept, so that columns line up.
    caption: str


def cells_of(passage: Passage) -> list[TableCell]:
    """The cells that hold something, in reading order, less the header rows."""
    return [cell for table in tables_of(passage) for row in table.rows for cell in row if cell.text]


def tables_of(passage: Passage) -> list[Table]:
    return [_table(passage, parts) for parts in _parts_by_table(passage)]


def is_amount(text: str) -> bool:
    """Whether a cell holds a number with nothing but signs around it."""
    return bool(_AMOUNT.fullmatch(text))


def _parts_by_table(passage: Passage) -> Iterator[list[Part]]:
    """A repeated header is a part of its own, and the rows after it belong to it."""
    group: list[Part] = []
    for part in passage.parts:
        if group and (part.kind != Kind.TABLE or part.header_rows or not group[-1].repeated):
            yield group
            group = []
        if part.kind == Kind.TABLE:
            group.append(part)
    if group:
        yield group


def _table(passage: Passage, parts: list[Part]) -> Table:
    rows = [row for part in parts for row in parse_rows(passage.text, part.start, part.end)]
    width = max((len(row.cells) for row in rows), default=0)
    rows = [row for row in rows if len(row.cells) == width]  # A row too long for one chunk arrives in pieces.
    header, body = rows[: parts[0].header_rows], rows[parts[0].header_rows :]
    columns = column_names(header) or [""] * width
    caption = _caption(passage, parts[0])
    unit = unit_stated_in(
        *columns[:1], *(row.cells[0].text for row in body[:1] if row.cells), caption, passage.section
    )
    return Table(columns, [_labelled(row, columns, unit) for row in body], caption)


def _caption(passage: Passage, first: Part) -> str:
    """The text between the table and whatever table came before it."""
    after = max((p.end for p in passage.parts if p.kind == Kind.TABLE and p.end <= first.start), default=0)
    return passage.text[after : first.start].strip()[-_CAPTION_CHARACTERS:]


def _labelled(row: Row, columns: list[str], table_unit: str) -> list[TableCell]:
    filled = [cell for cell in row.cells if cell.text]
    # A running number before the name is no label.
    label = next((cell for cell in filled[:2] if not is_amount(cell.text)), None)
    if label is None or not any(map(str.isalpha, label.text)):
        label = filled[0] if filled else None
    cells = []
    for cell, column in zip(row.cells, columns, strict=True):
        row_label = label.text if label and cell is not label else ""
        unit = _unit_of(cell.text, row_label, column, table_unit) if cell is not label else ""
        cells.append(TableCell(*cell, row_label, column, unit))
    return cells


def _unit_of(text: str, row_label: str, column: str, table_unit: str) -> str:
    if not is_amount(text) or "%" in text:
        return ""
    if own := unit_stated_in(row_label):
        return own
    if _UNSCALED.search(row_label) or _UNSCALED.search(re.sub(r"(?i)except.*", "", column)):
        return ""
    return unit_stated_in(column) or table_unit


def unit_stated_in(*texts: str) -> str:
    return next((found[0] for text in texts if (found := _UNIT.search(text))), "")
