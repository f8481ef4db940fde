"""Makes a claim of a query's result: what was computed, over which rows, and what was left out."""

import calendar
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal
from typing import Any

import numpy as np
from sqlglot import exp

from answers.claims import Passed
from answers.result_tables import ResultRow, ResultTable
from answers.tables.queries import TOTALS, Outcome
from answers.tables.sources import MOST_CITED, QueriedTable
from answers.tables.wording import counted, formatted, in_words, listed
from ingestion.tables.engine import BadQuery
from ingestion.tables.scales import scale_of_cell
from ingestion.tables.table import ROW_NUMBER, Column, ColumnType
from retrieval.passages import Passage
from retrieval.text.excerpts import Excerpt

MOST_USED_ROWS = 50  # Shown under a figure that was computed from them.
LONGEST_LEAD, LONGEST_LIST = 200, 300  # Characters.
_KEEP_THE_UNIT = (exp.Sum, exp.Avg, exp.Median, exp.Min, exp.Max, exp.Round)
_NO_ONES_WORDS = " ".join([*calendar.month_name, *calendar.day_name, "yes no true false"])


@dataclass
class TableAnswer:
    claims: list[Passed] = field(default_factory=list)  # With none, the answer is NOT FOUND.
    notices: list[str] = field(default_factory=list)
    nearest: list[Passage] = field(default_factory=list)  # With no claim: the rows that match.


def answer_of(outcome: Outcome, with_title: bool = False) -> TableAnswer:
    result, origin = outcome.result, outcome.origin
    width = len(result.columns) - bool(origin)
    width -= outcome.query.is_star and result.columns[width - 1] == ROW_NUMBER
    if all(value is None for row in result.rows for value in row[:width]):
        return TableAnswer(
            nearest=[source.as_passage(rows) for source, rows in outcome.used.items() if len(rows)]
        )
    if not outcome.query.is_star and width != len(outcome.query.selects):
        raise BadQuery("Name each column that you select.")
    cells = [[_cell(outcome, row, index) for index in range(width)] for row in result.rows]
    _require_own_words(outcome, cells)
    words, values = in_words(outcome.query), _values(cells, result.row_count)
    lead = words[:1].upper() + words[1:] if len(words) <= LONGEST_LEAD else "The result"
    selected = outcome.query.selects
    is_look_up = origin and all(isinstance(each.unalias(), exp.Column | exp.Star) for each in selected)
    scope = (
        [] if is_look_up and not with_title and not outcome.query.find(exp.Order) else list(_scope(outcome))
    )
    calculation = "; ".join([words] * (len(words) > LONGEST_LEAD) + scope)
    table = _table(outcome, cells)
    claim = Passed(f"{lead}: {values}", values, tuple(_excerpts(outcome)), calculation, table=table)
    cut = f"The result has {result.row_count:,} rows, and only the first {len(cells):,} are given."
    return TableAnswer([claim], [cut] * (len(cells) < result.row_count))


def _column(outcome: Outcome, index: int) -> tuple[QueriedTable, Column] | None:
    """The table's column that a column of the result gives, or sums up in the same unit."""
    name = outcome.result.columns[index]
    if not outcome.query.is_star:
        node = outcome.query.selects[index].unalias()
        while isinstance(node, _KEEP_THE_UNIT):
            node = node.this
        name = node.name if isinstance(node, exp.Column) else ""
    return next(((s, column) for s in outcome.used if (column := s.table.column(name))), None)


def _is_plain(outcome: Outcome, index: int) -> bool:
    return outcome.query.is_star or isinstance(outcome.query.selects[index].unalias(), exp.Column)


def _cell(outcome: Outcome, row: tuple[Any, ...], index: int) -> str:
    """As the document shows it, if it is a cell of the document."""
    if not (found := _column(outcome, index)):
        return formatted(row[index])
    source, column = found
    if source is outcome.origin and row[-1] and _is_plain(outcome, index):
        text, label = column.text(row[-1] - 1), source.table.label.text(row[-1] - 1)
    else:
        text, label = formatted(row[index], column.unit, column.holds_years), ""
    is_amount = column.type == ColumnType.NUMBER and not column.holds_years
    scale = scale_of_cell(text, label, column.name, source.table.scale) if is_amount else ""
    return f"{text} ({scale})" if scale and scale not in column.name else text


