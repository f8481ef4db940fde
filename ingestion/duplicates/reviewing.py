"""The list of documents that look alike, and what an editor can decide about a pair."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from foundation.errors import NotFound
from ingestion.corpus import audit, links
from ingestion.corpus.access import collections_for, note_reading
from ingestion.duplicates.editions import make_next_version
from ingestion.models import Document, Duplicate, Link, StoredBlock
from ingestion.text.sentences import sentence_spans

MOST_DIFFERENCES = 30
MOST_BLOCKS_COMPARED = 5000


class Decision(StrEnum):
    KEEP_BOTH = "keep_both"
    NEWER_SUPERSEDES = "newer_supersedes"
    OLDER_SUPERSEDES = "older_supersedes"
    REPLACE = "replace"  # The newer becomes the older one's next version.


class Side(NamedTuple):
    document: Document
    sentences: list[str]  # The first of those that the other document lacks.
    more: int


def duplicates_for(user: User) -> QuerySet[Duplicate]:
    """The pairs that wait for a decision. A link settles a pair, and so does the end of either document."""
    pairs = Duplicate.objects.filter(
        decided=False,
        newer__collection__in=collections_for(user, editing=True).order_by(),
        newer__trashed_at=None,
        older__trashed_at=None,
    )
    # Until both are read, only their names are alike.
    pairs = pairs.exclude(
        Q(newer__chunk_set=None) | Q(older__chunk_set=None), level=Duplicate.Level.NEW_EDITION
    )
    newer, older, today = OuterRef("newer"), OuterRef("older"), timezone.localdate()
    linked = Link.objects.filter(Q(newer=newer, older=older) | Q(newer=older, older=newer))
    pairs = pairs.exclude(Exists(linked)).exclude(Q(newer__last_day__lt=today) | Q(older__last_day__lt=today))
    return pairs.select_related("newer__collection", "older").order_by("-id")


def editions_among(user: User, documents: Iterable[Document]) -> dict[UUID, Duplicate]:
    """For each of these documents that looks like a new edition of another, their pair."""
    levels = [Duplicate.Level.NEW_EDITION, Duplicate.Level.NEAR_COPY]
    pairs = duplicates_for(user).filter(newer__in=list(documents), level__in=levels)
    return {pair.newer_id: pair for pair in pairs}  # The first that was found wins.


def duplicate_for(user: User, duplicate_id: int) -> Duplicate:
    pair = duplicates_for(user).filter(id=duplicate_id).first()
    if pair is None:
        raise NotFound("This pair needs no decision any more, or it is not yours to edit.")
    note_reading(user, [pair.newer.collection_id])
    return pair


@transaction.atomic
def decide(pair: Duplicate, decision: Decision, user: User) -> None:
    Duplicate.objects.filter(id=pair.id).update(decided=True)
    match decision:
        case Decision.KEEP_BOTH:
            audit.record(user, "kept", pair.newer, f"Beside {pair.older}")
        case Decision.NEWER_SUPERSEDES:
            links.link(pair.newer, Link.Kind.SUPERSEDES, pair.older, user)
        case Decision.OLDER_SUPERSEDES:
            links.link(pair.older, Link.Kind.SUPERSEDES, pair.newer, user)
        case Decision.REPLACE:
            make_next_version(pair.newer, pair.older, user)


def differences(pair: Duplicate) -> list[Side]:
    """What only the older says, and what only the newer says. One “not” is easy to miss in two whole texts."""
    older, newer = _sentences(pair.older), _sentences(pair.newer)
    sides = []
    for document, own, other in ((pair.older, older, newer), (pair.newer, newer, older)):
        only = [sentence for sentence in own if sentence not in other]
        sides.append(Side(document, only[:MOST_DIFFERENCES], max(len(only) - MOST_DIFFERENCES, 0)))
    return sides


def _sentences(document: Document) -> dict[str, None]:
    blocks = StoredBlock.objects.filter(chunk_set=document.chunk_set_id)[:MOST_BLOCKS_COMPARED]
    return dict.fromkeys(
        " ".join(text[start:end].split())
        for text in blocks.values_list("text", flat=True)
        for start, end in sentence_spans(text)
    )
