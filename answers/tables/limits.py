"""Finds the limits that a question puts on a table's numbers and dates."""

import calendar
import datetime
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from answers.tables.conditions import NEGATION, Condition, Unclear
from answers.tables.queries import quoted
from answers.tables.words import Question
from ingestion.tables.table import Column, ColumnType, Table
from ingestion.text.dates import MONTHS, Date, dates_in
from ingestion.text.numbers import numbers_in

_BEFORE = {
    ">=": r"at least|no (?:less|fewer) than|since|on or after|>=|≥",
    "<=": r"at most|no more than|up to|until|on or before|<=|≤",
    ">": r"(?:more|greater|higher|larger|bigger|later) than|over|above|after|exceeding|>",
    "<": r"(?:less|fewer|lower|smaller|earlier) than|under|below|before|prior to|<",
}
_AFTER = {
    ">=": r" +or (?:more|higher|later|above|after)\b|\+",
    "<=": r" +or (?:less|fewer|lower|earlier|below|before)\b",
}
COMPARING = {*re.findall("[a-z]+", " ".join([*_BEFORE.values(), NEGATION, "between", *MONTHS]))}


class Mention(NamedTuple):
    """A column, and the words that name it."""

    column: Column
    start: int
    end: int
    is_partial: bool = False  # Its name has further words.


class Quantity(NamedTuple):
    """A number, or a period. A year is both."""

    start: int
    end: int
    number: float | None
    unit: str = ""
    days: tuple[datetime.date, datetime.date] | None = None


def limits(question: Question, table: Table, mentions: list[Mention]) -> Iterator[Condition]:
    """Takes each number and period, with the words that compare a column to it."""
    quantities = _quantities(question, table)
    found_limits: list[Condition] = []
    exact: dict[Column, list[Condition]] = {}
    while quantities:
        low = high = quantities.pop(0)
        before, start, end = question.rest[: low.start], low.start, low.end
        operator = "="
        opening = re.search(r"(?i)\b(?:between|from) +$", before)
        joiner = question.rest[end : quantities[0].start].strip() if quantities else ""
        if joiner in ("-", "–") or (opening and joiner in ("and", "to")):
            high = quantities.pop(0)
            start, end = opening.start() if opening else start, high.end
        for symbol, pattern in _BEFORE.items():
            if operator == "=" and (
                found := re.search(rf"(?i)(?<!\w)(?:but )?(?:{pattern})(?: the)? *$", before)
            ):
                operator, start = symbol, found.start()
            elif found := re.match(f"(?i){_AFTER.get(symbol, '(?!)')}", question.rest[end:]):
                operator, end = symbol, end + found.end()
        if operator == "=" and low.days and re.search(r"(?i)\b(?:by|to) +$", before):
            raise Unclear  # "By March" may be all that came until then.
        column = _limited_column(table, low, mentions, start, end, is_exact=operator == "=" and low is high)
        question.take(start, end)
        if operator == "=" and column in exact:
            question.take_or_beside(start, end)
        (exact.setdefault(column, []) if operator == "=" else found_limits).append(
            _limit(column, operator, low, high)
        )
    yield from found_limits
    for column, alternatives in exact.items():  # No row is in both 2024 and 2025.
        sql = " OR ".join(each.sql for each in alternatives)
        yield Condition(
            column,
            f"({sql})" if alternatives[1:] else sql,
            np.concatenate([each.codes for each in alternatives]),
        )


def _quantities(question: Question, table: Table) -> list[Quantity]:
    found = list(_periods(question, table))
    for number in numbers_in(question.rest):
        if not any(other.start < number.end and number.start < other.end for other in found):
            is_year = re.fullmatch(r"1[5-9]\d\d|20\d\d", question.rest[number.start : number.end])
            days = _months(int(number.value), 1, 12) if is_year else None
            found.append(Quantity(number.start, number.end, float(number.value), number.unit, days))
    return sorted(found, key=lambda quantity: quantity.start)


