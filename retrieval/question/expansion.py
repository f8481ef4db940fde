"""Words that the asker meant and did not type, taken from the documents in scope alone."""

import string
from collections import Counter
from collections.abc import Iterator

from ingestion.index.abbreviations import short_form
from ingestion.index.terms import is_unspaced, main_terms
from ingestion.models import Abbreviation
from retrieval.postings import read_postings
from retrieval.question.query import Query, subject_words
from retrieval.scope import Scope

DEFINITIONS_READ = 200
TYPO_LENGTHS = range(5, 25)  # A shorter word is one slip away from too many others.
MOST_TYPOS = 3
CYRILLIC = "".join(map(chr, range(ord("а"), ord("я") + 1)))


def spelled_out(scope: Scope, query: Query) -> list[str]:
    """What the question's abbreviations most often stand for."""
    words = subject_words(query.text)
    # In a question typed without capitals, any short word may be one.
    shorts = {
        short_form(w) for w in words if sum(map(str.isupper, w)) > 1 or (query.text.islower() and len(w) < 6)
    }
    if not shorts:
        return []
    definitions = Abbreviation.objects.filter(
        short__in=shorts, chunk_set__in=scope.documents.values("chunk_set")
    )
    counts = Counter(
        (short, long.casefold())
        for short, long in definitions.values_list("short", "long")[:DEFINITIONS_READ]
    )
    commonest = dict(pair for pair, _ in reversed(counts.most_common()))
    return [long for long in commonest.values() if long not in query.text.casefold()]


def mended(scope: Scope, unknown_words: list[str]) -> list[str]:
    """For each word that no document has, the commonest word that is one slip away."""
    words = [
        w.casefold() for w in unknown_words if w.isalpha() and len(w) in TYPO_LENGTHS and not is_unspaced(w)
    ]
    candidates = [
        {
            term: spelling
            for spelling in _one_slip_from(word)
            for term in main_terms(spelling, scope.languages)
        }
        for word in words[:MOST_TYPOS]
    ]
    found = read_postings(scope, (term for spellings in candidates for term in spellings))
    known = [
        sorted(spellings.keys() & found.keys(), key=lambda term: found[term].frequency)
        for spellings in candidates
    ]
    return [spellings[terms[-1]] for spellings, terms in zip(candidates, known, strict=True) if terms]


def _one_slip_from(word: str) -> Iterator[str]:
    letters = sorted({*word, *(CYRILLIC if word[0] in CYRILLIC else string.ascii_lowercase)})
    for at in range(len(word) + 1):
        before, after = word[:at], word[at:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        for letter in letters:
            yield before + letter + after
            yield before + letter + after[1:]
