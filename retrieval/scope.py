"""What one question may search. Permissions and filters are settled here, before anything is ranked."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from uuid import UUID

import numpy as np
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Aggregate, BinaryField, BooleanField, Func, Q, QuerySet, UUIDField, Value
from django.utils import timezone

from foundation.database.connection import snapshot
from foundation.errors import NotFound
from ingestion.corpus.access import cleared_for, collections_for, note_reading
from ingestion.corpus.in_force import out_of_force
from ingestion.corpus.links import amendments_of
from ingestion.corpus.metadata import FACET_NAMES, facet, field_facet
from ingestion.models import Collection, Document, Embedder
from ingestion.models.documents import WITHHELD
from retrieval.extent import Extent, array_text
from retrieval.filters import Filters


@dataclass(frozen=True)
class Scope:
    collections: list[Collection]
    condition: Q  # On documents.
    day: datetime.date | None = None  # The day asked about. None for today.
    chosen: Sequence[UUID] = ()  # Documents that the asker picked, as opposed to their amendments.
    cleared: Q = field(default_factory=Q)  # The part of `condition` that redaction asks for.

    @property
    def documents(self) -> QuerySet[Document]:
        return self._published.filter(self.condition).exclude(self._left_out)

    @property
    def _published(self) -> QuerySet[Document]:
        # As one value, since the driver is slow with thousands.
        ids = Value(array_text(collection.id for collection in self.collections))
        any_of = Func(ids, template="ANY(%(expressions)s::uuid[])", output_field=UUIDField())
        in_scope = Func(
            "collection", any_of, template="%(expressions)s", arg_joiner=" = ", output_field=BooleanField()
        )
        return Document.objects.filter(in_scope, chunk_set__isnull=False)

    @property
    def _left_out(self) -> Q:
        if self.day:
            return WITHHELD | out_of_force(self.day)
        # Whoever picks a document means that one, even if it has been superseded.
        return WITHHELD | (out_of_force(timezone.localdate()) & ~Q(id__in=self.chosen))

    @property
    def llm_allowed(self) -> bool:
        return all(collection.allow_llm for collection in self.collections)

    @cached_property
    def languages(self) -> set[str]:
        return {language for collection in self.collections for language in collection.languages}

    @cached_property
    def embedders(self) -> dict[Embedder, Embedder | None]:
        """Those in use, each with the one that is replacing it, if any is. Each is loaded only once."""
        one_each = {
            c.embedder_id: c for c in sorted(self.collections, key=lambda c: bool(c.next_embedder_id))
        }
        return {c.embedder: c.next_embedder for c in one_each.values() if c.embedder}

    def only(self, document_ids: Iterable[UUID]) -> "Scope":
        return replace(self, condition=self.condition & Q(id__in=list(document_ids)))

    def amendments_of(self, document_ids: Iterable[UUID]) -> "Scope":
        """Whatever the filters say: they chose the documents, and an amendment is a part of its document."""
        condition = Q(id__in=amendments_of(document_ids)) & self.cleared
        return Scope(self.collections, condition, self.day, cleared=self.cleared)

    @contextmanager
    def held_still(self) -> Iterator[None]:
        """A replacement removes the chunks that an earlier `extent` names, so both are read at one moment."""
        vars(self).pop("extent", None)
        with snapshot():
            yield

    @cached_property
    def extent(self) -> Extent:
        if self.condition or self.chosen:  # It may depend on more than the documents' own rows.
            return self._listed()
        collections = tuple(collection.id for collection in self.collections)
        with snapshot():
            return _whole_extent(collections, self.day or timezone.localdate(), _stamp())

    def _listed(self) -> Extent:
        """What is left out is listed by itself, so that indexes alone give both lists."""
        passing, left_out = (_chunk_sets(self._published.filter(q)) for q in (self.condition, self._left_out))
        return Extent(np.sort(passing[~np.isin(passing, left_out)]))


@lru_cache(maxsize=32)
def _whole_extent(collections: tuple[UUID, ...], day: datetime.date, stamp: str) -> Extent:
    """Listing takes as long as there are documents, so it is done again only when the stamp is another."""
    return Scope([Collection(id=id) for id in collections], Q(), day)._listed()


def _stamp() -> str:
    """A trigger changes it with every statement that writes to the documents, in the same transaction."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT array_agg(id ORDER BY id)::text FROM ingestion_stamp")
        return cursor.fetchone()[0]


def _chunk_sets(documents: QuerySet[Document]) -> np.ndarray:
    packed = Aggregate(
        "chunk_set", template="string_agg(int8send(%(expressions)s), '')", output_field=BinaryField()
    )
    return np.frombuffer(documents.aggregate(ids=packed)["ids"] or b"", ">i8").astype(np.int64)


def scope_for(
    user: User,
    collection_ids: Sequence[UUID] = (),
    filters: Filters | None = None,
    as_of: datetime.date | None = None,
) -> Scope:
    """With no ids, every collection that the user may read. It holds what is in force on `as_of`, or today."""
    visible = collections_for(user)
    collections = list(visible.filter(id__in=collection_ids) if collection_ids else visible)
    if len(collections) < len(set(collection_ids)):
        raise NotFound("One of these collections does not exist, or it is not shared with you.")
    note_reading(user, [collection.id for collection in collections if collection.owner_id != user.pk])
    filters = filters or Filters()
    condition = _condition(filters)
    if amendments := amendments_of(filters.documents):
        condition |= Q(id__in=amendments)
    cleared = _is_redacted_where_due(user, collections)
    return Scope(collections, condition & cleared, as_of, filters.documents, cleared)


def _is_redacted_where_due(user: User, collections: list[Collection]) -> Q:
    """From the moment that redaction is switched on, what is not yet redacted stays out."""
    redacted = [collection for collection in collections if collection.redact]
    return (
        (~Q(collection__in=redacted) | Q(chunk_set__redacted=True)) & cleared_for(user) if redacted else Q()
    )


def _condition(filters: Filters) -> Q:
    alternatives = [[facet(name, value) for value in getattr(filters, name)] for name in FACET_NAMES]
    alternatives += [[field_facet(key, value) for value in values] for key, values in filters.fields.items()]
    others = {"id__in": filters.documents, "date__gte": filters.date_from, "date__lte": filters.date_to}
    return Q(
        *(Q(facets__overlap=facets) for facets in alternatives if facets),
        **{lookup: value for lookup, value in others.items() if value},
    )
