"""The trash, which hides, and deleting, which removes text, vectors, quotes in answers and the originals."""

import datetime
import itertools
import logging
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from foundation.database.deleting import delete_whole
from foundation.storage import StorageUnavailable, store
from ingestion.corpus import audit, in_force
from ingestion.models import ChunkSet, Collection, Document, Version
from ingestion.models.collections import LONGEST_COLLECTION_NAME

TRASH_DAYS = 30

logger = logging.getLogger(__name__)


def trash_document(document: Document, user: User | None = None) -> None:
    _set_trashed(document, user, timezone.now())


def restore_document(document: Document, user: User | None = None) -> None:
    _set_trashed(document, user, None)


@transaction.atomic
def _set_trashed(document: Document, user: User | None, when: datetime.datetime | None) -> None:
    if Document.objects.filter(id=document.id, trashed_at__isnull=bool(when)).update(trashed_at=when):
        in_force.update_days(document.collection_id, [document.id])
        document.refresh_from_db(fields=["trashed_at", "first_day", "last_day"])
        audit.record(user, "trashed" if when else "restored", document)


@transaction.atomic
def trash_collection(collection: Collection, user: User | None = None) -> None:
    if Collection.objects.filter(id=collection.id, trashed_at=None).update(trashed_at=timezone.now()):
        collection.refresh_from_db(fields=["trashed_at"])
        audit.record(user, "trashed", collection)


@transaction.atomic
def restore_collection(collection: Collection, user: User | None = None) -> None:
    """If its name has been taken meanwhile, it gets a number."""
    others = Collection.objects.filter(owner=collection.owner_id, trashed_at=None)
    numbered = (f"{collection.name[: LONGEST_COLLECTION_NAME - 10]} ({n})" for n in itertools.count(2))
    names = itertools.chain([collection.name], numbered)
    name = next(name for name in names if not others.filter(name__iexact=name).exists())
    if (
        Collection.objects.filter(id=collection.id)
        .exclude(trashed_at=None)
        .update(trashed_at=None, name=name)
    ):
        collection.refresh_from_db(fields=["trashed_at", "name"])
        audit.record(user, "restored", collection)


@transaction.atomic
def delete_document(document: Document, user: User | None = None, reason: str = "") -> None:
    documents = Document.objects.filter(id=document.id)
    for locked in documents.select_for_update():  # Jobs take this lock before they write.
        audit.record(user, "deleted", locked, reason)
        in_force.detach(locked)
        _delete(documents)


@transaction.atomic
def delete_collection(collection: Collection, user: User | None = None) -> None:
    documents = Document.objects.filter(collection=collection.id)
    # Jobs take the same locks, in the same order, before they write. So none leaves rows behind.
    list(documents.select_for_update().values_list("id"))
    for locked in Collection.objects.select_for_update().filter(id=collection.id):
        audit.record(user, "deleted", locked, f"Documents: {documents.count()}")
        _delete(documents)
        delete_whole(Collection.objects.filter(id=locked.id))


def _delete(documents: QuerySet[Document]) -> None:
    names = list(Version.objects.filter(document__in=documents).values_list("file", flat=True))
    transaction.on_commit(partial(_delete_originals, names))
    delete_whole(documents, ChunkSet.objects.filter(version__document__in=documents))


def _delete_originals(names: list[str]) -> None:
    try:
        for name in names:
            store.delete(name)
    except StorageUnavailable as error:
        logger.warning("The originals of deleted documents are left to the sweep. %s", error.message)


def purge_trash() -> None:
    """Deletes what has been in the trash for its full time. Each is locked first, so a restore wins."""
    expired = {"trashed_at__lt": timezone.now() - datetime.timedelta(days=TRASH_DAYS)}
    for document_id in list(Document.objects.filter(**expired).values_list("id", flat=True)):
        with transaction.atomic():
            for document in Document.objects.select_for_update().filter(id=document_id, **expired):
                delete_document(document)
    for collection_id in list(Collection.objects.filter(**expired).values_list("id", flat=True)):
        with transaction.atomic():
            for collection in Collection.objects.select_for_update().filter(id=collection_id, **expired):
                delete_collection(collection)
