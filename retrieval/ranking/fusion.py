"""Puts all that speaks for a chunk on one scale."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from foundation.inference.weights import fitted_weights
from ingestion.text.blocks import Kind
from retrieval.passages import ChunkKey, Passage
from retrieval.ranking.closeness import Closeness
from retrieval.ranking.figures import figures_in

WEIGHTS = fitted_weights(__file__)
PAIR_WEIGHT = 1.6  # Beside a BM25 score.
LEAST_DISTANCE = 0.01  # Nearer than this, rounding decides.

Scores = dict[ChunkKey, float]


class Signals(NamedTuple):
    """Each has a value from 0 to 1 for each chunk. A chunk's score is their weighted sum.

    Where even the best chunk has few of the question's words, the asker has used other words than the
    documents do. Each search therefore has one weight for that case, and one for a close match.
    """

    keyword_if_close: np.ndarray
    keyword_if_loose: np.ndarray
    keyword_among_tables: np.ndarray
    vector_if_close: np.ndarray
    vector_if_loose: np.ndarray
    vector_among_tables: np.ndarray  # Vectors tell tables apart poorly.
    document: np.ndarray  # How near in meaning the nearest chunk of its document is.
    named: np.ndarray  # How surely the question names that document.
    # With a proper name or a year, that document is meant. A mere subject may be elsewhere too.
    named_in_capitals: np.ndarray
    named_with_year: np.ndarray
    opens: np.ndarray  # It starts with its heading. A section says the main thing first.
    numbers: np.ndarray  # These three are those of `Figures`.
    long_numbers_with_year: np.ndarray
    repeated: np.ndarray
    together: np.ndarray  # And these are those of `Closeness`.
    heading: np.ndarray
    row: np.ndarray


class Fusion:
    """Scores the hits of both searches. It learns more of the better ones, step by step."""

    def __init__(self, keyword: Scores, full_score: float, vector: Scores, has_year: bool) -> None:
        self._rows = {key: row for row, key in enumerate(sorted({*keyword, *vector}))}
        self._words = np.array([keyword.get(key, 0) for key in self._rows], float)
        self._meaning = np.array([vector.get(key, np.nan) for key in self._rows])
        self._full_score, self._has_year = full_score or 1, has_year
        self._tabular = 0.5  # The share of the best chunks that have tables, once that is known.
        self._signals = Signals(*np.zeros((len(Signals._fields), len(self._rows))))

    def note_names(self, affinities: dict[int, float], in_capitals: float) -> None:
        signals = self._signals
        signals.named[:] = [affinities.get(key.chunk_set, 0) for key in self._rows]
        signals.named_in_capitals[:] = signals.named * in_capitals
        signals.named_with_year[:] = signals.named * self._has_year

    def note_tables(self, best: Collection[Passage]) -> None:
        self._tabular = sum(passage.has_table for passage in best) / (len(best) or 1)

    def note_substance(self, passages: Collection[Passage]) -> None:
        for passage, figures in zip(passages, figures_in(passages), strict=True):
            row, signals = self._rows[passage.key], self._signals
            signals.opens[row] = passage.parts[0].kind is Kind.HEADING
            signals.numbers[row], signals.repeated[row] = figures.numbers, figures.repeated
            signals.long_numbers_with_year[row] = figures.long_numbers * self._has_year

    def note_closeness(self, key: ChunkKey, found: Closeness) -> None:
        row, signals = self._rows[key], self._signals
        self._words[row] += PAIR_WEIGHT * found.pairs
        signals.together[row] = found.together
        signals.heading[row], signals.row[row] = found.heading, found.row

    def scores(self) -> Scores:
        """Best first."""
        scores = np.dot([WEIGHTS[name] for name in Signals._fields], self._weighed()).tolist()
        return dict(sorted(zip(self._rows, scores, strict=True), key=lambda item: -item[1]))

    def signals_of(self, passages: Iterable[Passage]) -> dict[Passage, np.ndarray]:
        weighed = self._weighed()
        return {passage: weighed[:, self._rows[passage.key]] for passage in passages}

    def _weighed(self) -> np.ndarray:
        """Scores, unlike ranks, say how far ahead the best one is. A chunk with no vector goes by its keywords."""
        top = self._words.max(initial=0) or 1
        words = self._words / top
        meaning = np.where(np.isnan(self._meaning), words, self._meaning)
        close = min(top / self._full_score, 1) * (1 - self._tabular)
        cases = close, 1 - self._tabular - close, self._tabular
        _, documents = np.unique(np.array([key.chunk_set for key in self._rows], int), return_inverse=True)
        nearest = np.zeros_like(meaning)
        np.maximum.at(nearest, documents, meaning)
        searches = [*np.outer(cases, words), *np.outer(cases, meaning), nearest[documents]]
        return np.array([*searches, *self._signals[len(searches) :]])


def nearness(cosines: Scores) -> Scores:
    """1 for the nearest chunk, and 0 at twice its distance.

    Each embedder has its own range of cosines, but the ratios of its distances are much like another's.
    Where many chunks are about as near, meaning so decides little between them.
    """
    distances = {key: max(1 - cosine, LEAST_DISTANCE) for key, cosine in cosines.items()}
    least = min(distances.values(), default=0)
    return {key: max(2 * least / distance - 1, 0) for key, distance in distances.items()}
