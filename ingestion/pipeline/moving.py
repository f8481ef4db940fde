"""Moves documents to another collection. Each collection has its own vectors, so they are embedded anew."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from foundation.errors import Conflict
from ingestion.corpus import audit, in_force
from ingestion.corpus.editing import lock_documents
from ingestion.corpus.queueing import chunking_of, queue_reading
from ingestion.index import backfill, embedders
from ingestion.models import (
    ChunkSet,
    Collection,
    Document,
    Duplicate,
    Embedding,
    Fingerprint,
    Link,
    Status,
    Version,
)
from ingestion.pipeline.publishing import note_languages

MOST_AT_ONCE = 1000  # Documents in one bulk action.


@transaction.atomic
def move_documents(documents: Sequence[Document], target: Collection, user: User) -> int:
    """All of them or none. Returns how many were not there already."""
    lock_documents(documents)
    moving = [document for document in documents if document.collection_id != target.id]
    _check_keys(moving, target)
    _check_links(moving)
    pairs = Duplicate.objects.filter(Q(newer__in=moving) | Q(older__in=moving))
    pairs.exclude(newer__in=moving, older__in=moving).delete()
    origins = {document.collection for document in moving}
    for document in moving:
        _move(document, target, user)
    for origin in origins:
        embedders.finish_move(origin)  # Its change of embedder may have waited for these.
    return len(moving)


def _check_keys(moving: list[Document], target: Collection) -> None:
    keys = [document.key for document in moving if document.key]
    taken = set(target.documents.filter(key__in=keys).values_list("key", flat=True))
    for key in keys:
        if key in taken:
            raise Conflict(
                f"“{target}” would have two documents with the key “{key}”, counting its trash. "
                "Delete one of them for good first."
            )
        taken.add(key)


def _check_links(moving: list[Document]) -> None:
    """Moving one end of a link would silently bring a superseded document back into force."""
    touching = Link.objects.filter(Q(newer__in=moving) | Q(older__in=moving))
    while cut := touching.exclude(newer__in=moving, older__in=moving).first():
        staying = cut.older if cut.newer in moving else cut.newer
        if not staying.trashed_at:
            raise Conflict(f"“{cut.newer}” {cut.kind} “{cut.older}”. Move both, or remove that link first.")
        in_force.detach(staying)


def _move(document: Document, target: Collection, user: User) -> None:
    origin = document.collection
    # Each owner's log has an entry, and neither learns the name of the other's collection.
    audit.record(user, "moved", document, "Out of this collection")
    document.collection = target
    document.save(update_fields=["collection"])
    audit.record(user, "moved", document, "Into this collection")
    if document.chunk_set:
        _embed_again(document, document.chunk_set)
    if _reading_rules(origin) != _reading_rules(target):
        for version in (document.version, document.pending):
            if version and version.status != Status.FAILED:
                queue_reading(version)


def _embed_again(document: Document, chunk_set: ChunkSet) -> None:
    readings = ChunkSet.objects.filter(version__document=document)
    Embedding.objects.filter(chunk_set__in=readings).delete()
    Fingerprint.objects.filter(chunk_set__in=readings).delete()
    readings.update(embedded_by=[])
    Version.objects.filter(id=chunk_set.version_id).update(status=Status.SEARCHABLE)
    note_languages(document.collection_id, set(chunk_set.chunks.values_list("language", flat=True)))
    backfill.start(document, chunk_set)


def _reading_rules(collection: Collection) -> tuple[object, ...]:
    return collection.redact, collection.write_context, chunking_of(collection)
