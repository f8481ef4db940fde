"""Puts the two searches on one scale, and keeps the results varied."""

import heapq
from collections.abc import Iterable
from dataclasses import replace

from retrieval.passages import ChunkKey, Passage

KEYWORD_SHARE = 2 / 3
# If even the best chunk has under this share of the question's words, keywords get less say.
WEAK_KEYWORD_MATCH = 0.3
LAST_VECTOR_HIT = 0.4  # What the last of the nearest vectors counts, where the first counts 1.
NEIGHBOUR_PENALTY = 0.2

Scores = dict[ChunkKey, float]


def scaled_keyword(scores: Scores, full_score: float) -> Scores:
    top = max(max(scores.values(), default=0), WEAK_KEYWORD_MATCH * full_score, 1e-9)
    return {key: score / top for key, score in scores.items()}


def scaled_vector(cosines: Scores, hits: int) -> Scores:
    """Each embedder has its own range of cosines, so they count only relative to its nearest hits."""
    nearest = heapq.nlargest(hits, cosines.values())
    if not nearest:
        return {}
    slope = (1 - LAST_VECTOR_HIT) / max(nearest[0] - nearest[-1], 0.05)
    return {key: max(1 - slope * (nearest[0] - cosine), 0) for key, cosine in cosines.items()}


def fuse(keyword: Scores, vector: Scores, keyword_share: float = KEYWORD_SHARE) -> Scores:
    """Scores, unlike ranks, say how far ahead the best one is. A chunk with no vector yet goes by its keywords."""
    return {
        key: keyword_share * keyword.get(key, 0) + (1 - keyword_share) * vector.get(key, keyword.get(key, 0))
        for key in {*keyword, *vector}
    }


def by_score(passages: Iterable[Passage]) -> list[Passage]:
    return sorted(passages, key=lambda passage: (-passage.score, passage.key))


def collapsed(ranked: list[Passage]) -> list[Passage]:
    """Passages with the same text become one. Near copies stay apart: "may" and "may not" are near copies."""
    groups: dict[str, list[Passage]] = {}
    for passage in ranked:
        groups.setdefault(" ".join(passage.text.casefold().split()), []).append(passage)
    return [replace(best, copies=tuple(others)) for best, *others in groups.values()]


def spread_out(ranked: list[Passage], penalty: float = NEIGHBOUR_PENALTY) -> list[Passage]:
    """Each passage loses score for every better one that is its neighbour."""
    return by_score(
        replace(
            passage, score=passage.score - penalty * sum(_are_neighbours(passage, p) for p in ranked[:index])
        )
        for index, passage in enumerate(ranked)
    )


def _are_neighbours(one: Passage, other: Passage) -> bool:
    if one.chunk_set_id != other.chunk_set_id:
        return False
    if one.pages:
        return one.pages[0] in other.pages
    return abs(one.position - other.position) == 1 and one.section == other.section
