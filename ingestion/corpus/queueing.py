"""Puts versions in the queue for reading."""

import datetime
import math
from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from foundation import jobs
from ingestion.models import Collection, Status, Version
from ingestion.models.documents import UNFINISHED

READ_VERSION = "ingestion.tasks.read_version"
SENT_TOGETHER = datetime.timedelta(minutes=1)
BYTES_A_FILE_COSTS = 2**15  # However short it is.
MOST_WEIGHED = 200  # Files. So many are an import, whatever their size.

Chunking = list[dict[str, Any]]  # The fields of each of a collection's rules.


@transaction.atomic
def queue_reading(version: Version) -> None:
    """Reads a version, or reads it again. One that is live keeps answering meanwhile."""
    if version.status == Status.FAILED:
        version.status, version.error_code, version.error_message = Status.QUEUED, "", ""
        version.save(update_fields=["status", "error_code", "error_message"])
    with jobs.in_bulk(_priority(version)):
        queue_readings([version.id])


def queue_readings(version_ids: Iterable[UUID]) -> None:
    jobs.defer_each(
        READ_VERSION, jobs.READING, {reading_lock(id): {"version_id": str(id)} for id in version_ids}
    )


def reading_lock(version_id: UUID) -> str:
    return f"read {version_id}"


def _priority(version: Version) -> int:
    """Less work goes first. An import through the API shows only as many files from one sender at once."""
    sent_together = Version.objects.filter(
        UNFINISHED,
        uploaded_by=version.uploaded_by_id,
        created_at__gt=timezone.now() - SENT_TOGETHER,
        document__collection=version.document.collection_id,
    )
    others = list(sent_together.exclude(id=version.id).values_list("size", flat=True)[:MOST_WEIGHED])
    work = 1 + len(others) + (version.size + sum(others)) / BYTES_A_FILE_COSTS
    priority = -int(2 * math.log2(work))
    if not others:
        return max(priority, jobs.SINGLE)
    return priority if priority > jobs.SINGLE else min(max(priority, jobs.BULK), jobs.SINGLE - 1)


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


def describe_chunking(rules: Chunking) -> str:
    lines = [
        f"{rule['doc_type'] or 'all other types'}: {rule['size']} tokens, {rule['overlap']}% overlap"
        for rule in rules
    ]
    return "; ".join(lines) or "the default chunking"


def rechunk_collection(collection: Collection, before: Chunking, user: User) -> None:
    """Call once the new rules are saved. The rebuild is scored, and can be rolled back to `before`."""
    arguments = {"collection_id": str(collection.id), "before": before, "user_id": user.id}
    jobs.defer(settings.RECHUNKING_JOB, jobs.UPKEEP, f"rechunk {collection.id}", **arguments)
