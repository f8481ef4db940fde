"""Reads the numbers, dates and identifiers in a text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from answers.gate.dates import Date, dates_in
from answers.gate.number_words import number_words_in
from answers.gate.units import CURRENCY, SCALE, SHORT_SCALES, UNIT, scale_named, unit_named

DECIMAL_COMMA_LANGUAGES = frozenset(
    "bg cs da de el es fi fr hr hu id it nl no pl pt ro ru sk sl sv tr uk vi".split()  # noqa: SIM905
)

# 1 577 is one number, unless it stands in a row of others.
_SPACED = r"(?<!\d )\d{1,3}(?: \d{3})+(?:[.,]\d+)?(?! ?\d)"
_DIGITS = re.compile(rf"{_SPACED}|\d+(?:[.,'’٫٬]\d+)*|(?<![\w.])\.\d+")
_MINUS = r"(?:(?<![\w%)])[-−–]|\b(?i:minus|negative) )"
_BEFORE = re.compile(
    rf"(?P<open>\()?(?P<minus>{_MINUS})?(?:(?<![^\W\d_])(?P<currency>{CURRENCY})\.? ?)?"
    rf"(?P<inner>\( ?|{_MINUS})?\Z"
)
# One word may stand before a unit of time, as in "30 working days".
_KIND_OF_TIME = (
    r"(?!(?:a|an|per|each|every|in|of|the|this|that|last|next|for|and|or|to)\b)[a-z]+ "
    r"(?=(?:hour|day|week|month|year)s\b)"
)
_AFTER = re.compile(
    rf"(?P<close> ?\))?(?:(?:st|nd|rd|th)\b)?(?:[ -]?(?P<scale>{SCALE}))?"
    rf"(?:(?:[ -]?| de | {_KIND_OF_TIME})(?![$€£¥₹] ?[(\d]|{CURRENCY} \d)(?P<unit>{UNIT}))?(?P<late_close>\))?"
)
_SHORT_SCALE = re.compile(r"(?i:mm|[kmb])\b")
_NEXT_WORD = re.compile(r"[ -]?([^\W\d_]+)")
_RANGE = re.compile(r" ?(?:[-–—]|to|and|or|bis|a|à) ?")
_TOKEN = re.compile(
    r"(?:https?://|www\.)[^\s<>\"')\]|]*[\w/]|[\w.+-]{1,64}@\w[\w.-]*\w|\d{1,2}:\d\d(?::\d\d)?"
    r"|[A-Za-z\d]+(?:(?:[-./]|(?<=\d),(?=\d))[A-Za-z\d]+)*"
)
# Letters beside digits that still make a quantity or a period: 250kg, 30-day, 5th, EUR40, FY2018, mid-2020.
_QUANTITY = re.compile(
    rf"(?:{CURRENCY}\.?|FY-?|[a-z]{{2,}}-)?\d[\d.,/-]*(?:(?:{UNIT}|[a-z]+)(?:[-/][A-Za-z]+)*)?|[\d.,]+-[A-Z][a-z]+"
)
_FISCAL_YEAR = re.compile(r"FY[ -]?'?\Z")
_VERSION = re.compile(r"\d+(?:\.\d+){2,}")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    amount: Decimal  # As written: with no sign, and not scaled.
    negative: bool = False
    bracketed: bool = False  # A bare (30): negative in a table, and often only an aside in prose.
    scale: int = 0  # A power of ten.
    unit: str = ""
    next_word: str = ""
    is_year: bool = False
    is_label: bool = False  # It names something, as in "Bolt 12", and measures nothing.

    @property
    def is_amount(self) -> bool:
        return not (self.is_year or self.is_label)

    @property
    def magnitude(self) -> Decimal:
        return self.amount.scaleb(self.scale)


class Identifier(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Mentions:
    figures: list[Figure]
    dates: list[Date]
    identifiers: list[Identifier]
    words: str  # The text, with all of those blanked out.

    def with_labels(self, is_label: Callable[[Figure], bool]) -> "Mentions":
        return replace(self, figures=[replace(figure, is_label=is_label(figure)) for figure in self.figures])


def mentions_in(text: str, language: str, decimal_comma: bool | None = None) -> Mentions:
    if decimal_comma is None:
        decimal_comma = language in DECIMAL_COMMA_LANGUAGES
    dates = dates_in(text)
    text = _blanked(text, dates)
    identifiers = identifiers_in(text)
    text = _blanked(text, identifiers)
    figures = _sharing_units(sorted(_figures(text, language, decimal_comma), key=lambda f: f.start), text)
    return Mentions(figures, dates, identifiers, _blanked(text, figures))


def identifiers_in(text: str) -> list[Identifier]:
    """Codes such as X200 and AB-12, clause numbers, times, and addresses."""
    return [Identifier(*match.span(), match[0]) for match in _TOKEN.finditer(text) if _is_identifier(match)]


def amount_of(digits: str, decimal_comma: bool) -> Decimal:
    """Only one mark before three digits is ambiguous: 1,577 is what the language says it is."""
    digits = re.sub(r"[ '’٬]", "", digits).replace("٫", ".")
    *groups, last = re.split("[.,]", digits)
    marks = re.findall("[.,]", digits)
    if not marks or (len(marks) > 1 and len(set(marks)) == 1):
        return Decimal("".join([*groups, last]))
    ambiguous = len(marks) == 1 and len(last) == 3 and 0 < len(groups[0]) <= 3 and int(groups[0])
    if ambiguous and (marks[0] == ",") != decimal_comma:
        return Decimal(groups[0] + last)
    return Decimal(f"{''.join(groups) or 0}.{last}")


def _is_identifier(match: re.Match[str]) -> bool:
    token = match[0]
    if "@" in token or ":" in token or token.startswith("www."):
        return True
    if _VERSION.fullmatch(token):
        return not _GROUPED.fullmatch(token)
    if token[0].isdigit() and match.string[match.start() - 1 : match.start()] in set("$€£¥₹"):
        return False
    if re.fullmatch(r"\d+M", token):  # With no currency, this is a name and no length.
        return True
    return any(map(str.isdigit, token)) and any(map(str.isalpha, token)) and not _QUANTITY.fullmatch(token)


def _figures(text: str, language: str, decimal_comma: bool) -> Iterator[Figure]:
    for match in _DIGITS.finditer(text):
        for start, end in _numbers_in(match):
            yield _figure(text, start, end, amount_of(text[start:end], decimal_comma))
    for start, end, value in number_words_in(text, language):
        figure = _figure(text, start, end, Decimal(value))
        if value != 1 or figure.unit or figure.scale:  # Otherwise "one" is as often a pronoun.
            yield figure


def _numbers_in(match: re.Match[str]) -> list[tuple[int, int]]:
    """1,2,3 is a list, where 1,200,300 is one number."""
    middle = re.split("[.,]", match[0])[1:-1]
    if all(len(group) in (2, 3) for group in middle):
        return [match.span()]
    return [(match.start() + m.start(), match.start() + m.end()) for m in re.finditer(r"\d+", match[0])]


def _figure(text: str, start: int, end: int, amount: Decimal) -> Figure:
    digits = text[start:end]
    fiscal = _FISCAL_YEAR.search(text, max(start - 4, 0), start)
    if fiscal and digits.isdigit() and len(digits) in (2, 4):
        return Figure(fiscal.start(), end, amount if len(digits) == 4 else amount + 2000, is_year=True)
    before, after = _BEFORE.search(text, max(start - 20, 0), start), _AFTER.match(text, end)
    assert before and after  # Every part of both is optional.
    currency = unit_named(before["currency"] or "")
    unit, scale, stop = (
        currency or unit_named(after["unit"] or ""),
        scale_named(after["scale"] or ""),
        after.end(),
    )
    if (short := _SHORT_SCALE.match(text, end)) and (currency or short[0] == "k"):
        scale, stop = SHORT_SCALES[short[0].lower()], short.end()
    negative, bracketed = _sign(before, after)
    is_year = (
        len(digits) == 4 and digits.isdigit() and 1900 <= amount < 2100 and not (unit or scale or negative)
    )
    next_word = following[1] if (following := _NEXT_WORD.match(text, stop)) else ""
    first = before.start() if currency or negative else start
    return Figure(first, stop, amount, negative, bracketed and not is_year, scale, unit, next_word, is_year)


def _sign(before: re.Match[str], after: re.Match[str]) -> tuple[bool, bool]:
    """Whether a number is surely negative, and whether it only may be. "(30 days)" is neither."""
    inner = before["inner"] or ""
    if before["minus"] or (inner and not inner.startswith("(")):
        return True, False
    if not (before["open"] or inner):
        return False, False
    if after["close"] and (after["scale"] or after["unit"] == "%" or (before["currency"] and inner)):
        return True, False
    return False, bool(after["close"] or (after["late_close"] and after["unit"] == "%"))


def _sharing_units(figures: list[Figure], text: str) -> list[Figure]:
    """In "5 to 10 kg" and "$2-3 million", the two ends share what is written once."""
    for index in reversed(range(len(figures) - 1)):
        low, high = figures[index], figures[index + 1]
        if _RANGE.fullmatch(text, low.end, high.start) and not (low.is_year or high.is_year):
            scale = low.scale or (high.scale if low.amount < high.amount else 0)
            figures[index] = replace(low, unit=low.unit or high.unit, scale=scale)
            figures[index + 1] = replace(
                high, unit=high.unit or (low.unit if high.start - low.end == 1 else "")
            )
    return figures


def _blanked(text: str, spans: list[Date] | list[Identifier] | list[Figure]) -> str:
    """With a filler that is no space, so that the words on both sides do not become neighbours."""
    characters = list(text)
    for span in spans:
        characters[span.start : span.end] = "·" * (span.end - span.start)
    return "".join(characters)
