"""Codes that name one thing, and so have to match exactly."""

import re

from ingestion.text.dates import YEAR

_TOKEN = re.compile(r"[A-Za-z\d]+(?:(?:[-_./]|(?<=\d),(?=\d))[A-Za-z\d]+)*")
# Letters and digits together, or digits that marks join: X200, AB-1234, 4.2.1, but not 1,577, 2nd or FY2024.
_IDENTIFIER = re.compile(
    rf"(?!\d+(?:st|nd|rd|th|s)$|[a-z]{{0,2}}{YEAR}(?:\D|$)|\d+(?:-[a-z]+)+$)"
    r"(?:(?=.*[a-z])(?=.*\d).{4,}|\d+(?:[-./]\d+){2,}|\d{5,})",
    re.IGNORECASE,
)


def identifiers_in(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if _IDENTIFIER.fullmatch(token)]
