"""The stretch of a passage that the search page shows, with the words that matched marked."""

from bisect import bisect_left
from collections.abc import Iterator, KeysView, Mapping, Sequence
from typing import NamedTuple

from ingestion.index.terms import is_unspaced, terms_of, word_terms, words_of
from ingestion.text.blocks import Kind
from ingestion.text.pipe_tables import Row, parse_rows
from ingestion.text.sentences import Span
from retrieval.passages import Passage
from retrieval.views.exact import places_of

LENGTH = 320  # Characters.
LEAD_IN = 80  # Before the first match.
MOST_ROWS = 3


class Piece(NamedTuple):
    text: str
    marked: bool = False


class Sought(NamedTuple):
    terms: Mapping[str, float]  # With their weights. A word is marked in any form that keyword search finds.
    exact: Sequence[str] = ()  # Codes and quoted phrases.


class Snippet(NamedTuple):
    pieces: list[Piece]
    span: Span  # What opens, as offsets in the document.


def plain_lines(text: str) -> str:
    """A passage's lines, with its tables freed of their Markdown."""
    lines = [line for line in text.split("\n") if line and not line.startswith("|---")]
    return "\n".join(_cells(line) or line for line in lines)


def snippet_of(passage: Passage, sought: Sought) -> Snippet:
    """Of a table, the rows that match best, under its header. Of other text, where most words match."""
    text, language = passage.text, passage.language
    units = [(*span, False) for span in passage.sentences] + [
        (row.start, row.end, True) for row in _rows(passage)
    ]
    worths = {unit: _worth(text[unit[0] : unit[1]], language, sought) for unit in units}
    best = max(worths.values(), default=(0, 0))
    start, end, is_row = next((unit for unit in units if worths[unit] == best), (0, 0, False))
    if is_row and any(best):
        rows = [text[first:last] for first, last, row in units if row and worths[first, last, row] == best]
        header = [text[row.start : row.end] for row in _rows(passage, header=True, before=start)]
        pieces = [Piece(plain_lines("\n".join(header[-1:]))[:LENGTH] + "\n")] * bool(header)
        pieces += snippet(plain_lines("\n".join(rows[:MOST_ROWS])), language, sought)
        return Snippet(pieces, _offsets(passage, start, end))
    pieces = snippet(plain_lines(text), language, sought)
    return Snippet(pieces, _offsets(passage, start, end) if best[0] else passage.span)


def _rows(passage: Passage, header: bool = False, before: int | None = None) -> Iterator[Row]:
    for part in passage.parts:
        if part.kind is Kind.TABLE and (before is None or part.start <= before):
            rows = parse_rows(passage.text, part.start, part.end)
            yield from rows[: part.header_rows] if header else rows[part.header_rows :]


def _worth(text: str, language: str, sought: Sought) -> tuple[int, float]:
    """How many of the exact things it has, and then the weight of its matching words."""
    weights = (sought.terms[term] for term in sorted(sought.terms.keys() & terms_of(text, language)))
    return sum(bool(places_of(wanted, text)) for wanted in sought.exact), sum(weights)


def _offsets(passage: Passage, start: int, end: int) -> Span:
    """In the document, of a stretch of the passage."""
    part = next(part for part in passage.parts if part.start <= start < part.end)
    return part.offset + start - part.start, part.offset + end - part.start


def snippet(text: str, language: str, sought: Sought) -> list[Piece]:
    exact = sorted(span for wanted in sought.exact for span in places_of(wanted, text))
    matches = sorted([*exact, *_matches(text, language, sought.terms.keys())])
    start, end = _window(text, exact or matches)
    pieces, at = [Piece("… ")] * (start > 0), start
    for first, last in matches:
        if at < last <= end:  # Pairs of characters overlap.
            pieces += [Piece(text[at:first]), Piece(text[max(first, at) : last], marked=True)]
            at = last
    pieces += [Piece(text[at:end]), *[Piece(" …")] * (end < len(text))]
    return [piece for piece in pieces if piece.text]


def _matches(text: str, language: str, terms: KeysView[str]) -> Iterator[Span]:
    at = 0
    for word in words_of(text):
        start = text.find(word, at)
        if start < 0:  # Normalising changed it.
            continue
        at = start + len(word)
        if not word.isascii() and is_unspaced(word):
            yield from ((n, n + 2) for n in range(start, at - 1) if text[n : n + 2] in terms)
        elif not terms.isdisjoint(word_terms(word, language)):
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
