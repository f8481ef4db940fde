"""Tells whether a column holds numbers, dates or text, and reads its values."""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ingestion.tables.table import UNITS, Column, ColumnType
from ingestion.text import dates
from ingestion.text.blocks import Raw
from ingestion.text.numbers import currency_named, has_decimal_commas, read_number

SAMPLED_CELLS = 200
_EPOCH = datetime.date(1970, 1, 1)
_BLANK = re.compile(r"[-–—−\s$€£%]*")
_CODE = re.compile(r"0\d+|\+?\d{16,}")  # As a number it would lose its first or its last digits.


class Cells(NamedTuple):
    name: str
    texts: Sequence[str]
    raw: Mapping[int, Raw]  # By row.


def typed_columns(columns: Sequence[Cells], decimal_comma: bool) -> list[Column]:
    """The columns, and then one for the units of each that mixes them. `decimal_comma` settles 1,577."""
    sample = [text for column in columns for text in _sample(column.texts)]
    in_table = has_decimal_commas(sample)
    decimal_comma = decimal_comma if in_table is None else in_table
    orders = dates.orders_shown(sample)
    read = [_typed(cells, decimal_comma, orders) for cells in columns]
    typed = [column for column, _ in read]
    currencies = [column.name for column in typed if _names_currencies(column)]
    for column, units in read:
        if len(found := set(units) - {""}) > 1:
            column.unit_column = column.name + UNITS
            typed.append(text_column(column.unit_column, [units[code] for code in column.codes]))
        elif found:
            column.unit = found.pop()
        elif currencies and column.type == ColumnType.NUMBER:
            column.unit_column = currencies[0]
    return typed


def text_column(name: str, texts: Sequence[str]) -> Column:
    distinct, codes = _encoded(texts)
    return Column(name, ColumnType.TEXT, distinct, codes, np.empty(0))


def type_of(texts: Sequence[str]) -> ColumnType:
    """What most of the cells are."""
    sample = _sample(texts)
    dated = [text for text in sample if dates.readings(text, months=True)]
    # Now and then an amount of eight digits looks like 20240131.
    if 2 * len(dated) > len(sample) and (len(dated) == len(sample) or not "".join(dated).isdigit()):
        return ColumnType.DATE
    numbers = [number for text in sample if (number := read_number(text))]
    words = {number.unit for number in numbers if number.unit.isalpha() and number.unit.islower()}
    is_named = len(words) > 3 or any(map(_CODE.fullmatch, sample))  # As "3 Musketeers" is.
    return (
        ColumnType.NUMBER if numbers and 2 * len(numbers) >= len(sample) and not is_named else ColumnType.TEXT
    )


def _typed(cells: Cells, decimal_comma: bool, orders: set[str]) -> tuple[Column, list[str]]:
    """With the unit of each of its texts."""
    has_dates = 2 * sum(isinstance(raw, datetime.date) for raw in cells.raw.values()) > len(cells.texts)
    kind = ColumnType.DATE if has_dates else type_of(cells.texts)
    if kind == ColumnType.TEXT:
        return text_column(cells.name, cells.texts), []
    pairs, codes = _encoded([(text, cells.raw.get(row)) for row, text in enumerate(cells.texts)])
    texts = [text for text, _ in pairs]
    if kind == ColumnType.NUMBER:
        own = has_decimal_commas(texts)
        values, units = zip(*_numbers(pairs, decimal_comma if own is None else own), strict=True)
    elif days := _days(pairs, orders):
        values, units = tuple(days), ()
    else:
        column = text_column(cells.name, cells.texts)
        column.unclear_dates = True
        return column, []
    unread = [
        code for code, value in enumerate(values) if value is None and not _BLANK.fullmatch(texts[code])
    ]
    return Column(cells.name, kind, texts, codes, np.array(values, float), unread), list(units)


def _numbers(pairs: list[tuple[str, Raw | None]], decimal_comma: bool) -> Iterator[tuple[float | None, str]]:
    for text, raw in pairs:
        number = read_number(text, decimal_comma)
        shown = float(number.value) if number else None
        yield raw if isinstance(raw, float) else shown, number.unit if number else ""


def _days(pairs: list[tuple[str, Raw | None]], in_table: set[str]) -> list[float | None]:
    """Empty if some date can be read in two ways."""
    found = [
        {"": raw} if isinstance(raw, datetime.date) else dates.readings(text, True) for text, raw in pairs
    ]
    orders = {order for each in found if len(each) == 1 for order in each} - {""} or in_table
    if len(orders) != 1 and any(len(each) > 1 for each in found):
        return []
    days = (each[min(orders)] if len(each) > 1 else next(iter(each.values()), None) for each in found)
    return [(day - _EPOCH).days if day else None for day in days]


def _names_currencies(column: Column) -> bool:
    named = [text for text in column.texts[:50] if text]
    return len(named) > 1 and 2 * sum(map(bool, map(currency_named, named))) > len(named)


def _sample(texts: Sequence[str]) -> list[str]:
    """Of the cells, and of the different texts, so that a placeholder in many rows does not decide."""
    spread = (cells[:: len(cells) // SAMPLED_CELLS + 1] for cells in (texts, list(dict.fromkeys(texts))))
    return [text for cells in spread for text in cells if not _BLANK.fullmatch(text)]


def _encoded(cells: Sequence) -> tuple[list, np.ndarray]:
    codes: dict = {}
    column = np.fromiter((codes.setdefault(cell, len(codes)) for cell in cells), "<i4", len(cells))
    return list(codes), column
