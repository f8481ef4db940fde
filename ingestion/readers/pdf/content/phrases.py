"""The units of layout analysis: words close together make a phrase, and phrases at one height a row.

Coordinates are those of the page turned so that its text runs left to right. Distances are in
ems, that is, in multiples of the font size.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import regex

from ingestion.readers.common.formatting import Formatting, Shift, characters
from ingestion.text.blocks import DOUBTFUL, Box
from ingestion.text.dates import YEAR

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽])"
_NUMBER = re.compile(
    rf"[-–−+±<>≤≥~(\[ ]*{_CURRENCY}?[-–−( ]*[.,]?\d[\d.,' ]*[)\]%€*†‡¹²³⁰-⁹ ]*"
    r"(?:[kKMBx×]|bn|pts?|bps|\(\w\))?"
    rf"|{_CURRENCY}? ?(?:[-–—−]{{1,3}}|[*†‡#]|[nN][/.]?[aAmM]\.?) ?%?"
)
_YEAR = re.compile(YEAR + r"(?: ?\(\w\)|[*¹²³⁴-⁹]+)?")
_OPENER = re.compile(rf"{_CURRENCY} ?\(?|\(")
_CLOSER = re.compile(r"\)? ?%\)?|\)")
_LEADER = re.compile(r"[.·…]{4,}|…{2,}$")
_HAS_LEADER = re.compile(r"[.·…]{4}|……|[-=_─]{5}")
_TYPED_RULE = re.compile(r"[-=_─]{5,}")
BULLETS = frozenset("•◦▪▫■□●○‣⁃∙·➢➤►▶✓✔❖◆♦☐☒☑")
ENUMERATOR = re.compile(r"\(?(?:\d{1,3}|[a-zA-Z]|[ivxIVX]{2,5})[.)]|\[\d{1,3}\]|[-–*]")
_SECTION_NUMBER = re.compile(r"[\dA-Z]\d?(?:\.\d\d?)*\.?")
_CAPTION = re.compile(r"(?:tab|fig|exhibit)\w*\.? [\w.-]*\d[.:]", re.IGNORECASE)
_END_OF_SENTENCE = re.compile(r"[.!?:。！？：؟][\"'”’)»]*$")
_FIGURES = re.compile(r"[-−]?\d{1,3}")
_SIGN = regex.compile(r"[\p{M}--\p{Arabic}--\p{Hebrew}--\p{Inherited}]", regex.V1)
_LETTER = r"[[\p{L}\p{M}]--\p{Arabic}--\p{Hebrew}]"
_INSIDE_A_WORD = regex.compile(rf"(?!\p{{ASCII}}{{2}}){_LETTER}[{_LETTER}.,;:!?)]", regex.V1)


class Token(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float
    text: str
    confidence: int = 100
    glued: bool = False  # No space follows, as where OCR cuts Chinese into words.
    struck: bool = False


class Style(NamedTuple):
    size: float
    bold: bool = False
    italic: bool = False
    mono: bool = False


@dataclass(slots=True, eq=False)
class Phrase:
    tokens: list[Token]  # From left to right.
    x0: float
    y0: float
    x1: float
    y1: float
    style: Style
    order: int  # Its place in the file, or in what OCR returned.
    text: str
    numeric: bool

    @property
    def middle(self) -> float:
        return (self.y0 + self.y1) / 2

    @property
    def centre(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def ems(self) -> float:
        return (self.x1 - self.x0) / self.style.size

    @property
    def is_value(self) -> bool:
        """A number, but not a year: those head columns."""
        return self.numeric and not _YEAR.fullmatch(self.text)

    @property
    def is_speck(self) -> bool:
        """What OCR makes of dirt, or of a picture."""
        return len(self.text) < 6 and self.tokens[0].confidence < DOUBTFUL and not self.numeric

    def with_tokens(self, tokens: list[Token]) -> "Phrase":
        return phrase_of(tokens, self.y0, self.y1, self.style, self.order)


Row = list[Phrase]


def phrase_of(tokens: list[Token], top: float, bottom: float, style: Style, order: int) -> Phrase:
    text = " ".join([token.text for token in tokens])
    numeric = len(text) < 30 and _NUMBER.fullmatch(text) is not None
    return Phrase(tokens, tokens[0].x0, top, tokens[-1].x1, bottom, style, order, text, numeric)


def joined(phrases: Sequence[Phrase]) -> Phrase:
    """One phrase, in the style of the longest."""
    if len(phrases) == 1:
        return phrases[0]
    main = max(phrases, key=lambda phrase: len(phrase.text))
    whole = main.with_tokens(_mended(sorted(token for phrase in phrases for token in phrase.tokens), main))
    if main.style.bold and any(not phrase.style.bold and len(phrase.text) > 3 for phrase in phrases):
        whole.style = main.style._replace(bold=False)
    return whole


def _mended(tokens: list[Token], line: Phrase) -> list[Token]:
    """Letters from a second font, vowel signs and raised figures may be drawn apart from the rest of their word."""
    mended, size = tokens[:1], line.style.size
    for token in tokens[1:]:
        left = mended[-1]
        gap = (token.x0 - left.x1) / size
        is_raised = token.y1 < left.y1 - 0.3 * size and token.y1 - token.y0 < 0.85 * (left.y1 - left.y0)
        if -0.1 < gap < 0.12 and is_raised and _FIGURES.fullmatch(token.text) and token.confidence == 100:
            text = characters(token.text, Formatting(shift=Shift.RAISED))
        elif _is_one_word(left.text[-1], token.text[0], gap):
            text = token.text
        else:
            mended.append(token)
            continue
        mended[-1] = left._replace(x1=max(left.x1, token.x1), text=left.text + text)
    return mended


def _is_one_word(last: str, first: str, gap: float) -> bool:
    if _SIGN.match(first):
        return gap < 1.2
    # A vowel sign that is drawn before its letter leaves the boxes of a cluster inexact.
    is_close = -0.6 < gap < 0.2 if _SIGN.match(last) else abs(gap) < 0.06
    return is_close and bool(_INSIDE_A_WORD.fullmatch(last + first))


def bounds(phrases: Iterable[Phrase]) -> Box:
    x0, y0, x1, y1 = zip(*[(p.x0, p.y0, p.x1, p.y1) for p in phrases], strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def ends_sentence(text: str) -> bool:
    return _END_OF_SENTENCE.search(text[-5:]) is not None


def may_continue(text: str) -> bool:
    """It starts in lower case, or in a script that has no cases."""
    return text[0].isalpha() and not text[0].isupper()


def split_at_gaps(tokens: list[Token], gap: float) -> list[list[Token]]:
    """Cut a line where words are far apart, and where dots lead the eye to the next column."""
    if _HAS_LEADER.search("".join([token.text for token in tokens])):
        tokens = _without_leaders(tokens)
    runs = [tokens[:1]] if tokens else []
    for before, token in pairwise(tokens):
        if token.x0 - before.x1 > gap:
            runs.append([token])
        else:
            runs[-1].append(token)
    return runs


def _without_leaders(tokens: list[Token]) -> list[Token]:
    spaced_dots = sum(token.text == "." for token in tokens) > 4
    kept = []
    for token in tokens:
        if (spaced_dots and token.text == ".") or _TYPED_RULE.fullmatch(token.text):
            continue
        before, *after = _LEADER.split(token.text)
        if len(after) != 1:
            kept.append(token)
            continue
        # Dots are about half as wide as letters.
        letter = 2 * (token.x1 - token.x0) / (len(before) + len(after[0]) + len(token.text))
        kept.append(token._replace(text=before, x1=token.x0 + letter * len(before)))
        kept.append(token._replace(text=after[0], x0=token.x1 - letter * len(after[0])))
    return [token for token in kept if token.text]


def rows_of(phrases: Iterable[Phrase]) -> list[Row]:
    """Rows from top to bottom, each from left to right."""
    rows: list[Row] = []
    level = height = 0.0
    for phrase in sorted(phrases, key=lambda phrase: phrase.y0 + phrase.y1):
        middle, size = phrase.middle, phrase.style.size
        if rows and middle - level < 0.42 * min(max(height, size), 1.6 * min(height, size)):
            rows[-1].append(phrase)
            if size > height:  # A raised footnote mark comes first, but does not set the level.
                level, height = middle, size
        else:
            rows.append([phrase])
            level, height = middle, size
    for row in rows:
        row.sort(key=attrgetter("x0"))
    return rows


def tidied(phrases: Iterable[Phrase]) -> list[Phrase]:
    """Join what belongs together, such as a currency sign and its amount, and part adjacent numbers."""
    result: list[Phrase] = []
    for row in rows_of(phrases):
        pieces = [piece for phrase in row for piece in _numbers_apart(phrase)]
        result.append(pieces[0])
        for phrase in pieces[1:]:
            before = result[-1]
            if phrase.text == before.text and phrase.x0 - before.x0 < 0.2 * phrase.style.size:
                continue  # Printed twice, to look bold or to cast a shadow.
            if _belong_together(before, phrase):
                result[-1] = joined([before, phrase])
            else:
                result.append(phrase)
    return result


def _numbers_apart(phrase: Phrase) -> list[Phrase]:
    tokens = phrase.tokens
    if len(tokens) == 1:
        return [phrase]
    if len(tokens[-1].text) < 4 and _OPENER.fullmatch(tokens[-1].text) and tokens[-1].text != "(":
        return [*_numbers_apart(phrase.with_tokens(tokens[:-1])), phrase.with_tokens(tokens[-1:])]
    if not all(
        _NUMBER.fullmatch(t.text) or _OPENER.fullmatch(t.text) or _CLOSER.fullmatch(t.text) for t in tokens
    ):
        return [phrase]
    if any(token.text in "-–" for token in tokens[1:-1]):
        return [phrase]  # A range.
    return [phrase.with_tokens([token]) for token in tokens]


def _belong_together(left: Phrase, right: Phrase) -> bool:
    size = max(left.style.size, right.style.size)
    gap = (right.x0 - left.x1) / size
    if _OPENER.fullmatch(left.text) and right.numeric and not _OPENER.match(right.text.lstrip("(")):
        return True
    if left.numeric and _CLOSER.fullmatch(right.text):
        return gap < 3
    if _OPENER.fullmatch(right.text):
        return False
    if left.text in BULLETS:
        return gap < 5 and right.text not in BULLETS
    if right.style.size < 0.8 * left.style.size and len(right.text) < 8 and gap < 0.8:
        return True  # A footnote mark.
    if left.numeric and right.numeric:
        return gap < 0.38
    return gap < (0.7 if left.style.mono else 0.5)


def with_marker_joined(row: Row) -> Row:
    """A list item, numbered heading or caption is one phrase, however far its text is from its number."""
    if len(row) > 1 and _CAPTION.match(f"{row[0].text} {row[1].text}") and not row[-1].is_value:
        return [joined(row)]
    if len(row) == 2 and not row[1].numeric and row[1].x0 - row[0].x1 < 5 * row[1].style.size:
        marker, text = row[0].text, row[1]
        numbered = _SECTION_NUMBER.fullmatch(marker) and (text.style.bold or text.ems > 25 or "." in marker)
        raised = row[0].style.size < 0.8 * text.style.size and len(marker) < 4
        if numbered or raised or marker in ("o", "†", "‡", "—", "**") or ENUMERATOR.fullmatch(marker):
            return [joined(row)]
    return row
