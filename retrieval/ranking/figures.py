"""What a passage's numbers tell. Most questions want a fact, and most facts that are asked for are numbers."""

import math
import re
from collections import defaultdict
from collections.abc import Collection
from itertools import filterfalse
from typing import NamedTuple

from ingestion.text.dates import YEAR
from retrieval.passages import Passage

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_IS_YEAR = re.compile(YEAR).fullmatch
_IS_LONG = re.compile(r"(?:\d\D?){4}").match  # Shorter numbers recur by chance.
MANY = 50


class Figures(NamedTuple):
    """Each counts different numbers, without years, from 0 for none to 1 for many."""

    numbers: float
    long_numbers: float
    # Long ones that other pages of its document have too. Their source has them all, and each page takes a few.
    repeated: float


def figures_in(passages: Collection[Passage]) -> list[Figures]:
    numbers = {passage.key: set(filterfalse(_IS_YEAR, _NUMBER.findall(passage.text))) for passage in passages}
    long = {key: set(filter(_IS_LONG, own)) for key, own in numbers.items()}
    pages: dict[tuple[int, str], set[object]] = defaultdict(set)
    for passage in passages:
        for number in long[passage.key]:
            pages[passage.chunk_set_id, number].add(passage.pages[:1] or passage.position)
    return [
        Figures(
            _how_many(len(numbers[key])),
            _how_many(len(own)),
            _how_many(sum(len(pages[key.chunk_set, number]) > 1 for number in own)),
        )
        for key, own in long.items()
    ]


def _how_many(count: int) -> float:
    return math.log1p(min(count, MANY)) / math.log1p(MANY)
