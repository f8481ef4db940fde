"""Reads documents again where that may find more: their pictures, or all of them after an upgrade."""

from collections.abc import Iterable
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q

from foundation import jobs
from foundation.jobs.declaring import end_with_transaction
from ingestion.corpus.queueing import queue_reading, reading_lock
from ingestion.errors import UnsupportedFormat
from ingestion.models import Status, Version
from ingestion.readers.versions import READER_VERSION, formats_changed_since

IMPROVE_READING = "ingestion.tasks.improve_reading"
AT_ONCE = 2000  # Documents that one run of the periodic job queues.


def queue_improvements(version_ids: Iterable[UUID], delay: float = 0) -> None:
    with jobs.in_bulk(jobs.IDLE):
        arguments = {reading_lock(id): {"version_id": str(id)} for id in version_ids}
        jobs.defer_each(IMPROVE_READING, jobs.READING, arguments, delay)


@transaction.atomic
def put_off_if_busy(version_id: UUID) -> bool:
    """Priority orders only the jobs of one queue, so a free reader would take the cores from the vectors."""
    urgent = jobs.waiting(jobs.READING, jobs.EMBEDDING).filter(priority__gte=jobs.BULK).count()
    if urgent:
        end_with_transaction()
        queue_improvements([version_id], delay=urgent)  # A second for each, so a long queue is seldom polled.
    return bool(urgent)


@transaction.atomic
def reread_outdated() -> None:
    outdated = Q()
    for older in range(READER_VERSION):
        outdated |= Q(reader_version=older, format__in=formats_changed_since(older))
    is_live = Q(document__version=F("id"), document__chunk_set__isnull=False)
    is_newest = Q(document__version=F("id")) | Q(document__pending=F("id"))
    was_refused = Q(status=Status.FAILED, error_code=UnsupportedFormat.code)
    wanted = Version.objects.filter(outdated, is_live | (is_newest & was_refused), document__trashed_at=None)
    versions = list(wanted[:AT_ONCE])
    # Noted now, so that a document whose new reading fails is not tried for ever.
    Version.objects.filter(id__in=[version.id for version in versions]).update(reader_version=READER_VERSION)
    queue_improvements(version.id for version in versions if version.status != Status.FAILED)
    with jobs.in_bulk(jobs.IDLE):
        for version in versions:
            if version.status == Status.FAILED:
                queue_reading(version)
