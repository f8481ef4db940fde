"""Finds the rows that sum up other rows, so that no count or total takes them in.

The evidence is arithmetic. A small sum can be chance, so it needs support: the row ends the table, lacks
what the other rows have, or is called a total. Such a name with no arithmetic, as "Total Logistics", is none.
"""

import re
from collections.abc import Callable, Collection

import numpy as np

from ingestion.tables.table import Column, ColumnType

_WORD = (
    r"(?:grand |sub-?)?total[ei]?s?|sum|all|overall|average|mean|totaal|gesamt\w*|(?:zwischen)?summe"
    r"|итого|всего|合計|合计|小計|小计"
)
_HAS_WORD = re.compile(rf"\b(?:{_WORD})\b", re.IGNORECASE)
_IS_WORD = re.compile(rf"\W*(?!all\W*$)(?:{_WORD})\W*", re.IGNORECASE)
MOST_GROUPS = 50  # That one total can cover, unless it covers the whole table.
MOST_ROWS_TRIED = 5000  # In a longer table, only the rows that stand out are tried.
SURE_DIGITS = 4  # So many digits do not agree by chance.


def total_rows(
    columns: list[Column], section_starts: Collection[int], by_formula: Collection[int]
) -> np.ndarray:
    signs = _Signs(columns)
    is_total = signs.only_word.copy()
    is_total[list(by_formula)] = True
    if amounts := [column.numbers for column in columns if column.type == ColumnType.NUMBER]:
        _add_sums(np.column_stack(amounts), is_total, signs, set(section_starts))
    return is_total if not is_total.all() else ~is_total


class _Signs:
    """What sets each row apart, other than its numbers."""

    def __init__(self, columns: list[Column]) -> None:
        none = np.zeros(len(columns[0].codes), bool)
        self.has_word, self.is_word, self.has_gap = none.copy(), none.copy(), none.copy()
        described = none.astype(int)
        for column in columns:
            self.has_word |= _matching(column, _HAS_WORD.search)
            is_word = _matching(column, _IS_WORD.fullmatch)
            if (
                is_word.sum() == 1 or is_word.mean() < 0.2 or column is columns[0]
            ):  # Not a rating of "Average".
                self.is_word |= is_word
            if column.type != ColumnType.NUMBER:
                filled = column.filled
                self.has_gap |= ~filled & (filled.mean() > 0.6)
                described += filled
        self.is_record = (described > 1) & ~self.has_gap  # It has a name and more, as the other rows do.
        self.only_word = self.is_word & (described <= 1)  # A total even if it is out of date.


def _matching(column: Column, test: Callable[[str], object]) -> np.ndarray:
    codes = range(len(column.texts)) if column.type == ColumnType.TEXT else column.unread
    return np.isin(column.codes, [code for code in codes if test(column.texts[code])])


def _add_sums(amounts: np.ndarray, is_total: np.ndarray, signs: _Signs, section_starts: set[int]) -> None:
    last = len(amounts) - 1
    tried = signs.has_word | signs.has_gap | is_total | (~signs.is_record & (last < MOST_ROWS_TRIED))
    tried[last] |= not signs.is_record[last]
    # The last column counts the rows.
    addends = np.column_stack([np.nan_to_num(amounts), np.ones(len(amounts))])
    running, added = np.zeros(addends.shape[1]), 0
    starts = [running]  # The running sums where a group may start.
    for row in sorted({*np.flatnonzero(tried).tolist(), *section_starts}):
        running, added = running + addends[added:row][~is_total[added:row]].sum(axis=0), row
        if row in section_starts:
            starts.append(running)
        groups = running - np.array([starts[0], *starts[-MOST_GROUPS:]])
        is_total[row] |= tried[row] and _sums_up(amounts[row], groups, signs, row, at_edge=row == last)
        if is_total[row]:
            starts.append(running)
    if not signs.is_record[0]:
        below = addends[1:][~is_total[1:]].sum(axis=0, keepdims=True)
        is_total[0] |= below[0, -1] > 1 and _sums_up(amounts[0], below, signs, 0, at_edge=True)


def _sums_up(values: np.ndarray, groups: np.ndarray, signs: _Signs, row: int, at_edge: bool) -> bool:
    """Whether a row's values are the sums of one of these groups. Its rates and years need not be."""
    given = np.nan_to_num(values) != 0
    is_called_so = signs.has_word[row] and (signs.is_word[row] or not signs.is_record[row])
    # Figures that were rounded one by one miss their total a little.
    slack = np.abs(values) * (0.002 if is_called_so else 1e-9)
    agreements = (np.abs(groups[:, :-1] - values) <= slack) & given
    for group in np.flatnonzero(agreements.any(axis=1)):
        agreeing, rows = values[agreements[group]], groups[group, -1]
        digits = sum(len(f"{abs(value):.12g}".replace(".", "").strip("0")) for value in agreeing)
        if is_called_so and (rows > 1 or digits > 1 or signs.has_gap[row]):
            return True
        is_supported = (at_edge or signs.has_gap[row]) and digits + rows > SURE_DIGITS
        if rows > 1 and 2 * len(agreeing) >= given.sum() and (digits >= SURE_DIGITS or is_supported):
            return True
    return False
