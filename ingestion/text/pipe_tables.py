"""Reads the rows back from a pipe table that `table_block` wrote."""

import re
from typing import NamedTuple

_CELL = re.compile(r"\| ((?:[^|\\\n]|\\\|?)*?) (?=\|)")


class Cell(NamedTuple):
    text: str
    start: int  # Offsets in the text that was parsed.
    end: int


class Row(NamedTuple):
    cells: list[Cell]
    start: int
    end: int


def parse_rows(text: str, start: int = 0, end: int | None = None) -> list[Row]:
    """The rows in `text[start:end]`, less the ruler under the first one."""
    rows = []
    for line in text[start:end].split("\n"):
        stop = start + len(line)
        if line.startswith("| "):
            found = _CELL.finditer(text, start, stop)
            rows.append(Row([Cell(m[1].replace("\\|", "|"), *m.span(1)) for m in found], start, stop))
        start = stop + 1
    return rows


def column_names(header: list[Row]) -> list[str]:
    """Each column's header cells from the top down, such as "Year ended June 30 2024"."""
    columns = zip(*(row.cells for row in header), strict=True)
    return [" ".join(dict.fromkeys(cell.text for cell in column if cell.text)) for column in columns]
