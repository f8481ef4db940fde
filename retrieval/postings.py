"""Reads the postings of a question's terms, within its scope and within a budget."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from django.db import connection

from ingestion.index.postings import OCCURRENCE
from ingestion.index.terms import term_hash
from retrieval.extent import Extent, array_text
from retrieval.scope import Scope

# A document has about one row for a term, and a term that more have says little.
# It is read for the newest ones, and later for the candidates.
ROWS_PER_TERM = 2000

# Most of the spellings that are tried for a typo are in no document at all. One probe each rules those out.
_READ = """
    WITH keys AS MATERIALIZED (
        SELECT term FROM unnest(%s::bigint[]) AS asked (term)
        WHERE (SELECT max(chunk_set_id) FROM ingestion_posting WHERE term = asked.term) IS NOT NULL
    )
    SELECT keys.term, found.* FROM keys, LATERAL (
        SELECT string_agg(int8send(chunk_set_id) || int4send(length(occurrences)), ''),
            string_agg(occurrences, '')
        FROM (
            SELECT chunk_set_id, occurrences FROM ingestion_posting WHERE term = keys.term AND {in_scope}
            ORDER BY chunk_set_id DESC LIMIT %s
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
        others = ~np.isin(self.chunk_sets, more.chunk_sets)
        chunk_sets = np.concatenate([self.chunk_sets[others], more.chunk_sets])
        details = np.frombuffer(self.details.compress(others).tobytes() + more.details.tobytes(), OCCURRENCE)
        return Occurrences(chunk_sets, details, len(chunk_sets) / self.frequency)


Postings = dict[str, Occurrences]


def read_postings(scope: Scope, terms: Iterable[str], chunk_sets: list[int] | None = None) -> Postings:
    """For the terms that occur in the scope, or in these of its chunk sets."""
    terms_by_key = {term_hash(term): term for term in terms}
    if not terms_by_key:
        return {}
    extent = scope.extent if chunk_sets is None else Extent.of(chunk_sets)
    with connection.cursor() as cursor:
        cursor.execute(_READ.format(in_scope=extent.condition), [array_text(terms_by_key), ROWS_PER_TERM])
        return {
            terms_by_key[key]: _unpacked(extent, np.frombuffer(sizes, _SIZE), details)
            for key, sizes, details in cursor
        }


def _unpacked(extent: Extent, sizes: np.ndarray, details: bytes) -> Occurrences:
    chunk_sets = np.repeat(sizes["chunk_set"].astype(np.int64), sizes["bytes"] // OCCURRENCE.itemsize)
    share = extent.share_from(chunk_sets.min()) if len(sizes) == ROWS_PER_TERM else 1.0
    return Occurrences(chunk_sets, np.frombuffer(details, OCCURRENCE), share)
