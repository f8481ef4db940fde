"""Orders passages, and keeps the results varied."""

from collections.abc import Iterable
from dataclasses import replace

from retrieval.passages import Passage

NEIGHBOUR_PENALTY = 0.3


def by_score(passages: Iterable[Passage]) -> list[Passage]:
    return sorted(passages, key=lambda passage: (-passage.score, passage.key))


def collapsed(ranked: list[Passage]) -> list[Passage]:
    """Passages with the same text become one. Near copies stay apart: "may" and "may not" are near copies."""
    return [replace(best, copies=tuple(others)) for best, *others in _by_text(ranked)]


def first_distinct(ranked: Iterable[Passage], count: int) -> list[Passage]:
    """The passages of so many different texts, so that copies take nobody's place."""
    return [passage for copies in _by_text(ranked)[:count] for passage in copies]


def _by_text(passages: Iterable[Passage]) -> list[list[Passage]]:
    groups: dict[str, list[Passage]] = {}
    for passage in passages:
        groups.setdefault(" ".join(passage.text.casefold().split()), []).append(passage)
    return list(groups.values())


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
