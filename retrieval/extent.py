"""Which chunk sets a search may read, and how SQL picks them out."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from django.db import connection

MOST_MEASURED = 1000  # Chunk sets. The size of more is estimated from this many.
LEAST_DENSITY = 0.25

_SIZES = """
    SELECT coalesce(avg(chunk_count), 0)::float, coalesce(avg(term_count), 0)::float
    FROM ingestion_chunkset WHERE id = ANY(%s::bigint[])
"""


@dataclass(frozen=True, eq=False)
class Extent:
    ids: np.ndarray  # Of the chunk sets, in order.

    @classmethod
    def of(cls, chunk_sets: Iterable[int]) -> Self:
        return cls(np.array(sorted(set(chunk_sets)), np.int64))

    @property
    def chunk_sets(self) -> list[int]:
        return self.ids.tolist()

    @property
    def documents(self) -> int:
        return len(self.ids)

    @property
    def chunks(self) -> int:
        return round(self._mean_sizes[0] * self.documents)

    @property
    def mean_length(self) -> float:
        """Terms in a chunk."""
        chunks, terms = self._mean_sizes
        return terms / chunks if chunks else 0

    @cached_property
    def condition(self) -> str:
        """On a column `chunk_set_id`. It holds nothing but numbers.

        Ids that lie far apart are looked up one by one. Where most ids of a range belong, it is quicker to
        read the range and test a bit for each row.
        """
        if not self.documents or self.documents < LEAST_DENSITY * (np.ptp(self.ids) + 1):
            # As a subquery, or the planner would weigh every id.
            return f"chunk_set_id = ANY((SELECT '{array_text(self.chunk_sets)}'::bigint[])::bigint[])"
        first, last = int(self.ids[0]), int(self.ids[-1])
        bits = np.packbits(self._belongs[first : last + 1], bitorder="little").tobytes().hex()
        # The planner may test a row's bit before its range.
        offset = f"least(greatest(chunk_set_id - {first}, 0), {last - first})"
        return f"chunk_set_id BETWEEN {first} AND {last} AND get_bit(decode('{bits}', 'hex'), {offset}) = 1"

    def holds(self, chunk_sets: np.ndarray) -> np.ndarray:
        return self._belongs.take(chunk_sets, mode="clip")

    def share_from(self, chunk_set: int) -> float:
        """The share of the sets that are this one or newer."""
        return 1 - int(self.ids.searchsorted(chunk_set)) / self.documents

    @cached_property
    def _belongs(self) -> np.ndarray:
        """By id. The last entry stands for all higher ones."""
        belongs = np.zeros(self.ids.max(initial=0) + 2, bool)
        belongs[self.ids] = True
        return belongs

    @cached_property
    def _mean_sizes(self) -> tuple[float, float]:
        with connection.cursor() as cursor:
            cursor.execute(_SIZES, [array_text(self.ids[:: self.documents // MOST_MEASURED + 1].tolist())])
            return cursor.fetchone()


def array_text(values: Iterable[object]) -> str:
    """The driver takes ten times as long to write a long list."""
    return f"{{{','.join(map(str, values))}}}"
