"""What a line takes for granted: the names above it, and the words that introduce its list or its table."""

import functools
import re
from pathlib import PurePath
from typing import NamedTuple

from ingestion.text.blocks import Kind
from ingestion.text.pipe_tables import column_names, parse_rows
from retrieval.text.excerpts import Excerpt
from retrieval.text.lines import MARKER, Line, headings_of, in_force, lines_of


class Context(NamedTuple):
    labels: list[str]  # All of it, from the file's name down.
    binding: list[str]  # Those that may limit the line, or turn it into its opposite.
    group: str = ""  # Of a row: the nearest above it that has a name and no values.


@functools.lru_cache(maxsize=4000)
def context_of(line: Line) -> Context:
    passage = line.passage
    name = re.sub(r"[_\s]+", " ", PurePath(passage.document).stem)
    headings, intro = headings_of(passage), [line.intro.meaning] if line.intro else []
    labels = [name] * any(map(str.isalpha, name)) + headings + intro
    if line.kind is Kind.PARAGRAPH:
        return Context(labels, headings[-1:])
    part = next(part for part in passage.parts if part.start <= line.excerpt.start < part.end)
    above = [other for other in lines_of(passage) if part.start <= other.excerpt.start < line.excerpt.start]
    if line.kind is not Kind.TABLE:
        # An inner list goes on from the item that introduces it, and an item's later sentences from its first.
        parent = [other for other in above if other.leads_on and not line.leads_on]
        first = [x for x in above if MARKER.match(x.excerpt.text) and not MARKER.match(line.excerpt.text)]
        own = list(dict.fromkeys(other.meaning for other in parent[-1:] + first[-1:]))
        return Context(labels + own, headings[-1:] + intro + own)
    headers = [each for each in passage.parts if each.header_rows and each.start <= part.start]
    header = [row for h in headers[-1:] for row in parse_rows(passage.text, h.start, h.end)[: h.header_rows]]
    corner = map(in_force, column_names(header)[:1])  # It often gives the unit or the day of the whole table.
    group = next((in_force(other.meaning.strip("|: ")) for other in reversed(above) if not other.cells), "")
    binding = headings[-1:] + intro * bool(line.intro and line.intro.leads_on)
    return Context([*labels, *filter(None, [*corner, group])], binding, group)


def names_of(line: Line, excerpt: Excerpt) -> list[str]:
    """What tells a cell from its neighbours, its row's name first. A sentence has only its own words."""
    cell = excerpt.cell
    return [cell.row_label, cell.column, context_of(line).group] if cell else [line.meaning]
