"""Checks a query, runs it, and traces the rows that it read."""

import copy
import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import sqlglot
from sqlglot import exp

from answers.tables.sources import QueriedTable
from ingestion.errors import ReaderCrashed, ReadingTimedOut
from ingestion.sandbox.pool import Children
from ingestion.tables.engine import BadQuery, Frame, Result, execute, frame_of
from ingestion.tables.table import ROW_NUMBER

SECONDS = 10
LONGEST_QUERY = 4000
TOTALS = "_totals"  # After a table's name: its rows of totals.
ORIGIN = "_origin"  # A last column that is added to a query for rows: which row each one is.
_ABOUT_THE_ENGINE = re.compile(r"current_|get_?(env|variable|block)|duckdb_|pragma_|pg_|json_\w*sql", re.I)


@dataclass(frozen=True)
class Outcome:
    query: exp.Query
    result: Result
    used: dict[QueriedTable, np.ndarray]  # The rows that met its conditions.
    origin: QueriedTable | None  # The table whose rows it gives, unless it computes its own.


def quoted(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("duckdb")


def literal(text: str) -> str:
    return exp.Literal.string(text).sql("duckdb")


def parsed(sql: str) -> exp.Query:
    try:
        statements = list(filter(None, sqlglot.parse(sql, "duckdb")))
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        raise BadQuery(f"This is not valid SQL. {str(error).splitlines()[0]}") from None
    if len(statements) != 1 or not isinstance(statements[0], exp.Select | exp.SetOperation):
        raise BadQuery("Write exactly one SELECT statement.")
    return statements[0]


def checked(sql: str, sources: Sequence[QueriedTable]) -> exp.Query:
    """A model's query, if it reads these tables and nothing else."""
    if len(sql) > LONGEST_QUERY:
        raise BadQuery(f"A query may have {LONGEST_QUERY} characters.")
    query, names = parsed(sql), _by_name(sources)
    own = {cte.alias.lower() for cte in query.find_all(exp.CTE)}
    tables = list(query.find_all(exp.Table))
    read = {
        "" if table.db or not isinstance(table.this, exp.Identifier) else table.name.lower()
        for table in tables
    }
    if own & names.keys() or not read - own or not read - own <= names.keys():
        raise BadQuery(f"A query reads these tables, and nothing else: {', '.join(names) or 'none'}.")
    if query.find(exp.Into) or any(
        _ABOUT_THE_ENGINE.match(call.name) for call in query.find_all(exp.Anonymous)
    ):
        raise BadQuery("A query can only read the tables' cells.")
    for select in query.find_all(exp.Select):
        written = (
            each
            for each in select.expressions
            if not each.find(exp.Column, exp.Star, exp.AggFunc, exp.Window)
        )
        if not select.find_ancestor(exp.Exists) and any(not each.unalias().is_string for each in written):
            raise BadQuery("Each value must come from the tables. Do not select a number of your own.")
    return query


def run(query: exp.Query, sources: Sequence[QueriedTable], trusted: bool) -> Outcome:
    """A model's query runs in a child process, which ends it when it takes too much time or memory."""
    names = _by_name(sources)
    read = [table for table in query.find_all(exp.Table) if table.name.lower() in names]
    wanted = {name.name.lower() for name in query.find_all(exp.Identifier)}
    frames = {
        name: _frame(names[name], name, wanted, query) for name in {table.name.lower() for table in read}
    }
    first = next((table for table in read if table.parent_select is query and _gives_rows(query)), None)
    statement = query.select(f"{_row_number(first)} AS {ORIGIN}") if first else query
    arguments = frames, statement.sql("duckdb"), list(_tracing(query, read))
    try:
        result = execute(*arguments) if trusted else _children().run(SECONDS, execute, *arguments)
    except (ReadingTimedOut, ReaderCrashed):
        raise BadQuery("The query took too much time or memory. Write a simpler one.") from None
    used: dict[QueriedTable, np.ndarray] = {}
    for table, numbers in zip(read, result.used, strict=True):
        name = table.name.lower()
        rows = (frames[name][ROW_NUMBER] if numbers is None else numbers) - 1
        used[names[name]] = np.union1d(used.get(names[name], rows[:0]), rows)
    return Outcome(query, result, used, names[first.name.lower()] if first else None)


@functools.cache
def _children() -> Children:
    return Children(1)


def _by_name(sources: Sequence[QueriedTable]) -> dict[str, QueriedTable]:
    totals = {source.name + TOTALS: source for source in sources if source.table.is_total.any()}
    return {source.name: source for source in sources} | totals


def _frame(source: QueriedTable, name: str, wanted: set[str], query: exp.Query) -> Frame:
    rows = np.flatnonzero(source.table.is_total == name.endswith(TOTALS))
    takes_all = any(select.is_star for select in query.find_all(exp.Select)) or query.find(exp.Columns)
    return (frame_of(source.table, rows) if takes_all else {}) | frame_of(source.table, rows, wanted)


def _gives_rows(query: exp.Query) -> bool:
    aggregates = (each for each in query.find_all(exp.AggFunc) if not each.find_ancestor(exp.Window))
    groups = query.args.get("group") or query.args.get("distinct")
    return not (groups or any(each.parent_select is query for each in aggregates))


def _row_number(table: exp.Table) -> str:
    return f"{quoted(table.alias_or_name)}.{ROW_NUMBER}"


def _tracing(query: exp.Query, read: list[exp.Table]) -> Iterator[str]:
    """For each place where a table is read, a query for the rows that meet the conditions there."""
    for table in read:
        around = table.parent_select or query
        parts = {name: around.args.get(name) for name in ("from_", "joins", "where")}
        tracing = exp.Select(**copy.deepcopy(parts | {"with_": query.args.get("with_")}))
        yield tracing.select(_row_number(table)).distinct(distinct=bool(parts["joins"])).sql("duckdb")
