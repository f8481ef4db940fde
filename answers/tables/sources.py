"""The stored tables behind a search's passages, and their rows as citations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

import numpy as np
from django.db.models import Q

from answers.result_tables import ResultRow
from foundation.errors import NotFound
from ingestion.models import StoredTable
from ingestion.tables.scales import scale_of_cell
from ingestion.tables.table import Column, Table
from ingestion.text.blocks import table_block
from ingestion.text.pipe_tables import parse_rows
from ingestion.viewer.locations import viewer_url
from ingestion.viewer.marks import MOST_MARKS
from retrieval.lookup import passages_of
from retrieval.passages import Passage
from retrieval.text.excerpts import CellLabels, Excerpt

MOST_TABLES = 12
MOST_CITED = 4  # Stretches of one table. The rows of a result each link to their own place.
MOST_NEAR_ROWS = 20


@dataclass(frozen=True, eq=False)
class QueriedTable:
    name: str  # In SQL.
    table: Table
    passage: Passage  # The best one that has some of its rows, or else of its document.

    @property
    def title(self) -> str:
        caption = self.table.caption.rpartition("\n")[2]
        own = caption if len(caption) < 80 else self.table.headings.rpartition(" › ")[2][:80]
        return f"“{own.rstrip(':')}” in {self.passage.document}" if own else self.passage.document

    @property
    def subject(self) -> str:
        """What says what the rows are. A sentence above a table may be about anything."""
        names = (line for line in self.table.caption.split("\n") if not line.endswith("."))
        return "\n".join([self.passage.document, self.passage.title, self.table.headings, *names])

    def shown_row(self, row: int) -> ResultRow:
        return ResultRow(cells=self.table.cells(row), url=self.url_of(np.array([row])))

    def url_of(self, rows: np.ndarray) -> str:
        """Opens the source with these rows highlighted, or as many of them as an address can hold."""
        spans = [(self.table.starts[run[0]], self.table.ends[run[-1]]) for run in _runs(rows, MOST_MARKS)]
        also = ",".join(f"{start}-{end}" for start, end in spans[1:])
        return viewer_url(self.passage.chunk_set_id, *spans[0]) + (also and f"&also={also}") if spans else ""

    def as_passage(self, rows: np.ndarray) -> Passage:
        """The first of these rows under their header, to offer in place of an answer."""
        table, rows = self.table, rows[:MOST_NEAR_ROWS]
        text = table_block([[c.name for c in table.columns[: table.width]], *map(table.cells, rows)]).text
        first = self.cited_rows(rows[:1])[0]
        part = first.passage.parts[-1]._replace(
            start=0, end=len(first.text), offset=first.offset, repeated=False
        )
        return replace(first.passage, text=text, parts=(part,))

    def cited_rows(self, rows: np.ndarray) -> list[Excerpt]:
        """Rows that follow each other are one quote, as far as their chunk goes."""
        spans = [(run[0], self.table.ends[run[-1]]) for run in _runs(rows, MOST_CITED)]
        return list(self._excerpts(spans))

    def cited_cell(self, row: int, column: Column) -> Excerpt:
        table = self.table
        [whole] = self._excerpts([(row, table.ends[row])])
        parsed, index = parse_rows(whole.passage.text, whole.start, whole.end), table.columns.index(column)
        if not parsed or index >= len(parsed[0].cells) or not column.text(row):  # Chunking cut the long row.
            return whole
        cell, label = parsed[0].cells[index], "" if column is table.label else table.label.text(row)
        labels = CellLabels(label, column.name, scale_of_cell(cell.text, label, column.name, table.scale))
        return Excerpt(whole.passage, cell.start, cell.end, whole.offset + cell.start - whole.start, labels)

    def _excerpts(self, spans: list[tuple[int, int]]) -> Iterator[Excerpt]:
        """Each span is a first row, and the offset at which to stop."""
        chunks = self.table.chunks
        found = passages_of(self.passage.chunk_set_id, {int(chunks[row]) for row, _ in spans})
        passages = {passage.position: passage for passage in found}
        for row, end in spans:
            if not (passage := passages.get(int(chunks[row]))):
                raise NotFound("A document changed while it was being read. Ask again.")
            start = int(self.table.starts[row])
            part = max((part for part in passage.parts if part.offset <= start), key=lambda part: part.offset)
            shift = part.start - part.offset
            yield Excerpt(passage, start + shift, min(int(end) + shift, part.end), start)


def _runs(rows: np.ndarray, most: int) -> list[np.ndarray]:
    return np.split(rows, np.flatnonzero(np.diff(rows) != 1)[:most] + 1)[:most] if len(rows) else []


def sources_in(passages: Sequence[Passage], only_alike: bool = False) -> list[QueriedTable]:
    """The tables in the passages, best first, and their workbooks' others: all, or those with the same columns."""
    found = _tables_in(passages)
    sources = [(Table.unpacked(stored.data), passage) for stored, passage in found.items()]
    workbooks = {p.chunk_set_id: (t, p) for t, p in reversed(sources) if t.is_sheet}
    for chunk_set, (table, passage) in reversed(workbooks.items()):
        known = [stored.start for stored in found if stored.chunk_set_id == chunk_set]
        others = StoredTable.objects.filter(chunk_set=chunk_set).exclude(start__in=known).order_by("start")
        if only_alike:
            others = others.filter(column_names=[column.name for column in table.columns])
        sources += [(Table.unpacked(other.data), passage) for other in others[: MOST_TABLES - len(sources)]]
    return [QueriedTable(f"t{number}", *source) for number, source in enumerate(sources, 1)]


def _tables_in(passages: Sequence[Passage]) -> dict[StoredTable, Passage]:
    spans = [(passage, *passage.span) for passage in passages if passage.has_table]
    within = [
        Q(chunk_set=passage.chunk_set_id, start__lt=end, end__gt=start) for passage, start, end in spans
    ]
    tables = list(StoredTable.objects.filter(reduce(or_, within)).order_by("start")) if within else []
    found: dict[StoredTable, Passage] = {}
    for passage, start, end in spans:
        for table in tables:
            is_in_it = table.chunk_set_id == passage.chunk_set_id and table.start < end and table.end > start
            if is_in_it and len(found) < MOST_TABLES:
                found.setdefault(table, passage)
    return found
