"""BM25 over postings that were read."""

import math
from dataclasses import dataclass

import numpy as np

from retrieval.lookup import ChunkKey
from retrieval.postings import Occurrences
from retrieval.scope import Extent

K1, B = 1.2, 0.6


def rarity(frequency: float, total: float) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(total - frequency, 0) + 0.5) / (frequency + 0.5))


@dataclass(frozen=True)
class KeywordScores:
    """For each chunk that has any of the terms, sorted by `keys`."""

    keys: np.ndarray  # The chunk set in the high half, and the position in the low one.
    scores: np.ndarray

    def best(self, count: int, chunk_sets: list[int] | None = None) -> dict[ChunkKey, float]:
        rows = (
            np.arange(len(self.keys))
            if chunk_sets is None
            else np.flatnonzero(np.isin(self.keys >> 32, chunk_sets))
        )
        rows = rows[np.argsort(-self.scores[rows], kind="stable")[:count]]
        return {ChunkKey(*divmod(int(self.keys[row]), 2**32)): float(self.scores[row]) for row in rows}

    def of(self, key: ChunkKey) -> float:
        packed = (key.chunk_set << 32) + key.position
        row = self.keys.searchsorted(packed)
        return float(self.scores[row]) if row < len(self.keys) and self.keys[row] == packed else 0.0


def packed_keys(occurrences: Occurrences) -> np.ndarray:
    return (occurrences.chunk_sets << 32) + occurrences.details["position"]


def bm25(postings: dict[str, Occurrences], weights: dict[str, float], extent: Extent) -> KeywordScores:
    """`weights` holds each term's rarity, times its weight in the question."""
    keys, gains = [np.empty(0, np.int64)], [np.empty(0)]
    for term in weights.keys() & postings.keys():
        frequency, length = postings[term].details["frequency"], postings[term].details["length"]
        damping = K1 * (1 - B + B * length / max(extent.mean_length, 1))
        keys.append(packed_keys(postings[term]))
        gains.append(weights[term] * frequency * (K1 + 1) / (frequency + damping))
    distinct, rows = np.unique(np.concatenate(keys), return_inverse=True)
    return KeywordScores(distinct, np.bincount(rows, np.concatenate(gains), len(distinct)))
