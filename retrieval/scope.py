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

from foundation.errors import NotFound
from ingestion.corpus.access import collections_for, note_reading
from ingestion.corpus.in_force import out_of_force
from ingestion.corpus.links import amendments_of
from ingestion.corpus.metadata import FACET_NAMES, facet, field_facet
from ingestion.models import ChunkSet, Collection, Document
from ingestion.models.documents import WITHHELD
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
    day: datetime.date | None = None  # The day asked about. None for today.
    chosen: Sequence[UUID] = ()  # Documents that the asker picked, as opposed to their amendments.

    @property
    def documents(self) -> QuerySet[Document]:
        return self._published.filter(self.condition).exclude(self._left_out)

    @property
    def _published(self) -> QuerySet[Document]:
        return Document.objects.filter(collection__in=self.collections, chunk_set__isnull=False)

    @property
    def _left_out(self) -> Q:
        if self.day:
            return WITHHELD | out_of_force(self.day)
        # Whoever picks a document means that one, even if it has been superseded.
        return WITHHELD | (out_of_force(timezone.localdate()) & ~Q(id__in=self.chosen))

    @property
    def llm_allowed(self) -> bool:
        return all(collection.allow_llm for collection in self.collections)

    @property
    def languages(self) -> set[str]:
        return {language for collection in self.collections for language in collection.languages}

    def only(self, document_ids: Iterable[UUID]) -> "Scope":
        return replace(self, condition=self.condition & Q(id__in=list(document_ids)))

    def amendments_of(self, document_ids: Iterable[UUID]) -> "Scope":
        """Whatever the filters say: they chose the documents, and an amendment is a part of its document."""
        condition = Q(id__in=amendments_of(document_ids)) & _is_redacted_where_due(self.collections)
        return Scope(self.collections, condition, self.day)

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
        whole = self._whole_extent()
        return replace(whole, chunks=chunks * whole.documents // len(sample), mean_length=mean_length)

    def _whole_extent(self) -> Extent:
        """Unfiltered, it names only what is left out. Indexes give both that and the count."""
        counted = self.documents if self.condition else self._published
        whole = counted.aggregate(count=Count("chunk_set"), first=Min("chunk_set"), last=Max("chunk_set"))
        extent = Extent(None, whole["count"], 0, 0, (whole["first"], whole["last"]))
        if self.condition:
            return replace(extent, chunk_sets=counted.aggregate(ids=ArrayAgg("chunk_set"))["ids"] or [])
        # Past readings too: their vectors stay until those of the live one are done.
        left_out = ChunkSet.objects.filter(version__document__in=self._published.filter(self._left_out))
        owners = dict(left_out.values_list("id", "version__document"))
        return replace(extent, documents=extent.documents - len({*owners.values()}), excluded=list(owners))


def scope_for(
    user: User,
    collection_ids: Sequence[UUID] = (),
    filters: Filters | None = None,
    as_of: datetime.date | None = None,
) -> Scope:
    """With no ids, every collection that the user may read. It holds what is in force on `as_of`, or today."""
    visible = collections_for(user).select_related("embedder")
    collections = list(visible.filter(id__in=collection_ids) if collection_ids else visible)
    if len(collections) < len(set(collection_ids)):
        raise NotFound("One of these collections does not exist, or it is not shared with you.")
    note_reading(user, [collection.id for collection in collections])
    filters = filters or Filters()
    condition = _condition(filters)
    if amendments := amendments_of(filters.documents):
        condition |= Q(id__in=amendments)
    return Scope(collections, condition & _is_redacted_where_due(collections), as_of, filters.documents)


def _is_redacted_where_due(collections: list[Collection]) -> Q:
    """From the moment that redaction is switched on, what is not yet redacted stays out."""
    redacted = [collection for collection in collections if collection.redact]
    return ~Q(collection__in=redacted) | Q(chunk_set__redacted=True) if redacted else Q()


def _condition(filters: Filters) -> Q:
    alternatives = [[facet(name, value) for value in getattr(filters, name)] for name in FACET_NAMES]
    alternatives += [[field_facet(key, value) for value in values] for key, values in filters.fields.items()]
    others = {"id__in": filters.documents, "date__gte": filters.date_from, "date__lte": filters.date_to}
    return Q(
        *(Q(facets__overlap=facets) for facets in alternatives if facets),
        **{lookup: value for lookup, value in others.items() if value},
    )
