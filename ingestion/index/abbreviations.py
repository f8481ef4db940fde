"""Finds the short forms that a text defines, as in "mean time between failures (MTBF)"."""

import re
from collections.abc import Iterator

_DEFINITION = re.compile(r"""\((?:the )?["“']?([A-ZÄÖÜ][\w&/.-]{1,11})["”']?\)""")
_LOOK_BACK = 150


def short_form(word: str) -> str:
    """The spelling under which an abbreviation is stored: "P.O.s" and "PO" are one."""
    letters = re.sub(r"[\W_]", "", word)
    return (letters[:-1] if letters[-2:-1].isupper() and letters.endswith("s") else letters).casefold()


def abbreviations_in(text: str) -> Iterator[tuple[str, str]]:
    for match in _DEFINITION.finditer(text):
        short = short_form(match[1])
        before = re.split(r"[\n|;:()]", text[max(match.start() - _LOOK_BACK, 0) : match.start()])[-1]
        words = before.split()[-min(len(short) + 5, len(short) * 2) :]
        if sum(map(str.isupper, match[1])) >= 2 and (long := _spelled_out(short, " ".join(words))):
            yield short, long


def _spelled_out(short: str, before: str) -> str:
    """The shortest ending of `before` that has the letters in order, the first at the start of a word."""
    starts = [word.start() for word in re.finditer(r"\b\w", before)]
    for start in reversed(starts):
        long = before[start:].strip(" ,\"'“”")
        if _has_in_order(short, long.casefold()) and len(long) > len(short) + 3:
            return long
    return ""


def _has_in_order(short: str, long: str) -> bool:
    rest = iter(long)
    return long.startswith(short[0]) and all(letter in rest for letter in short)
