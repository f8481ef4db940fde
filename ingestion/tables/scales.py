"""Finds what a table says of the size of its figures, such as "in millions" or "$000"."""

import functools
import re

from ingestion.text.dates import YEAR
from ingestion.text.numbers import CURRENCY, SCALE

_STATED = re.compile(
    rf"(?:{CURRENCY}\s*)?\bin\s+(?:{CURRENCY}\s*)?{SCALE}(?:\s+of\s+(?:U\.?S\.?\s+)?{CURRENCY})?"
    rf"|(?<![a-z]){CURRENCY}\s*(?:{SCALE}|['’]?000s?\b|(?:m|k)\b)"
    rf"|(?<=\(){SCALE}(?:\s+of\s+{CURRENCY})?|\bin\s+percent\b",
    re.IGNORECASE,
)
# A table "in millions" still gives its rates and its amounts per item as they are.
_UNSCALED = re.compile(r"%|\bper\b|\bpercent|\b(?:rates?|ratios?)\W*$|^days\b|\bdays\)", re.IGNORECASE)
# A row such as "Sales (millions)" gives its own scale, and not that of the others. One of years is a header.
_NAMED_ROW = re.compile(rf"^\| \w[^|(\n]*\([^|\n]*\|(?!.*\b{YEAR} \|).*\d.*\|$", re.MULTILINE)


def scale_stated_in(*texts: str) -> str:
    return next(filter(None, map(_scale_in, texts)), "")


@functools.lru_cache(maxsize=2000)  # Every cell asks about its row and its column.
def _scale_in(text: str) -> str:
    found = _STATED.search(_NAMED_ROW.sub("", text))
    return found[0] if found else ""


def scale_of_cell(text: str, row_label: str, column: str, table_scale: str) -> str:
    if "%" in text or any(map(str.isalpha, text)) or not any(map(str.isdigit, text)):
        return ""
    if own := scale_stated_in(row_label):
        return own
    if _UNSCALED.search(row_label) or _UNSCALED.search(re.sub(r"(?i)except.*", "", column)):
        return ""
    return scale_stated_in(column) or table_scale
