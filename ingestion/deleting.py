"""Deleting means deleting: text, vectors, answers that quote it, and the originals."""

from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from ingestion.models import Collection, Document, Version


def delete_document(document: Document) -> None:
    _delete(Document.objects.filter(id=document.id))


@transaction.atomic
def delete_collection(collection: Collection) -> None:
    _delete(collection.documents.all())
    collection.delete()


@transaction.atomic
def _delete(documents: QuerySet[Document]) -> None:
    # Jobs take the same lock before they write, so none leaves rows behind.
    list(documents.select_for_update().values_list("id"))
    for name in Version.objects.filter(document__in=documents).values_list("file", flat=True):
        transaction.on_commit(partial(default_storage.delete, name))
    documents.delete()
