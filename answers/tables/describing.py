"""Tells a model which tables it may query."""

from collections.abc import Iterator, Sequence

import numpy as np

from answers.tables.queries import TOTALS, literal, quoted
from answers.tables.sources import QueriedTable, sources_in
from ingestion.tables.table import AS_WRITTEN, ROW_NUMBER, Column, ColumnType
from retrieval.passages import Passage

FIRST_ROWS, FEW_VALUES, LONGEST_CELL, MOST_COLUMNS = 3, 12, 60, 60
ROOM = 8000  # Characters. No further table is described once they are used.
_TYPES = {ColumnType.TEXT: "TEXT", ColumnType.NUMBER: "DOUBLE", ColumnType.DATE: "TIMESTAMP"}
_RULES = (
    f"The SQL is DuckDB's. {ROW_NUMBER} is a row's place in its table, from 1. Empty cells are NULL. Comparing "
    f'text with = ignores case. A DOUBLE or TIMESTAMP column "X" has a twin "X{AS_WRITTEN}" with its cells as '
    "written. Select only cells, numbers computed from them, or true and false."
)


def describe(passages: Sequence[Passage]) -> str:
    """It holds the documents' text, and so goes into a prompt as a passage does. Empty without tables."""
    text = ""
    for source in sources_in(passages):
        if len(text) < ROOM:
            text += "\n".join(_lines(source)) + "\n\n"
    return text and text + _RULES


def _lines(source: QueriedTable) -> Iterator[str]:
    table, totals = source.table, np.flatnonzero(source.table.is_total)
    scale = table.scale and f", figures {table.scale}"
    yield f"Table {source.name}: {source.title}{scale}. Rows: {len(table.data_rows)}. Columns:"
    yield from (f"- {_column(column, table.data_rows)}" for column in table.columns[:MOST_COLUMNS])
    yield "First rows:"
    for row in table.data_rows[:FIRST_ROWS]:
        yield " | ".join(cell[:LONGEST_CELL] for cell in table.cells(row)[:MOST_COLUMNS])
    if len(totals):
        labels = _listed([table.label.text(row) for row in totals[:FEW_VALUES]])
        yield f"Its rows of totals ({labels}) are not in {source.name}, but in {source.name}{TOTALS}."


def _column(column: Column, rows: np.ndarray) -> str:
    remarks = [
        column.unit and f"in {column.unit}",
        column.unit_column and f"unit in {quoted(column.unit_column)}",
    ]
    if column.type == ColumnType.TEXT:
        codes, counts = np.unique(column.codes[rows], return_counts=True)
        common = [column.texts[code] for code in codes[np.argsort(-counts, kind="stable")][:FEW_VALUES]]
        if len(codes) <= FEW_VALUES:
            remarks.append(f"values: {_listed(common)}")
        elif counts.max() > 1:
            remarks.append(f"{len(codes)} values, such as {_listed(common[: FEW_VALUES // 2])}")
    elif column.unread:
        remarks.append(f"NULL where it says {_listed([column.texts[code] for code in column.unread[:5]])}")
    return ", ".join(filter(None, [f"{quoted(column.name)} {_TYPES[column.type]}", *remarks]))


def _listed(texts: list[str]) -> str:
    return ", ".join(literal(text[:LONGEST_CELL]) for text in texts if text)
