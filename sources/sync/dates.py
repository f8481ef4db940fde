"""The dates in a column, as people and spreadsheets spell them."""

import datetime
import re
from contextlib import suppress

import dateutil.parser

_TIME = r"(?:[T ,]+\d{1,2}:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[日.]?{_TIME}|(\d{{4}})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}|\d\d){_TIME}")
DAY_FIRST, MONTH_FIRST = "day first", "month first"


def readings(text: str) -> dict[str, datetime.date]:
    """What the text can mean, by the order of day and month. The key is "" where that order plays no part."""
    if match := _YEAR_FIRST.fullmatch(text):
        return _valid("", *(int(part) for part in match.groups() if part))
    if match := _YEAR_LAST.fullmatch(text):
        first, second = int(match[1]), int(match[3])
        year = dateutil.parser.parserinfo().convertyear(int(match[4]))
        if first == second or match[2] == ".":  # Nobody puts the month first with dots.
            return _valid("", year, second, first)
        return _valid(DAY_FIRST, year, second, first) | _valid(MONTH_FIRST, year, first, second)
    return _spelled_out(text) if re.search(r"[A-Za-z]{3}", text) else {}


def orders_shown(texts: list[str]) -> set[str]:
    """The orders that a column's dates leave no doubt about, as 25/03/2025 does."""
    return {order for found in map(readings, texts) if len(found) == 1 for order in found} - {""}


def _valid(order: str, year: int, month: int, day: int) -> dict[str, datetime.date]:
    with suppress(ValueError):
        return {order: datetime.date(year, month, day)}
    return {}


def _spelled_out(text: str) -> dict[str, datetime.date]:
    """The parser fills in what is left out, so a whole date is one that two defaults agree on."""
    defaults = datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 3)
    with suppress(ValueError, OverflowError):
        first, second = (dateutil.parser.parse(text, default=default, ignoretz=True) for default in defaults)
        return {"": first.date()} if first == second else {}
    return {}
