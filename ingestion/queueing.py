"""Puts versions in the queue for reading."""

from typing import Any

from django.db import transaction

from ingestion import jobs
from ingestion.models import Collection, Status, Version

Chunking = list[dict[str, Any]]  # The fields of each of a collection's rules.


@transaction.atomic
def queue_reading(version: Version) -> None:
    """Reads a version, or reads it again. One that is live keeps answering meanwhile."""
    if version.status == Status.FAILED:
        version.status, version.error_code, version.error_message = Status.QUEUED, "", ""
        version.save(update_fields=["status", "error_code", "error_message"])
    jobs.defer("ingestion.tasks.read_version", jobs.READING, f"read {version.id}", version_id=str(version.id))


@transaction.atomic
def reread_collection(collection: Collection) -> None:
    live = collection.documents.filter(chunk_set__isnull=False)
    for version in Version.objects.filter(id__in=live.values("version")):
        queue_reading(version)


def chunking_of(collection: Collection) -> Chunking:
    return [*map(dict, collection.chunking_rules.order_by("doc_type").values("doc_type", "size", "overlap"))]
