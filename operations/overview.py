"""The state of the whole corpus, in a fixed number of queries."""

import datetime
from collections import Counter

from django.contrib.auth.models import User
from django.db.models import Count, F, Q, Sum
from django.db.models.lookups import Exact
from django.utils import timezone
from pydantic import BaseModel

from foundation import jobs
from foundation.files import disk
from foundation.jobs.heartbeats import live_workers
from ingestion.corpus.access import documents_for
from ingestion.corpus.listing import NEWEST_STATUS
from ingestion.duplicates.reviewing import duplicates_for
from ingestion.models import ChunkSet, Status
from ingestion.pipeline.review import pages_to_review
from operations import dead_letters
from operations.models import Rebuild
from operations.rebuilds.changes import visible_rebuilds
from sources.state import sources_with_state

QUEUES = (jobs.READING, jobs.EMBEDDING, jobs.LONG_RUNNING, jobs.UPKEEP)


class Queue(BaseModel):
    running: int = 0
    waiting: int = 0


class Throughput(BaseModel):
    files: int
    pages: int
    chunks: int


class Overview(BaseModel):
    documents: dict[str, int]  # By the status of the newest version.
    pending_versions: int  # Newer than the one that answers, and not failed.
    worker_is_running: bool
    free_disk_bytes: int
    queues: dict[str, Queue]
    last_hour: Throughput
    last_day: Throughput
    dead_letters: int
    failure_rate: float  # Of the files of the last 24 hours.
    sources: dict[str, int]  # By state.
    pages_to_review: int
    duplicates_to_review: int
    open_rebuilds: int


def overview(user: User) -> Overview:
    counts = documents_for(user).aggregate(
        waiting=Count("id", filter=Q(pending__status__in=[Status.QUEUED, Status.READING])),
        **{status: Count("id", filter=Exact(NEWEST_STATUS, status)) for status in Status.values},
    )
    return Overview(
        pending_versions=counts.pop("waiting"),
        documents=counts,
        worker_is_running=live_workers().exists(),
        free_disk_bytes=disk.free_bytes(),
        queues=queue_lengths(),
        last_hour=_throughput(hours=1),
        last_day=_throughput(hours=24),
        dead_letters=dead_letters.standing().count(),
        failure_rate=dead_letters.failure_rate().share,
        pages_to_review=pages_to_review(user).count(),
        duplicates_to_review=duplicates_for(user).count(),
        sources=Counter(sources_with_state().values_list(F("state"), flat=True)),
        open_rebuilds=visible_rebuilds().filter(state__in=Rebuild.OPEN).count(),
    )


def queue_lengths() -> dict[str, Queue]:
    queues = {name: Queue() for name in QUEUES}
    counts = jobs.waiting(*QUEUES).values_list("queue_name", "status").annotate(Count("id"))
    for lane, status, count in counts:
        queue = queues[jobs.queue_of(lane)]
        if status == "doing":
            queue.running += count
        else:
            queue.waiting += count
    return queues


def _throughput(hours: int) -> Throughput:
    published = ChunkSet.objects.filter(created_at__gt=timezone.now() - datetime.timedelta(hours=hours))
    sums = published.aggregate(
        Count("id"), of_pages=Sum("version__page_count", default=0), of_chunks=Sum("chunk_count", default=0)
    )
    return Throughput(files=sums["id__count"], pages=sums["of_pages"], chunks=sums["of_chunks"])
