"""Dates, however they are spelled."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MONTH_NAMES = [
    "january jan januar enero janvier gennaio janeiro",
    "february feb februar febrero février febbraio fevereiro",
    "march mar märz marzo mars março",
    "april apr abril avril aprile",
    "may mai mayo maggio maio",
    "june jun juni junio juin giugno junho",
    "july jul juli julio juillet luglio julho",
    "august aug agosto août",
    "september sept sep septiembre septembre settembre setembro",
    "october oct oktober octubre octobre ottobre outubro",
    "november nov noviembre novembre novembro",
    "december dec dezember diciembre décembre dicembre dezembro",
]
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
# In lower case, "may" and "march" are verbs.
_MONTH = rf"\b(?!(?-i:may|march)\b)(?P<month>{'|'.join(_MONTHS)})\b\.?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er)?"
_YEAR = r"(?P<year>[12]\d{3})"
_FORMS = [
    re.compile(rf"(?<![\dA-Za-z])(?<!\d[.,]){form}(?![\dA-Za-z%]|[.,]\d{{1,3}}\b)", re.IGNORECASE)
    for form in (
        rf"{_YEAR}[-/.](?P<month>[01]?\d)[-/.]{_DAY}",
        rf"{_YEAR}年(?P<month>[01]?\d)月(?:{_DAY}日)?",
        rf"{_DAY}(?P<mark>[-/.])(?P<month>[0-3]?\d)(?P=mark){_YEAR}",
        rf"{_MONTH} {_DAY},? ?{_YEAR}",
        rf"{_DAY}\.?[ -](?:of |de )?{_MONTH}(?:,?[ -](?:de )?{_YEAR})?",
        rf"{_MONTH},? (?:of |de )?{_YEAR}",
        rf"{_MONTH} {_DAY}",
    )
]


class Date(NamedTuple):
    start: int
    end: int
    year: int | None
    days: frozenset[tuple[int, int | None]]  # Month and day. 03/04/2025 has two readings.

    def falls_on(self, other: "Date") -> bool:
        """Whether the other date has this one's month and, if it gives one, its day."""
        return any(month == m and day in (None, d) for month, day in self.days for m, d in other.days)


def dates_in(text: str) -> list[Date]:
    dates: list[Date] = []
    for date in _candidates(text) if any(map(str.isdigit, text)) else ():
        if date.days and not any(date.start < other.end and other.start < date.end for other in dates):
            dates.append(date)
    return dates


def month_names(date: Date) -> str:
    return " ".join(_MONTH_NAMES[month - 1] for month, _ in date.days)


def _candidates(text: str) -> Iterator[Date]:
    for form in _FORMS:
        for match in form.finditer(text):
            parts = match.groupdict()
            year, day = (int(parts[name]) if parts.get(name) else None for name in ("year", "day"))
            month = (
                int(parts["month"]) if parts["month"].isdigit() else _MONTHS.get(parts["month"].lower(), 0)
            )
            days = {(month, day)}
            if day and parts.get("mark") in ("/", "-"):
                days.add((day, month))
            yield Date(*match.span(), year, frozenset((m, d) for m, d in days if 1 <= m <= 12))
