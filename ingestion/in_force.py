"""Which documents are in force on a day.

People give effective dates and links. From those, each document gets a first and a last day, so that a
question needs one comparison and no walk along the links.
"""

import datetime
from collections import defaultdict
from collections.abc import Iterable
from graphlib import TopologicalSorter
from uuid import UUID

from django.db.models import Q

from ingestion.locks import lock
from ingestion.models import Document, Link

ONE_DAY = datetime.timedelta(days=1)


def out_of_force(day: datetime.date) -> Q:
    """On documents. Each half has a partial index."""
    return Q(first_day__gt=day) | Q(last_day__lt=day)


def lock_links(collection_id: UUID) -> None:
    lock(f"links {collection_id}")


def update_days(collection_id: UUID, document_ids: Iterable[UUID]) -> None:
    """Call in the transaction that changes these documents' dates or links, or whether they can answer."""
    ids = set(document_ids)
    links = _succession(ids)
    if links:
        lock_links(collection_id)
        links = _succession(ids)
    ids |= {end for link in links for end in (link.newer_id, link.older_id)}
    documents = Document.objects.in_bulk(ids)
    for document_id, days in _days(documents, links).items():
        if days != (documents[document_id].first_day, documents[document_id].last_day):
            Document.objects.filter(id=document_id).update(first_day=days[0], last_day=days[1])


def _succession(document_ids: set[UUID]) -> set[Link]:
    """Every “supersedes” link that can be reached from these documents."""
    links: set[Link] = set()
    seen, reached = set(document_ids), set(document_ids)
    while reached:
        touching = Q(newer__in=reached) | Q(older__in=reached)
        links.update(Link.objects.filter(touching, kind=Link.Kind.SUPERSEDES))
        reached = {end for link in links for end in (link.newer_id, link.older_id)} - seen
        seen |= reached
    return links


def _days(
    documents: dict[UUID, Document], links: set[Link]
) -> dict[UUID, tuple[datetime.date | None, datetime.date | None]]:
    successors: dict[UUID, list[UUID]] = {document_id: [] for document_id in documents}
    linked_on = defaultdict(list)
    for link in links:
        successors[link.older_id].append(link.newer_id)
        linked_on[link.newer_id].append(link.made_on)
    days = {}
    takes_over: dict[UUID, datetime.date | None] = {}  # From the documents that it supersedes.
    for document_id in TopologicalSorter(successors).static_order():
        document = documents[document_id]
        first = document.effective_from or _implied_start(document, linked_on[document_id])
        superseded = _earliest(*(takes_over[successor] for successor in successors[document_id]))
        # One that cannot answer displaces nothing itself, but what supersedes it still does.
        takes_over[document_id] = _earliest(first if document.can_answer else None, superseded)
        last = superseded and max(superseded, datetime.date.min + ONE_DAY) - ONE_DAY
        days[document_id] = first, _earliest(document.effective_until, last)
    return days


def _implied_start(document: Document, linked_on: list[datetime.date]) -> datetime.date | None:
    """A successor with no effective date starts on the date it was given, or else on the day it was linked."""
    if linked_on and "date" in document.given:
        return document.date
    return _earliest(*linked_on)


def _earliest(*days: datetime.date | None) -> datetime.date | None:
    return min(filter(None, days), default=None)


def _bridge(document: Document) -> None:
    """What a document superseded must not come back beside its successor when it goes."""
    supersedes = Link.Kind.SUPERSEDES
    Link.objects.bulk_create(
        [
            Link(newer_id=above.newer_id, older_id=below.older_id, kind=supersedes, made_on=above.made_on)
            for above in document.links_to_newer.filter(kind=supersedes)
            for below in document.links_to_older.filter(kind=supersedes)
        ],
        ignore_conflicts=True,
    )


def detach(document: Document) -> None:
    """Takes a locked document out of its links."""
    links = Link.objects.filter(Q(newer=document) | Q(older=document))
    if ends := {end for pair in links.values_list("newer", "older") for end in pair}:
        lock_links(document.collection_id)
        _bridge(document)
        links.delete()
        update_days(document.collection_id, ends)
