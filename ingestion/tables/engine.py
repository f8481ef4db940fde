"""Runs SQL with DuckDB over tables in memory. It can reach no file, network, extension or setting."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ingestion.tables.table import AS_WRITTEN, ROW_NUMBER, ColumnType, Table

MOST_ROWS = 1000  # That a result keeps.
MOST_CHARACTERS = 2_000_000  # Of those rows.
_SETTINGS: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "default_collation": "nocase",
    "memory_limit": "512MB",
    "max_temp_directory_size": "0B",
    "threads": 1,
    "lock_configuration": True,
}

Frame = dict[str, np.ndarray]  # A table's columns, by their names in SQL.


class BadQuery(Exception):
    """Its message says what to change, and is meant for whoever wrote the query."""


class Result(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]
    row_count: int
    used: list[np.ndarray | None]  # What each of the tracing queries gave. None where one could not run.


def frame_of(table: Table, rows: np.ndarray, wanted: Collection[str] | None = None) -> Frame:
    """These rows, with the columns whose names are wanted, in lower case, or with all. Empty cells are NULL."""
    frame: Frame = {}
    for column in table.columns:
        name = column.name
        if column.type != ColumnType.TEXT:
            if wanted is None or name.lower() in wanted:
                numbers = column.numbers[rows]
                frame[name] = (
                    numbers if column.type == ColumnType.NUMBER else (numbers * 86400).astype("M8[s]")
                )
            name += AS_WRITTEN
        if name.lower() in wanted if wanted is not None else name == column.name:
            frame[name] = np.array([text or None for text in column.texts], object)[column.codes[rows]]
    return frame | {ROW_NUMBER: rows + 1}


def execute(frames: Mapping[str, Frame], query: str, tracing: Sequence[str]) -> Result:
    """`tracing` are queries for the numbers of the rows that `query` reads."""
    import duckdb

    def traced(statement: str) -> np.ndarray | None:
        try:
            return np.ma.compressed(next(iter(database.execute(statement).fetchnumpy().values())))
        except duckdb.Error:  # It depends on a query around it.
            return None

    with duckdb.connect(config=_SETTINGS) as database:
        for name, frame in frames.items():
            database.register(name, frame)
        try:
            [(row_count,)] = database.execute(f"CREATE TABLE result AS {query}").fetchall()
            rows = database.execute(f"FROM result LIMIT {MOST_ROWS}").fetchall()
        except duckdb.Error as error:
            raise BadQuery(str(error).partition("\n\nLINE")[0][:500]) from None
        if sum(len(str(row)) for row in rows) > MOST_CHARACTERS:
            raise BadQuery("The result is too large. Select fewer rows or columns.")
        columns = [description[0] for description in database.description]
        return Result(columns, rows, row_count, list(map(traced, tracing)))
