"""Reads dates, however they are spelled: in a sentence, or as the whole of a cell."""

import datetime
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

YEAR = r"(?:19|20)\d\d"  # What passes for a year where it stands alone.
DAY_FIRST, MONTH_FIRST = "day first", "month first"

_MONTH_NAMES = [
    "january jan januar enero janvier gennaio janeiro januari",
    "february feb februar febrero février febbraio fevereiro februari",
    "march mar märz mrz marzo mars março maart",
    "april apr abril avril aprile",
    "may mai mayo maggio maio mei",
    "june jun juni junio juin giugno junho",
    "july jul juli julio juillet luglio julho",
    "august aug agosto août augustus",
    "september sept sep septiembre septembre settembre setembro",
    "october oct okt oktober octubre octobre ottobre outubro",
    "november nov noviembre novembre novembro",
    "december dec dez dezember diciembre décembre dicembre dezembro",
]
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = rf"\b(?P<month>{'|'.join(MONTHS)})\b\.?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er)?"
_YEAR = r"(?P<year>[12]\d{3})"
_SHORT_YEAR = r"(?P<year>\d\d)"
_EITHER_WAY = r"(?P<day>[0-3]?\d)(?P<mark>[-/.]) ?(?P<month>[0-3]?\d)(?P=mark) ?"
_FORMS = (
    rf"{_YEAR}[-/.] ?(?P<month>[01]?\d)[-/.] ?{_DAY}",
    rf"{_YEAR}年 ?(?P<month>[01]?\d)月(?: ?{_DAY}日)?",
    rf"{_EITHER_WAY}{_YEAR}",
    rf"{_MONTH}[ -]{_DAY}(?:, ?|[ -]){_YEAR}",
    rf"{_DAY}\.?[ /-](?:of |de )?{_MONTH}(?:,?[ /-](?:de )?{_YEAR})?",
    rf"{_MONTH},?[ -](?:of |de )?{_YEAR}",
    rf"{_MONTH} {_DAY}",
)
# In a sentence, these could be a version, a code or a range.
_ONLY_WHOLE = (
    rf"{_EITHER_WAY}{_SHORT_YEAR}",
    rf"{_DAY}[ /-]{_MONTH}[ /-]{_SHORT_YEAR}",
    rf"{_MONTH} {_DAY}, {_SHORT_YEAR}",
    rf"{_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)",
    rf"(?P<year>{YEAR})-(?P<month>0[1-9]|1[0-2])",
)
_IN_TEXT = [
    re.compile(rf"(?<![\dA-Za-z])(?<!\d[.,]){form}(?![\dA-Za-z%]|[.,]\d{{1,3}}\b)", re.IGNORECASE)
    for form in _FORMS
]
_WEEKDAY, _TIME = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?", r"\.?(?:(?:[T ,]+| at )\d\d?:\d\d.*)?"
_WHOLE = [re.compile(f"{_WEEKDAY}{form}{_TIME}", re.IGNORECASE) for form in (*_FORMS, *_ONLY_WHOLE)]
_LAST_SHORT_YEAR = 68  # As POSIX has it: 68 is 2068, and 69 is 1969.


class Date(NamedTuple):
    start: int
    end: int
    year: int | None
    days: frozenset[tuple[int, int | None]]  # Month and day. 03/04/2025 has two readings.

    def falls_on(self, other: "Date") -> bool:
        """Whether the other date has this one's month and, if it gives one, its day."""
        return any(month == m and day in (None, d) for month, day in self.days for m, d in other.days)


def dates_in(text: str) -> list[Date]:
    """Also those without a year or without a day."""
    dates: list[Date] = []
    for date in _candidates(text) if any(map(str.isdigit, text)) else ():
        if date.days and not any(date.start < other.end and other.start < date.end for other in dates):
            dates.append(date)
    return sorted(dates)


def readings(text: str, months: bool = False) -> dict[str, datetime.date]:
    """What a text that is one date can mean, by the order of day and month, or under "" if that plays no part.

    With `months`, a month of some year counts as its first day.
    """
    found = {}
    match = next(filter(None, (form.fullmatch(text) for form in _WHOLE)), None)
    if match and (year := _year(match)):
        for order, (month, day) in _days(match).items():
            with suppress(ValueError):
                found[order] = datetime.date(year, month, int(months) if day is None else day)
    return found


def orders_shown(texts: Iterable[str]) -> set[str]:
    """The orders that a column's dates leave no doubt about, as 25/03/2025 does."""
    return {order for found in map(readings, texts) if len(found) == 1 for order in found} - {""}


def _candidates(text: str) -> Iterator[Date]:
    for form in _IN_TEXT:
        for match in form.finditer(text):
            if _year(match) or match["month"] not in ("may", "march"):  # In lower case, these are verbs.
                yield Date(*match.span(), _year(match), frozenset(_days(match).values()))


def _year(match: re.Match[str]) -> int | None:
    if not (digits := match.groupdict().get("year")):
        return None
    return int(digits) + (0 if len(digits) == 4 else 2000 if int(digits) <= _LAST_SHORT_YEAR else 1900)


def _days(match: re.Match[str]) -> dict[str, tuple[int, int | None]]:
    parts = match.groupdict()
    month = int(parts["month"]) if parts["month"].isdigit() else MONTHS.get(parts["month"].lower(), 0)
    day = int(parts["day"]) if parts.get("day") else None
    days = {"": (month, day)}
    if day and day != month and parts.get("mark") in ("/", "-"):  # Nobody puts the month first with dots.
        days = {DAY_FIRST: (month, day), MONTH_FIRST: (day, month)}
    return {order: (month, day) for order, (month, day) in days.items() if 1 <= month <= 12}
