"""What the index and the models see of a chunk. Citations quote only the chunk's own text."""

import re
from collections.abc import Sequence

from ingestion.text.blocks import Kind
from ingestion.text.chunking import SECTION_SEPARATOR
from ingestion.text.parts import Part
from ingestion.text.pipe_tables import parse_rows

LONGEST_TITLE = 100
LONGEST_SECTION = 160
_LETTER = re.compile(r"[^\W\d_]")


def keyword_text(section: str, text: str, context: str = "") -> str:
    """The title is not here: it has postings of its own, for the whole document."""
    return "\n".join(filter(None, [_headings_above(section, text), context, text]))


def model_text(title: str, section: str, text: str, parts: Sequence[Part], context: str = "") -> str:
    """The chunk under its title and headings, with tables as plain lines.

    Cells that are only a number are left to keyword search. They would take a third of
    a table's tokens, and blur what its vector says.
    """
    title = title[:LONGEST_TITLE] if title not in section else ""
    lines = [title, _headings_above(section, text), context]
    for part in parts:
        if part.kind is not Kind.TABLE:
            lines.append(text[part.start : part.end])
            continue
        for index, row in enumerate(parse_rows(text, part.start, part.end)):
            cells = dict.fromkeys(cell.text for cell in row.cells if cell.text)
            is_header = index < part.header_rows
            lines.append(" ".join(cell for cell in cells if is_header or _LETTER.search(cell)))
    return "\n".join(filter(None, lines))


def _headings_above(section: str, text: str) -> str:
    """The nearest ones, less those that the chunk itself starts with."""
    headings = [heading for heading in section.split(SECTION_SEPARATOR) if f"{heading}\n\n" not in text]
    while len(headings) > 1 and sum(map(len, headings)) > LONGEST_SECTION:
        del headings[0]
    return "\n".join(headings)
