"""A number as Excel displays it."""

import datetime
import re
from functools import lru_cache

from xlfmt import format_value
from xlrd import xldate_as_datetime
from xlrd.formatting import std_format_strings

from ingestion.text import dates
from ingestion.text.blocks import Raw, SheetValue
from ingestion.text.numbers import read_number

# Excel shows these dates in each reader's own locale. The ISO order is the one that nobody misreads.
LOCAL_DATE_FORMATS = {
    **dict.fromkeys([14, *range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd"),
    **dict.fromkeys(range(32, 36), "h:mm:ss"),
    22: "yyyy-mm-dd hh:mm",
}
BUILT_IN_FORMATS: dict[int, str] = std_format_strings | LOCAL_DATE_FORMATS
_DOT_IN_DATE = re.compile(r'("[^"]*"|\\.)|(?<=[dmyh])\.', re.IGNORECASE)
_ERA = re.compile(r"(^|\])g+e|[/. -]bb", re.IGNORECASE)
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]')
_DAY = re.compile(r"[dy]|mmm", re.IGNORECASE)
_TIME_OR_THOUSANDS = re.compile(r"[hs]|[0#],+(?![0#,])", re.IGNORECASE)
_LAST_DAY = 2_957_003  # In the year 9999, in either of Excel's calendars.


@lru_cache(maxsize=50_000)
def displayed(number: float, code: str = "General", date1904: bool = False) -> str:
    if code.lower() not in ("general", "standard", "@", ""):
        try:
            text = str(format_value(number, _supported(code), date1904=date1904))
        except (ArithmeticError, ValueError):  # Out of the format's range: the bare number says more.
            text = "##"
        if not text.startswith("##"):
            return with_raw(text.strip(), _raw(number, code, date1904))
    # All fifteen digits that Excel keeps, so that a long product code stays whole.
    return f"{number:.15g}"


def with_raw(text: str, raw: Raw | None) -> str:
    """A cell's text. It carries the raw value only if it does not say as much itself."""
    if isinstance(raw, datetime.date):
        says_it = dates.readings(text) == {"": raw}
    else:
        says_it = raw is None or bool((number := read_number(text)) and float(number.value) == raw)
    if says_it or not text:
        return text
    value = SheetValue(text)
    value.raw = raw
    return value


def _raw(number: float, code: str, date1904: bool) -> Raw | None:
    """On the scale that is shown: 15 for 15%."""
    code = _LITERAL.sub("", code)
    if _DAY.search(code) and 0 <= number <= _LAST_DAY:
        return xldate_as_datetime(number, date1904).date()
    return None if _TIME_OR_THOUSANDS.search(code) else float(f"{number * 100 ** ('%' in code):.15g}")


@lru_cache(maxsize=1000)
def _supported(code: str) -> str:
    """xlfmt drops the bare dots of DD.MM.YYYY, and has no Japanese or Thai eras."""
    if _ERA.search(code) and "general" not in code.lower():
        return LOCAL_DATE_FORMATS[14]
    return _DOT_IN_DATE.sub(lambda match: match[1] or "\\.", code)


def serial_day(moment: datetime.datetime) -> float:
    return (moment.replace(tzinfo=None) - datetime.datetime(1899, 12, 30)) / datetime.timedelta(days=1)
