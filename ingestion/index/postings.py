"""The format of postings.

A row holds the occurrences of one term in one chunk set. That is a sixth of the rows that one a chunk
would take, and it tells search which documents are about a term. All collections share a term's key, so
that looking it up costs the same however many are searched.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ingestion.index.terms import term_hash

OCCURRENCE = np.dtype([("position", "<u4"), ("frequency", "u1"), ("length", "<u2")])
MOST_IN_A_ROW = 256  # Occurrences. A row has to fit into an index, so more take several.


@dataclass(frozen=True)
class Postings:
    """A set's postings, as arrays sorted by term."""

    hashes: np.ndarray
    occurrences: np.ndarray
    term_count: int

    def rows(self) -> Iterator[tuple[int, bytes]]:
        hashes, starts = np.unique(self.hashes, return_index=True)
        data, longest = self.occurrences.tobytes(), MOST_IN_A_ROW * OCCURRENCE.itemsize
        bounds = np.append(starts * OCCURRENCE.itemsize, len(data)).tolist()
        for hashed, start, end in zip(hashes.tolist(), bounds, bounds[1:], strict=False):
            for at in range(start, end, longest):
                yield hashed, data[at : min(at + longest, end)]


def postings_of(chunks: Iterable[list[str]]) -> Postings:
    """From each chunk's terms, in order of position."""
    hashed = lru_cache(maxsize=100_000)(term_hash)
    hashes, frequencies, distinct, lengths = array("q"), array("I"), [], []
    for terms in chunks:
        counts = Counter(terms)
        hashes.extend(map(hashed, counts))
        frequencies.extend(counts.values())
        distinct.append(len(counts))
        lengths.append(len(terms))
    occurrences = np.empty(len(hashes), OCCURRENCE)
    occurrences["position"] = np.repeat(np.arange(len(distinct)), distinct)
    occurrences["frequency"] = np.minimum(frequencies, 2**8 - 1)
    occurrences["length"] = np.repeat(np.minimum(lengths, 2**16 - 1), distinct)
    order = np.argsort(hashes, kind="stable")
    return Postings(np.asarray(hashes)[order], occurrences[order], sum(lengths))