def _periods(question: Question, table: Table) -> Iterator[Quantity]:
    """One that names no year is in the table's only year."""
    if not (dated := [column.values for column in table.columns if column.type == ColumnType.DATE]):
        return
    days = np.concatenate(dated)
    years = np.unique(days[~np.isnan(days)].astype("M8[D]").astype("M8[Y]").astype(int)) + 1970
    dates = dates_in(question.rest)
    for alone in question.find(rf"(?:(?<=in )|(?<=of )|(?!(?-i:may)))(?:{'|'.join(MONTHS)})"):
        if not any(date.start <= alone.start() < date.end for date in dates):
            dates.append(Date(*alone.span(), None, frozenset([(MONTHS[alone[0].lower()], None)])))
    for start, end, named_year, readings in dates:
        (month, day), *others = readings
        year = named_year or (int(years[0]) if len(years) == 1 else 0)
        if not year or others or (day or 0) > calendar.monthrange(year, month)[1]:
            raise Unclear
        period = (datetime.date(year, month, day),) * 2 if day else _months(year, month, month)
        yield Quantity(start, end, None, "", period)
    for quarter in question.find(r"Q([1-4]),? (?:of )?([12]\d{3})"):
        last = 3 * int(quarter[1])
        yield Quantity(*quarter.span(), None, "", _months(int(quarter[2]), last - 2, last))


def _months(year: int, first: int, last: int) -> tuple[datetime.date, datetime.date]:
    return datetime.date(year, first, 1), datetime.date(year, last, calendar.monthrange(year, last)[1])


def _limited_column(
    table: Table, quantity: Quantity, mentions: list[Mention], start: int, end: int, is_exact: bool
) -> Column:
    """The column that is named beside a quantity, or else the only one that could be meant."""
    numeric = [c for c in table.columns if c.type == ColumnType.NUMBER and quantity.number is not None]
    timed = [c for c in table.columns if c.type == ColumnType.DATE or (c in numeric and c.holds_years)]
    timed = timed if quantity.days else []
    named = [mention for mention in mentions if mention.column in (timed or numeric)]
    gaps = [m.start - end if m.start >= start else start - m.end + 1 for m in named]
    # A bare number belongs only to the name right beside it: "order 1042", "a price of 20".
    reach = math.inf if timed or not is_exact else len(" ") + 1 if quantity.days else len(" of ") + 1
    if gaps and min(gaps) <= reach:
        fitting = [named[gaps.index(min(gaps))].column]
    elif quantity.unit:
        fitting = [column for column in numeric if column.unit == quantity.unit]
    else:
        keys = (column for column in table.columns[:1] if is_exact and column in numeric)
        fitting = timed or [column for column in keys if quantity.number in column.values]
    if len(fitting) != 1:
        raise Unclear
    [column] = fitting
    other_unit = quantity.unit and column.unit not in ("", quantity.unit)
    if column not in timed and (other_unit or column.unit_column or column.holds_years or table.scale):
        raise Unclear
    return column


def _limit(column: Column, operator: str, low: Quantity, high: Quantity) -> Condition:
    if column.type == ColumnType.DATE and low.days and high.days:
        first, last = (f"DATE '{day}'" for day in (low.days[0], high.days[1]))
        least, most = np.array([low.days[0], high.days[1]], "M8[D]").astype(float)
    elif column.type == ColumnType.NUMBER and low.number is not None and high.number is not None:
        least, most = low.number, high.number
        first, last = f"{least:.15g}", f"{most:.15g}"
    else:
        raise Unclear
    if least > most:
        raise Unclear
    values = column.values
    sql, met = {
        "=": (
            f"= {first}" if first == last else f"BETWEEN {first} AND {last}",
            (least <= values) & (values <= most),
        ),
        ">=": (f">= {first}", values >= least),
        "<=": (f"<= {last}", values <= most),
        ">": (f"> {last}", values > most),
        "<": (f"< {first}", values < least),
    }[operator]
    return Condition(column, f"{quoted(column.name)} {sql}", np.flatnonzero(met))