def _require_own_words(outcome: Outcome, cells: list[list[str]]) -> None:
    """No gate reads a result, so a model must not be able to write in it."""
    written = (each for select in outcome.query.find_all(exp.Select) for each in select.expressions)
    if not any(each.find(exp.Literal) for each in written) and not outcome.query.find(exp.Values, exp.Unnest):
        return
    columns = [column for source in outcome.used for column in source.table.columns]
    known = "\n".join([_NO_ONES_WORDS, *(text for c in columns for text in (c.name, *c.texts))]).casefold()
    texts = {
        cell
        for row, shown in zip(outcome.result.rows, cells, strict=True)
        for value, cell in zip(row, shown, strict=False)
        if not isinstance(value, int | float | Decimal | timedelta)
    }
    parts = {part.strip() for text in texts for part in re.split(r"[,;|/()]| - ", text.casefold())}
    if any(part not in known and any(map(str.isalpha, part)) for part in parts):
        raise BadQuery("Select cells of the tables, numbers, or true and false, and no words of your own.")


def _values(cells: list[list[str]], row_count: int) -> str:
    """As many as a sentence has room for. The table under it has the others."""
    rows = [
        f"{row[0]} ({', '.join(filter(None, row[1:]))})" if any(row[1:]) else row[0] or "empty"
        for row in cells
    ]
    shown = max(int(np.searchsorted(np.cumsum([len(row) + 2 for row in rows]), LONGEST_LIST)), 1)
    more = f"; and {row_count - shown:,} more" if row_count > shown else ""
    return "; ".join(rows[:shown]) + more


def _scope(outcome: Outcome) -> Iterator[str]:
    names = {name.name.lower() for name in outcome.query.find_all(exp.Identifier)}
    for source, rows in outcome.used.items():
        table, total = source.table, len(source.table.data_rows)
        share = (
            counted(total, "row") if len(rows) >= total else f"{len(rows):,} of the {counted(total, 'row')}"
        )
        yield f"from {counted(len(rows), 'row') if table.is_total[rows].any() else share} of {source.title}"
        if len(totals := np.flatnonzero(table.is_total)) and source.name + TOTALS not in names:
            labels = listed(
                [f"“{label}”" for label in dict.fromkeys(map(table.label.text, totals.tolist())) if label]
            )
            yield f"left out: {counted(len(totals), 'row')} of totals" + (labels and f" ({labels})")
        tested = {
            each.name.lower()
            for where in outcome.query.find_all(exp.Where)
            for each in where.find_all(exp.Column)
        }
        for column in (column for column in table.columns if column.name.lower() in names):
            codes = column.codes[table.data_rows if column.name.lower() in tested else rows]
            if len(unread := codes[np.isin(codes, column.unread)]):
                texts = listed([f"“{column.texts[code][:30]}”" for code in np.unique(unread)])
                yield f"left out: {counted(len(unread), 'row')} where “{column.name}” is no {column.type} ({texts})"


def _excerpts(outcome: Outcome) -> Iterator[Excerpt]:
    """Of every table that was read, since a claim is shown only to those who may read all that it cites."""
    rows, found = outcome.result.rows, _column(outcome, 0)
    for source, used in outcome.used.items():
        own = [row[-1] - 1 for row in rows if row[-1]] if source is outcome.origin else []
        if own and found and found[0] is source and len(own) <= MOST_CITED and len(rows[0]) == 2:
            yield from (source.cited_cell(row, found[1]) for row in own)
        else:
            yield from source.cited_rows(
                np.unique(own) if own else used if len(used) else source.table.data_rows
            )


def _table(outcome: Outcome, cells: list[list[str]]) -> ResultTable:
    """The source's rows that a result gives or was computed from, or else the result's own."""
    result, query, width = outcome.result, outcome.query, len(cells[0])
    (source, used), *others = outcome.used.items()
    is_cells = outcome.origin and not others and all(_is_plain(outcome, index) for index in range(width))
    names, count = [column.name for column in source.table.columns[: source.table.width]], result.row_count
    if is_cells and all(row[-1] for row in result.rows):
        used = np.array([row[-1] - 1 for row in result.rows])
        rows = list(map(source.shown_row, used.tolist()))
    elif len(cells) == 1 and len(used) and not query.args.get("group"):
        rows, count = list(map(source.shown_row, used[:MOST_USED_ROWS].tolist())), len(used)
    else:
        names = result.columns[:width] if query.is_star else [_heading(each) for each in query.selects]
        rows = [ResultRow(cells=texts) for texts in cells]
        for row, values in zip(rows, result.rows, strict=True):
            if query.args.get("group") and width == 2 and len(rows) > 1 and _is_figure(values[1]):
                row.amount = float(values[1])
    sql, url = query.sql("duckdb"), source.url_of(np.sort(used))
    return ResultTable(
        columns=names, rows=rows, row_count=count, computed=not rows[0].url, query=sql, url=url
    )


def _is_figure(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and math.isfinite(value)


def _heading(selected: Any) -> str:
    words = re.sub("[“”]", "", in_words(selected)).removeprefix("the ")
    return words[:1].upper() + words[1:]
