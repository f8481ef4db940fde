"""The stretch of a passage that the search page shows, with the words that matched marked."""

from bisect import bisect_left
from collections.abc import Container, Iterator
from typing import NamedTuple

from ingestion.index.terms import is_unspaced, word_terms, words_of
from ingestion.text.pipe_tables import parse_rows
from ingestion.text.sentences import Span

LENGTH = 320  # Characters.
LEAD_IN = 80  # Before the first match.


class Piece(NamedTuple):
    text: str
    marked: bool = False


def plain_lines(text: str) -> str:
    """A passage's lines, with its tables freed of their Markdown."""
    lines = [line for line in text.split("\n") if line and not line.startswith("|---")]
    return "\n".join(_cells(line) or line for line in lines)


def snippet(text: str, language: str, terms: Container[str]) -> list[Piece]:
    """`terms` are those that keyword search looked for, so a word is marked in any form that it finds."""
    matches = list(_matches(text, language, terms))
    start, end = _window(text, matches)
    pieces, at = [Piece("… ")] * (start > 0), start
    for first, last in matches:
        if at < last <= end:  # Pairs of characters overlap.
            pieces += [Piece(text[at:first]), Piece(text[max(first, at) : last], marked=True)]
            at = last
    pieces += [Piece(text[at:end]), *[Piece(" …")] * (end < len(text))]
    return [piece for piece in pieces if piece.text]


def _matches(text: str, language: str, terms: Container[str]) -> Iterator[Span]:
    at = 0
    for word in words_of(text):
        start = text.find(word, at)
        if start < 0:  # Normalising changed it.
            continue
        at = start + len(word)
        if is_unspaced(word):
            yield from ((n, n + 2) for n in range(start, at - 1) if text[n : n + 2] in terms)
        elif any(term in terms for term in word_terms(word, language)):
            yield start, at


def _window(text: str, matches: list[Span]) -> Span:
    """Where the most different words match. It is cut between words, where there are spaces."""
    starts = [start for start, _ in matches]

    def variety(index: int) -> int:
        inside = matches[index : bisect_left(starts, starts[index] + LENGTH - LEAD_IN)]
        return len({text[start:end].casefold() for start, end in inside})

    first = starts[max(range(len(matches)), key=variety)] if matches else 0
    start = max(min(first - LEAD_IN, len(text) - LENGTH), 0)
    if start:
        start = max(text.find(" ", start, first) + 1, start)
    end = start + LENGTH
    if end >= len(text):
        return start, len(text)
    space = text.rfind(" ", end - LEAD_IN, end)
    return start, end if space < 0 else space


def _cells(line: str) -> str:
    return " · ".join(cell.text for row in parse_rows(line) for cell in row.cells if cell.text)
