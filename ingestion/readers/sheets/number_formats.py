"""A number as Excel displays it."""

import re
from functools import lru_cache

from xlfmt import format_value
from xlrd.formatting import std_format_strings

# Excel shows these dates in each reader's own locale. The ISO order is the one that nobody misreads.
LOCAL_DATE_FORMATS = {
    **dict.fromkeys([14, *range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd"),
    **dict.fromkeys(range(32, 36), "h:mm:ss"),
    22: "yyyy-mm-dd hh:mm",
}
BUILT_IN_FORMATS: dict[int, str] = std_format_strings | LOCAL_DATE_FORMATS
_DOT_IN_DATE = re.compile(r'("[^"]*"|\\.)|(?<=[dmyh])\.', re.IGNORECASE)
_ERA = re.compile(r"(^|\])g+e", re.IGNORECASE)


@lru_cache(maxsize=50_000)
def displayed(number: float, code: str = "General", date1904: bool = False) -> str:
    if code.lower() not in ("general", "standard", "@", ""):
        try:
            text = str(format_value(number, _supported(code), date1904=date1904))
        except (ArithmeticError, ValueError):  # Out of the format's range: the bare number says more.
            text = "##"
        if not text.startswith("##"):
            return text
    # All fifteen digits that Excel keeps, so that a long product code stays whole.
    return f"{number:.15g}"


@lru_cache(maxsize=1000)
def _supported(code: str) -> str:
    """xlfmt drops the bare dots of DD.MM.YYYY, and has no Japanese eras."""
    if _ERA.search(code) and "general" not in code.lower():
        return LOCAL_DATE_FORMATS[14]
    return _DOT_IN_DATE.sub(lambda match: match[1] or "\\.", code)
