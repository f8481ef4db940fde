"""How strongly a question points at each document, from 0 to 1. It only ever adds to a score.

A word names a document if it is in the document's label or opening, and if the corpus mentions it mostly
there. So a maker's name counts, and a word that merely happens to be on a first page does not.
"""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from ingestion.index.names import NamedIn, joined_words, name_term, period_term, years_in
from ingestion.index.terms import main_terms, words_of
from retrieval.postings import Occurrences, Postings, read_postings
from retrieval.question.query import Query, subject_words
from retrieval.scope import Scope

SURE = 0.8  # The evidence at which a name counts in full.
LIKELY = 0.4
ASSUMED_CONCENTRATION = 0.8  # For a name that the text cannot vouch for, such as two words joined.
OPENING_WEIGHT = 0.7
WIDESPREAD = 14  # Chunks. A name in an opening counts in full if this many of the document's have it too.
PERIOD_SHARE = 0.5
PERIOD_ALONE = 0.3
MOST_NAMED = 300  # A word that names more documents than this is no name.


class _Name(NamedTuple):
    words: range  # Which of the question's words.
    term: str
    capitalized: bool


class Naming(NamedTuple):
    affinities: dict[int, float] = {}  # By chunk set. Those that the question does not point at are left out.
    words: dict[str, float] = {}  # How surely each of the question's words names the likeliest document.
    periods: frozenset[str] = frozenset()  # Its words with years, if those choose among the documents.

    @property
    def proper_names(self) -> dict[str, float]:
        return {word: sure for word, sure in self.words.items() if not word.islower()}

    def subject_of(self, question: str) -> str:
        """The question without the names and years that choose its document."""
        names = {word for word, sure in self.proper_names.items() if sure > LIKELY} | self.periods
        return " ".join(piece for piece in question.split() if names.isdisjoint(words_of(piece)))


def naming_in(scope: Scope, query: Query, text_postings: Postings) -> Naming:
    if scope.extent.documents < 2:
        return Naming()
    words, years = subject_words(query.asked), sorted(map(int, years_in(query.asked)))
    names = _names(words, scope.languages)
    postings = read_postings(scope, (name_term(name.term) for name in names))
    chunk_counts = [_chunk_counts(word, scope.languages, text_postings) for word in words]
    evidence: dict[int, list[float]] = defaultdict(lambda: [0.0] * len(words))
    for name in names:
        found = postings.get(name_term(name.term))
        if found and found.frequency <= MOST_NAMED:
            for chunk_set, weight in _weights(name, found, chunk_counts, scope.extent.documents).items():
                for at in name.words:
                    evidence[chunk_set][at] = max(
                        evidence[chunk_set][at], weight / math.sqrt(len(name.words))
                    )
    totals = {chunk_set: total for chunk_set, by_word in evidence.items() if (total := sum(by_word))}
    best = max(totals.values(), default=0)
    certainty = min(best / SURE, 1)
    named = {chunk_set: certainty * min(total / (0.7 * best), 1) ** 2 for chunk_set, total in totals.items()}
    by_word = zip(words, max(evidence.values(), key=sum, default=[]), strict=False)
    sureness = {word: min(weight / SURE, 1) for word, weight in by_word if weight}
    if not years:
        return Naming(named, sureness)
    period = _periods(scope, years, sorted(named) if certainty == 1 else None)
    affinities = {
        chunk_set: named.get(chunk_set, 0) * (1 - PERIOD_SHARE + PERIOD_SHARE * period[chunk_set])
        + (1 - certainty) * PERIOD_ALONE * period[chunk_set]
        for chunk_set in {*named, *period}
    }
    if affinities and period[max(affinities, key=affinities.__getitem__)]:
        return Naming(affinities, sureness, frozenset(filter(years_in, words_of(query.text))))
    return Naming(affinities, sureness)  # The number may be a measure, or part of a code.


def _names(words: list[str], languages: set[str]) -> list[_Name]:
    spans = [*((at, at + 1, word) for at, word in enumerate(words)), *joined_words(words)]
    return [
        _Name(range(start, end), term, not any(word.islower() for word in words[start:end]))
        for start, end, text in spans
        if not years_in(text)
        for term in main_terms(text, languages)
    ]


def _chunk_counts(word: str, languages: set[str], postings: Postings) -> Counter[int]:
    counts: Counter[int] = Counter()
    for term in main_terms(word, languages) & postings.keys():
        chunk_sets, chunks = np.unique(postings[term].chunk_sets, return_counts=True)
        counts.update(dict(zip(chunk_sets.tolist(), chunks.tolist(), strict=True)))
    return counts


def _weights(
    name: _Name, found: Occurrences, chunk_counts: list[Counter[int]], documents: int
) -> dict[int, float]:
    chunk_sets = set(found.chunk_sets.tolist())
    labelled = set(found.chunk_sets[found.details["position"] == NamedIn.LABEL].tolist())
    counts = [chunk_counts[at] for at in name.words]
    mentions = counts[0].total() if len(counts) == 1 else 0
    measured = sum(counts[0][chunk_set] for chunk_set in chunk_sets) / mentions if mentions else 0
    weights = {}
    for chunk_set in chunk_sets:
        in_label = chunk_set in labelled
        assumed = (in_label and name.capitalized) if mentions else (in_label or name.capitalized)
        concentration = max(measured, ASSUMED_CONCENTRATION * assumed)
        # How much more of its mentions these documents hold than their share of the corpus would.
        surprise = concentration * math.log(max(concentration * documents / len(chunk_sets), 1))
        spread = min(max(min(count[chunk_set] for count in counts) - 2, 0) / (WIDESPREAD - 2), 1)
        weights[chunk_set] = (
            surprise * (1 if in_label else OPENING_WEIGHT * spread) * (1 if name.capitalized else 0.5)
        )
    return weights


def _periods(scope: Scope, years: list[int], chunk_sets: list[int] | None) -> dict[int, float]:
    """A document covers the years before its own too, so the latest year asked for fits best."""
    fits = {years[-1] + 1: 0.4} | dict.fromkeys(years, 0.5) | {years[-1]: 1.0}
    terms = {period_term(str(year)): fit for year, fit in fits.items()}
    period: dict[int, float] = defaultdict(float)
    for term, found in read_postings(scope, terms, chunk_sets).items():
        for chunk_set in found.chunk_sets.tolist():
            period[chunk_set] = max(period[chunk_set], terms[term])
    return period
