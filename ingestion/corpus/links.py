"""One document supersedes or amends another."""

from collections.abc import Iterable
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from foundation.errors import Conflict, InvalidRequest, NotFound
from ingestion.corpus import audit, in_force
from ingestion.corpus.access import cleared_for
from ingestion.corpus.editing import lock_documents
from ingestion.models import Document, Link


def links_of(document_ids: Iterable[UUID]) -> QuerySet[Link]:
    """In both directions. Links stay inside a collection."""
    ids = list(document_ids)
    links = Link.objects.filter(
        Q(newer__in=ids) | Q(older__in=ids), newer__trashed_at=None, older__trashed_at=None
    )
    return links.select_related("newer", "older").order_by("id")


def links_for(user: User, document_ids: Iterable[UUID]) -> QuerySet[Link]:
    """Without those to a document that redaction still keeps from this user."""
    ends = (cleared_for(user, f"{end}__collection", f"{end}__chunk_set__") for end in ("newer", "older"))
    return links_of(document_ids).filter(*ends)


def link_of(document: Document, link_id: int) -> Link:
    found = links_of([document.id]).filter(id=link_id).first()
    if found is None:
        raise NotFound("This document has no such link.")
    return found


def amendments_of(document_ids: Iterable[UUID]) -> set[UUID]:
    """With the amendments of those amendments."""
    amending = Link.objects.filter(kind=Link.Kind.AMENDS, older__trashed_at=None)
    return _reachable(amending, set(document_ids))


def _reachable(links: QuerySet[Link], older: set[UUID]) -> set[UUID]:
    found: set[UUID] = set()
    while older:
        older = set(links.filter(older__in=older).values_list("newer", flat=True)) - found
        found |= older
    return found


@transaction.atomic
def link(newer: Document, kind: str, older: Document, user: User) -> Link:
    """Linking a pair again changes the kind of its link."""
    if newer == older:
        raise InvalidRequest("A document cannot supersede or amend itself. Choose another.")
    lock_documents([newer, older])
    if newer.collection_id != older.collection_id:
        raise InvalidRequest("Only documents of one collection can be linked. Move one of them first.")
    in_force.lock_links(newer.collection_id)
    if older.id in _reachable(Link.objects.all(), {newer.id}):
        raise Conflict(f"“{older}” already comes after “{newer}”. Remove that link first.")
    made, _ = Link.objects.update_or_create(
        newer=newer,
        older=older,
        defaults={"kind": kind},
        create_defaults={"kind": kind, "made_on": timezone.localdate()},
    )
    in_force.update_days(newer.collection_id, [newer.id, older.id])
    audit.record(user, "linked", newer, f"{kind.capitalize()} {older}")
    return made


@transaction.atomic
def unlink(made: Link, user: User) -> None:
    lock_documents([made.newer, made.older])
    in_force.lock_links(made.newer.collection_id)
    made.delete()
    in_force.update_days(made.newer.collection_id, [made.newer_id, made.older_id])
    audit.record(user, "unlinked", made.newer, f"No longer {made.kind} {made.older}")
