"""Keyword search: BM25 over postings."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from ingestion.index.terms import is_unspaced, main_terms, terms_of
from retrieval.extent import Extent
from retrieval.passages import ChunkKey
from retrieval.postings import Occurrences, read_postings
from retrieval.question.query import Query, subject_words
from retrieval.question.typos import common_words
from retrieval.scope import Scope

K1, B = 1.2, 0.6
GUESSED_TERM_WEIGHT = 0.7  # For a mended typo, which the asker did not type.
DOCUMENTS_COMPLETED = 300


class SubjectWord(NamedTuple):
    """One of a question's subject words."""

    text: str
    terms: frozenset[str]
    rarity: float  # From 0 to 1.
    # For a name that no dictionary has: the chunk sets that have it. None for any other word.
    named_in: frozenset[int] | None


class _Scored(NamedTuple):
    keys: np.ndarray  # Packed, and in order.
    scores: np.ndarray


def words_in(text: str, language: str, words: Sequence[SubjectWord]) -> list[SubjectWord]:
    """Those of a question's words that the text has."""
    terms = set(terms_of(text, language))
    return [word for word in words if word.terms & terms]


def share_in(text: str, language: str, words: Sequence[SubjectWord]) -> float:
    return share_of(words_in(text, language, words), words)


def share_of(some: Iterable[SubjectWord], words: Sequence[SubjectWord]) -> float:
    """Rare words count more."""
    return sum(word.rarity for word in some) / (sum(word.rarity for word in words) or 1)


class KeywordSearch:
    def __init__(self, scope: Scope, query: Query) -> None:
        self.scope, self.query = scope, query
        self.languages = scope.languages or {""}
        typed = self._terms(query.text)
        self.postings = read_postings(scope, typed)
        self.weights = {term: self._rarity(self.postings.get(term)) for term in typed}
        # What a chunk with each word once would score. A word has one stem for each language.
        self.full_score = sum(
            min((self.weights.get(term, 0) for term in main_terms(word, self.languages)), default=0)
            for word in set(subject_words(query.text))
        )

    def unknown_words(self) -> list[str]:
        words = subject_words(self.query.text)
        return [word for word in words if not main_terms(word, self.languages) & self.postings.keys()]

    def subject_of(self, text: str) -> list[SubjectWord]:
        words = []
        for word in dict.fromkeys(subject_words(text)):
            # Text without spaces has no words, so each pair of characters stands for one.
            pairs = [word[at : at + 2] for at in range(len(word) - 1)] if is_unspaced(word) else []
            for piece in pairs or [word]:
                terms = frozenset(main_terms(piece, self.languages))
                known = [self.postings[term] for term in terms & self.postings.keys()]
                rarity = min(map(self._rarity, known), default=self._rarity(None)) / self._rarity(None)
                is_name = (
                    self.query.is_english
                    and piece.istitle()
                    and piece.isalpha()
                    and piece.casefold() not in common_words()
                )
                chunk_sets = (chunk_set for found in known for chunk_set in found.chunk_sets.tolist())
                words.append(SubjectWord(piece, terms, rarity, frozenset(chunk_sets) if is_name else None))
        return words

    def add_guesses(self, texts: Iterable[str]) -> None:
        new = read_postings(self.scope, self._terms(" ".join(texts)) - self.weights.keys())
        self.postings |= new
        self.weights |= {term: GUESSED_TERM_WEIGHT * self._rarity(found) for term, found in new.items()}
        self._rescore()

    def narrow_to(self, chunk_sets: list[int], sure: float) -> None:
        """Weighs words by how rare they are in these documents, as surely as those are meant."""
        chunks = Extent.of(chunk_sets).chunks
        for term, found in self.postings.items():
            rarity = _rarity(int(np.isin(found.chunk_sets, chunk_sets).sum()), chunks)
            self.weights[term] *= 1 - sure + sure * rarity / self._rarity(found)
        self._rescore()

    def discount(self, shares: dict[str, float]) -> None:
        """Takes a share off each of these words' weights."""
        for term, share in {t: share for word, share in shares.items() for t in self._terms(word)}.items():
            self.weights[term] = self.weights.get(term, 0) * (1 - share)
        self._rescore()

    def complete_for(self, chunk_sets: Iterable[int]) -> None:
        """Reads the terms that were too common to read whole, for these sets and the best ones so far."""
        if common := [term for term, found in self.postings.items() if found.share_read < 1]:
            likely = {*chunk_sets, *(key.chunk_set for key in self.best(DOCUMENTS_COMPLETED))}
            for term, more in read_postings(self.scope, common, sorted(likely)).items():
                self.postings[term] = self.postings[term].including(more)
            self._rescore()

    def best(self, count: int, chunk_sets: list[int] | None = None) -> dict[ChunkKey, float]:
        return self._best(count, None if chunk_sets is None else np.isin(self._scored.keys >> 32, chunk_sets))

    def best_with(self, phrase: str, count: int) -> dict[ChunkKey, float]:
        """Of the chunks that have all the phrase's words, in any order."""
        with_each = [
            np.concatenate([self.postings[term].keys for term in terms] or [np.empty(0, np.int64)])
            for word in subject_words(phrase)
            for terms in [main_terms(word, self.languages) & self.postings.keys()]
        ]
        return self._best(count, np.isin(self._scored.keys, reduce(np.intersect1d, with_each)))

    def score_of(self, key: ChunkKey) -> float:
        packed = (key.chunk_set << 32) + key.position
        row = self._scored.keys.searchsorted(packed)
        return (
            float(self._scored.scores[row])
            if row < len(self._scored.keys) and self._scored.keys[row] == packed
            else 0.0
        )

    def _terms(self, text: str) -> set[str]:
        subject = " ".join(subject_words(text))
        return {term for language in self.languages for term in terms_of(subject, language)}

    def _rarity(self, found: Occurrences | None) -> float:
        return _rarity(found.frequency if found else 1, self.scope.extent.chunks)

    def _rescore(self) -> None:
        vars(self).pop("_scored", None)

    @cached_property
    def _scored(self) -> _Scored:
        keys, gains = [np.empty(0, np.int64)], [np.empty(0)]
        for term, found in self.postings.items():
            frequency = found.details["frequency"].astype(float)
            damping = K1 * (1 - B + B * found.details["length"] / max(self.scope.extent.mean_length, 1))
            keys.append(found.keys)
            gains.append(self.weights[term] * frequency * (K1 + 1) / (frequency + damping))
        distinct, rows = np.unique(np.concatenate(keys), return_inverse=True)
        return _Scored(distinct, np.bincount(rows, np.concatenate(gains), len(distinct)))

    def _best(self, count: int, among: np.ndarray | None) -> dict[ChunkKey, float]:
        rows = np.arange(len(self._scored.keys)) if among is None else np.flatnonzero(among)
        if len(rows) > count:
            rows = rows[np.argpartition(-self._scored.scores[rows], count)[:count]]
        return {
            ChunkKey(*divmod(int(self._scored.keys[row]), 2**32)): float(self._scored.scores[row])
            for row in rows
        }


def _rarity(frequency: float, chunks: int) -> float:
    return math.log(1 + (max(chunks - frequency, 0) + 0.5) / (frequency + 0.5))
