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
from django.utils import timezone

from foundation.database.locks import lock
from ingestion.models import Document, Link

ONE_DAY = datetime.timedelta(days=1)

Day = datetime.date | None  # None where there is no limit.


def out_of_force(day: datetime.date) -> Q:
    """On documents. Each half has a partial index."""
    return Q(first_day__gt=day) | Q(last_day__lt=day)


def lock_links(collection_id: UUID) -> None:
    lock(f"links {collection_id}")


def update_days(collection_id: UUID, document_ids: Iterable[UUID]) -> None:
    """Call in the transaction that changes these documents' dates or links, or whether they can answer."""
    ids = set(document_ids)
    links = _connected_links(ids)
    if links:
        lock_links(collection_id)
        links = _connected_links(ids)
    documents = Document.objects.in_bulk(ids | _ends(links))
    for document_id, days in _days(documents, links).items():
        if days != (documents[document_id].first_day, documents[document_id].last_day):
            Document.objects.filter(id=document_id).update(first_day=days[0], last_day=days[1])


def returning_without(document_ids: Iterable[UUID]) -> list[Document]:
    """The superseded documents that would be in force again if these went to the trash."""
    leaving = set(document_ids)
    links = _connected_links(leaving)
    documents = Document.objects.in_bulk(_ends(links))
    for id in leaving & documents.keys():
        documents[id].trashed_at = timezone.now()
    ended = [document for document in documents.values() if document.can_answer and not document.in_force]
    days = _days(documents, links)
    for document in ended:
        document.first_day, document.last_day = days[document.id]
    return [document for document in ended if document.in_force]


def _connected_links(document_ids: set[UUID]) -> set[Link]:
    links: set[Link] = set()
    seen, reached = set(document_ids), set(document_ids)
    while reached:
        touching = set(Link.objects.filter(Q(newer__in=reached) | Q(older__in=reached)))
        links |= touching
        reached = _ends(touching) - seen
        seen |= reached
    return links


def _ends(links: Iterable[Link]) -> set[UUID]:
    return {end for link in links for end in (link.newer_id, link.older_id)}


def _days(documents: dict[UUID, Document], links: set[Link]) -> dict[UUID, tuple[Day, Day]]:
    successors, amended, linked_on = defaultdict(list), defaultdict(list), defaultdict(list)
    for link in links:
        if link.kind == Link.Kind.SUPERSEDES:
            successors[link.older_id].append(link.newer_id)
            linked_on[link.newer_id].append(link.made_on)
        else:
            amended[link.newer_id].append(link.older_id)
    first = {
        id: document.effective_from or _implied_start(document, linked_on[id], id in amended)
        for id, document in documents.items()
    }
    superseded: dict[UUID, Day] = dict.fromkeys(documents)
    for id in TopologicalSorter(successors).static_order():
        # One that cannot answer displaces nothing itself, but what supersedes it still does.
        starts = (first[newer] for newer in successors[id] if documents[newer].can_answer)
        superseded[id] = _earliest(*starts, *(superseded[newer] for newer in successors[id]))
    for id in TopologicalSorter(amended).static_order():
        # An amendment goes when all that it amends is superseded. It outlives an expiry, which it may put off.
        ends = [superseded[older] for older in amended[id] if not documents[older].trashed_at]
        if ends and all(ends) and not documents[id].effective_until:
            superseded[id] = _earliest(superseded[id], max(filter(None, ends)))
    return {
        id: (first[id], _earliest(document.effective_until, _day_before(superseded[id])))
        for id, document in documents.items()
    }


def _day_before(day: Day) -> Day:
    return day and max(day, datetime.date.min + ONE_DAY) - ONE_DAY


def _implied_start(document: Document, linked_on: list[datetime.date], amends: bool) -> Day:
    """A successor or an amendment starts on the date that it was given. A successor without one, when linked."""
    if (linked_on or amends) and "date" in document.given:
        return document.date
    return _earliest(*linked_on)


def _earliest(*days: Day) -> Day:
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
    if ends := _ends(links):
        lock_links(document.collection_id)
        _bridge(document)
        links.delete()
        update_days(document.collection_id, ends)
