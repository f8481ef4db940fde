"""What one question may search. Permissions and filters are settled here, before anything is ranked."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from uuid import UUID

from django.contrib.auth.models import User
from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Count, Max, Min, Q, QuerySet
from django.utils import timezone

from ingestion.access import collections_for
from ingestion.in_force import out_of_force
from ingestion.metadata import FACET_NAMES, facet, field_facet
from ingestion.models import ChunkSet, Collection, Document
from ingestion.models.documents import WITHHELD
from rag_project.foundation.errors import NotFound
from retrieval.filters import Filters

MOST_COUNTED = 2000  # Documents. The size of a larger scope is estimated from this many.


@dataclass(frozen=True)
class Extent:
    """How much a scope holds, and how SQL picks it out."""

    chunk_sets: list[int] | None  # None for all that the scope's collections hold, less `excluded`.
    documents: int
    chunks: int
    mean_length: float  # Terms in a chunk.
    id_range: tuple[int, int]  # Of its chunk sets.
    excluded: Sequence[int] = ()


@dataclass(frozen=True)
class Scope:
    collections: list[Collection]
    condition: Q  # On documents.
    day: datetime.date | None = None  # Only what is in force then. None for any time.

    @property
    def documents(self) -> QuerySet[Document]:
        return self._published.filter(self.condition).exclude(self._left_out)

    @property
    def _published(self) -> QuerySet[Document]:
        return Document.objects.filter(collection__in=self.collections, chunk_set__isnull=False)

    @property
    def _left_out(self) -> Q:
        return WITHHELD | out_of_force(self.day) if self.day else WITHHELD

    @property
    def llm_allowed(self) -> bool:
        return all(collection.allow_llm for collection in self.collections)

    @property
    def languages(self) -> set[str]:
        return {language for collection in self.collections for language in collection.languages}

    def only(self, document_ids: Iterable[UUID]) -> "Scope":
        return replace(self, condition=self.condition & Q(id__in=list(document_ids)))

    @cached_property
    def extent(self) -> Extent:
        sample = list(
            self.documents.values_list("chunk_set", "chunk_set__chunk_count", "chunk_set__term_count")[
                :MOST_COUNTED
            ]
        )
        ids = [row[0] for row in sample]
        chunks, terms = (sum(row[column] for row in sample) for column in (1, 2))
        mean_length = terms / max(chunks, 1)
        if len(sample) < MOST_COUNTED:
            return Extent(ids, len(ids), chunks, mean_length, (min(ids, default=0), max(ids, default=0)))
        whole = self.documents.aggregate(
            count=Count("chunk_set"), first=Min("chunk_set"), last=Max("chunk_set")
        )
        estimate = chunks * whole["count"] // len(sample)
        extent = Extent(None, whole["count"], estimate, mean_length, (whole["first"], whole["last"]))
        if self.condition:
            return replace(extent, chunk_sets=_chunk_set_ids(self.documents))
        return replace(extent, excluded=self._excluded())

    def _excluded(self) -> list[int]:
        """Past readings too: their vectors stay until those of the live one are done."""
        left_out = self._published.filter(self._left_out)
        return list(ChunkSet.objects.filter(version__document__in=left_out).values_list("id", flat=True))


def _chunk_set_ids(documents: QuerySet[Document]) -> list[int]:
    return documents.aggregate(ids=ArrayAgg("chunk_set"))["ids"] or []


def scope_for(
    user: User,
    collection_ids: Sequence[UUID] = (),
    filters: Filters | None = None,
    as_of: datetime.date | None = None,
) -> Scope:
    """With no ids, every collection that the user may read."""
    visible = collections_for(user).select_related("embedder")
    collections = list(visible.filter(id__in=collection_ids) if collection_ids else visible)
    if len(collections) < len(set(collection_ids)):
        raise NotFound("One of these collections does not exist, or it is not shared with you.")
    condition = _condition(filters or Filters())
    if redacted := [collection for collection in collections if collection.redact]:
        # From the moment that redaction is switched on, what is not yet redacted stays out.
        condition &= ~Q(collection__in=redacted) | Q(chunk_set__redacted=True)
    return Scope(collections, condition, as_of or timezone.localdate())


def _condition(filters: Filters) -> Q:
    alternatives = [[facet(name, value) for value in getattr(filters, name)] for name in FACET_NAMES]
    alternatives += [[field_facet(key, value) for value in values] for key, values in filters.fields.items()]
    others = {"id__in": filters.documents, "date__gte": filters.date_from, "date__lte": filters.date_to}
    return Q(
        *(Q(facets__overlap=facets) for facets in alternatives if facets),
        **{lookup: value for lookup, value in others.items() if value},
    )
