"""Reads the postings of a question's terms, within its scope and within a budget."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import connection

from ingestion.index.postings import OCCURRENCE, term_key
from ingestion.index.terms import term_hash
from retrieval.scope import Scope

# A term that more documents have says little. It is read for the newest ones, and later for the candidates.
DOCUMENTS_PER_TERM = 2000

_READ = """
    SELECT keys.term, found.* FROM unnest(%(keys)s::bigint[]) AS keys (term), LATERAL (
        SELECT string_agg(int8send(chunk_set_id) || int4send(length(occurrences)), ''),
            string_agg(occurrences, '')
        FROM (
            SELECT chunk_set_id, occurrences FROM ingestion_posting
            WHERE term = keys.term AND (%(everything)s OR chunk_set_id = ANY(%(sets)s::bigint[]))
                AND chunk_set_id <> ALL(%(excluded)s::bigint[])
            ORDER BY chunk_set_id DESC LIMIT %(limit)s
        ) AS newest
    ) AS found (sizes, occurrences) WHERE sizes IS NOT NULL
"""
_SIZE = np.dtype([("chunk_set", ">i8"), ("bytes", ">i4")])


@dataclass(frozen=True)
class Occurrences:
    """Where one term stands: one entry in each array for each chunk that has it."""

    chunk_sets: np.ndarray
    details: np.ndarray  # Of OCCURRENCE.
    share_read: float = 1.0  # Of the scope. Under 1, the term is too common to be read whole.

    @property
    def keys(self) -> np.ndarray:
        """The chunk set in the high half, and the position in the low one."""
        return (self.chunk_sets << 32) + self.details["position"]

    @property
    def frequency(self) -> float:
        """How many chunks of the scope have the term."""
        return len(self.chunk_sets) / self.share_read

    def including(self, more: "Occurrences") -> "Occurrences":
        _, rows = np.unique(np.concatenate([self.keys, more.keys]), return_index=True)
        chunk_sets = np.concatenate([self.chunk_sets, more.chunk_sets])[rows]
        return Occurrences(
            chunk_sets, np.concatenate([self.details, more.details])[rows], len(rows) / self.frequency
        )


Postings = dict[str, Occurrences]


def read_postings(scope: Scope, terms: Iterable[str], chunk_sets: list[int] | None = None) -> Postings:
    """For the terms that occur in the scope, or in these of its chunk sets."""
    terms_by_key = {term_key(c.id, term_hash(term)): term for term in set(terms) for c in scope.collections}
    if not terms_by_key:
        return {}
    sets = scope.extent.chunk_sets if chunk_sets is None else chunk_sets
    with connection.cursor() as cursor:
        arguments: dict[str, Any] = {
            "everything": sets is None,
            "sets": array_text(sets or []),
            "excluded": array_text(scope.extent.excluded),
            "limit": DOCUMENTS_PER_TERM,
        }
        cursor.execute(_READ, arguments | {"keys": array_text(terms_by_key)})
        rows = cursor.fetchall()
    by_term = defaultdict(list)
    for key, sizes, details in rows:
        by_term[terms_by_key[key]].append(_unpacked(scope, np.frombuffer(sizes, _SIZE), details))
    return {term: _joined(found) for term, found in by_term.items()}


def array_text(numbers: Iterable[int]) -> str:
    """The driver takes ten times as long to write a long list."""
    return f"{{{','.join(map(str, numbers))}}}"


def _unpacked(scope: Scope, sizes: np.ndarray, details: bytes) -> Occurrences:
    chunk_sets = np.repeat(sizes["chunk_set"].astype(np.int64), sizes["bytes"] // OCCURRENCE.itemsize)
    first, last = scope.extent.id_range
    share = (last - chunk_sets.min() + 1) / (last - first + 1) if len(sizes) == DOCUMENTS_PER_TERM else 1.0
    return Occurrences(chunk_sets, np.frombuffer(details, OCCURRENCE), float(np.clip(share, 1e-6, 1)))


def _joined(found: list[Occurrences]) -> Occurrences:
    chunk_sets = np.concatenate([each.chunk_sets for each in found])
    share = len(chunk_sets) / sum(each.frequency for each in found)
    return Occurrences(chunk_sets, np.concatenate([each.details for each in found]), share)
