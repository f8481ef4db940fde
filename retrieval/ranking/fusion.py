"""Puts the two searches on one scale, and keeps the results varied."""

import heapq
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from foundation.inference.weights import fitted_weights
from retrieval.passages import ChunkKey, Passage

WEIGHTS = fitted_weights(__file__)
LAST_VECTOR_HIT = 0.4  # What the last of the nearest vectors counts, where the first counts 1.
NEIGHBOUR_PENALTY = 0.2

Scores = dict[ChunkKey, float]


class Signals(NamedTuple):
    """What speaks for a chunk, each from 0 to 1. Its score is their weighted sum.

    Where even the best chunk has few of the question's words, the asker has used other words than the
    documents do. Each search therefore has one weight for that case, and one for a close match.
    """

    keyword_if_close: float = 0
    keyword_if_loose: float = 0
    vector_if_close: float = 0
    vector_if_loose: float = 0
    keyword_among_tables: float = 0  # Vectors tell tables apart poorly.
    vector_among_tables: float = 0
    named: float = 0  # How surely the question names the chunk's document.
    together: float = 0  # These three are those of `Closeness`.
    heading: float = 0
    row: float = 0

    @property
    def score(self) -> float:
        return sum(WEIGHTS[name] * value for name, value in zip(self._fields, self, strict=True))


def signals_of(
    keyword: Scores, full_score: float, vector: Scores, tabular: float = 0
) -> dict[ChunkKey, Signals]:
    """Scores, unlike ranks, say how far ahead the best one is. A chunk with no vector yet goes by its keywords."""
    top = max(keyword.values(), default=0) or 1
    close = min(top / (full_score or 1), 1) * (1 - tabular)
    loose = 1 - tabular - close
    signals = {}
    for key in {*keyword, *vector}:
        words = keyword.get(key, 0) / top
        meaning = vector.get(key, words)
        signals[key] = Signals(
            words * close, words * loose, meaning * close, meaning * loose, words * tabular, meaning * tabular
        )
    return signals


def scaled_vector(cosines: Scores, hits: int) -> Scores:
    """Each embedder has its own range of cosines, so they count only relative to its nearest hits."""
    nearest = heapq.nlargest(hits, cosines.values())
    if not nearest:
        return {}
    slope = (1 - LAST_VECTOR_HIT) / max(nearest[0] - nearest[-1], 0.05)
    return {key: max(1 - slope * (nearest[0] - cosine), 0) for key, cosine in cosines.items()}


def by_score(passages: Iterable[Passage]) -> list[Passage]:
    return sorted(passages, key=lambda passage: (-passage.score, passage.key))


def collapsed(ranked: list[Passage]) -> list[Passage]:
    """Passages with the same text become one. Near copies stay apart: "may" and "may not" are near copies."""
    groups: dict[str, list[Passage]] = {}
    for passage in ranked:
        groups.setdefault(" ".join(passage.text.casefold().split()), []).append(passage)
    return [replace(best, copies=tuple(others)) for best, *others in groups.values()]


def spread_out(ranked: list[Passage]) -> list[Passage]:
    """Each passage loses score for every better one that is its neighbour."""
    return by_score(
        replace(
            passage,
            score=passage.score
            - NEIGHBOUR_PENALTY * sum(_are_neighbours(passage, p) for p in ranked[:index]),
        )
        for index, passage in enumerate(ranked)
    )


def _are_neighbours(one: Passage, other: Passage) -> bool:
    if one.chunk_set_id != other.chunk_set_id:
        return False
    if one.pages:
        return one.pages[0] in other.pages
    return abs(one.position - other.position) == 1 and one.section == other.section
