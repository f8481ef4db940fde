"""Finds a quote in its passage. Only whitespace, ligatures and quotation marks may differ."""

import re
import unicodedata
from collections.abc import Iterator

import regex

from answers.claims import Quote
from answers.gate.verdicts import Excerpt
from retrieval.passages import Passage

_QUOTATION_MARKS = "\"'`´‘’‚‛“”„‟«»‹›「」『』"
_FOLDED = {ord(mark): "'" for mark in _QUOTATION_MARKS} | {
    ligature: unicodedata.normalize("NFKC", chr(ligature))
    for ligature in (0x132, 0x133, *range(0xFB00, 0xFB07))
}
# Between two letters of a script that has spaces, or inside a number.
_MID_WORD = regex.compile(
    r"(?<=[\p{Latin}\p{Cyrillic}\p{Greek}\d])[\p{Latin}\p{Cyrillic}\p{Greek}\d]|(?<=\d)[.,]\d|(?<=\d[.,])\d"
)
_MOST_PLACES = 50


def folded(text: str) -> str:
    return "".join(unicodedata.normalize("NFC", text).translate(_FOLDED).split())


def places_of(quote: Quote, passage: Passage) -> list[Excerpt]:
    """Everywhere that the quote stands, whole, within one unbroken stretch of the document."""
    if quote.start is not None and quote.text.strip() and passage.text.startswith(quote.text, quote.start):
        spans = [(quote.start, quote.start + len(quote.text))]
    else:
        spans = list(_spans(folded(quote.text), passage.text))
    excerpts = (excerpt_at(passage, start, end) for start, end in spans)
    return [excerpt for excerpt in excerpts if excerpt][:_MOST_PLACES]


def whole_words(words: str, text: str) -> str:
    """These words of the text, with the rest of any word or number that they cut. Empty if it lacks them."""
    if not words or words not in text:
        return ""
    if next(_spans(folded(words), text), None):
        return words
    start, end = text.index(words), text.index(words) + len(words)
    while _MID_WORD.match(text, start):
        start -= 1
    while _MID_WORD.match(text, end):
        end += 1
    return text[start:end]


def excerpt_at(passage: Passage, start: int, end: int) -> Excerpt | None:
    """None where these characters are neighbours only in the passage, as under a repeated table header."""
    parts = [part for part in passage.parts if part.start < end and start < part.end]
    shifts = {part.offset - part.start for part in parts}
    if len(shifts) != 1:
        return None
    start, end = max(start, parts[0].start), min(end, parts[-1].end)
    return Excerpt(passage, start, end, start + shifts.pop())


def _spans(wanted: str, text: str) -> Iterator[tuple[int, int]]:
    pieces = ["" if character.isspace() else character.translate(_FOLDED) for character in text]
    origins = [index for index, piece in enumerate(pieces) for _ in piece]
    for match in (
        re.finditer(f"(?={re.escape(wanted)})", "".join(pieces)) if 0 < len(wanted) <= len(origins) else ()
    ):
        start, end = origins[match.start()], origins[match.start() + len(wanted) - 1] + 1
        if not (_MID_WORD.match(text, start) or _MID_WORD.match(text, end)):
            yield start, end
