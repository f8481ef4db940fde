"""Puts versions in the queue for reading."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, UUIDField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from foundation import jobs
from ingestion.models import Collection, Status, Version

READ_VERSION = "ingestion.tasks.read_version"

Chunking = list[dict[str, Any]]  # The fields of each of a collection's rules.


@transaction.atomic
def queue_reading(version: Version) -> None:
    """Reads a version, or reads it again. One that is live keeps answering meanwhile."""
    if version.status == Status.FAILED:
        version.status, version.error_code, version.error_message = Status.QUEUED, "", ""
        version.save(update_fields=["status", "error_code", "error_message"])
    with jobs.in_bulk(-_files_ahead(version) if jobs.is_express() else jobs.EXPRESS):
        queue_readings([version.id])


def queue_readings(version_ids: Iterable[UUID]) -> None:
    jobs.defer_each(
        READ_VERSION, jobs.READING, {reading_lock(id): {"version_id": str(id)} for id in version_ids}
    )


def reading_lock(version_id: UUID) -> str:
    return f"read {version_id}"


def _files_ahead(version: Version) -> int:
    """How many of its sender's files are ahead of the bulk. An import through the API has no other mark."""
    # Spelled as the queue's two partial indexes are, so that a long queue costs nothing here.
    ahead = jobs.waiting(jobs.READING).filter(
        Q(status="todo", priority__gt=jobs.BULK) | Q(status="doing", priority__gt=jobs.BULK)
    )
    theirs = Version.objects.filter(
        id__in=ahead.values(version=Cast(KT("args__version_id"), UUIDField())),
        uploaded_by=version.uploaded_by_id,
        document__collection=version.document.collection_id,
    )
    return min(theirs.count(), -jobs.BULK)


def reread_collection(collection: Collection) -> None:
    """Also what is being read, since that reading began under the old settings."""
    live = collection.documents.filter(chunk_set__isnull=False).values("version")
    versions = Version.objects.filter(
        Q(id__in=live) | Q(status=Status.READING), document__collection=collection
    )
    with jobs.in_bulk():
        queue_readings(versions.values_list("id", flat=True))


def chunking_of(collection: Collection) -> Chunking:
    return [*map(dict, collection.chunking_rules.order_by("doc_type").values("doc_type", "size", "overlap"))]


def rechunk_collection(collection: Collection, before: Chunking, user: User) -> None:
    """Call once the new rules are saved. The rebuild is scored, and can be rolled back to `before`."""
    arguments = {"collection_id": str(collection.id), "before": before, "user_id": user.id}
    jobs.defer(settings.RECHUNKING_JOB, jobs.UPKEEP, f"rechunk {collection.id}", **arguments)
