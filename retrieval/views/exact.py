"""Codes and quoted phrases. Whoever searches for one wants that, and not what resembles it."""

import regex

from ingestion.index.terms import is_unspaced
from ingestion.text.sentences import Span
from retrieval.lookup import passages_at
from retrieval.passages import Passage
from retrieval.question.query import parse_query
from retrieval.ranking.keyword import KeywordSearch
from retrieval.scope import Scope

MOST_CHECKED = 500  # Passages that have all of a phrase's words, in any order.


def places_of(wanted: str, text: str) -> list[Span]:
    """Whatever the letter case and the marks between its parts: AB-12 is in "ab 12", but not in "AB-123"."""
    parts = regex.findall(r"[\p{L}\p{M}]+|\d+", regex.sub(r"(?<=\d),(?=\d{3})", "", wanted))
    pattern = ""
    for part, following in zip(parts, [*parts[1:], ""], strict=True):
        pattern += ",?".join(part) if part.isdigit() else regex.escape(part)
        if following:  # Two numbers with nothing between them are another number.
            pattern += r"[\W_]+" if part.isdigit() and following.isdigit() else r"[\W_]*"
    found = (match.span() for match in regex.finditer(pattern, text, regex.IGNORECASE))
    return [span for span in found if not any(_splits_a_word(text, at) for at in span)]


def has(passage: Passage, wanted: str) -> bool:
    return bool(places_of(wanted, passage.text) or places_of(wanted, passage.section))


def look_further(scope: Scope, wanted: str) -> tuple[list[Passage], bool]:
    """The passages that have it though they ranked too low, and whether every candidate was checked."""
    with scope.held_still():
        keyword = KeywordSearch(scope, parse_query(wanted, shorten=False))
        keyword.complete_for([])
        keys = list(keyword.best_with(wanted, MOST_CHECKED))
        passages = passages_at(keys).values()
    return [passage for passage in passages if has(passage, wanted)], len(keys) < MOST_CHECKED


def _splits_a_word(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and pair.isalnum() and not any(map(is_unspaced, pair))
