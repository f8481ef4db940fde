"""The jobs that gave up, and the alert when too many do."""

import datetime
import json
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from procrastinate.jobs import Job

from foundation import jobs
from foundation.alerts import clear_alert, raise_alert
from foundation.api import storable
from foundation.errors import FootnoteError, NotFound
from foundation.jobs import declaring, leases
from foundation.jobs.running import Cancelled, Runner
from ingestion.corpus.queueing import READ_VERSION, queue_reading
from ingestion.models import ChunkSet, Collection, Document, Version
from ingestion.pipeline import ingesting
from operations.models import DeadLetter

HIGHEST_FAILURE_RATE = 0.01
RATE_WINDOW = datetime.timedelta(hours=24)
RATE_ALERT = "failure rate"


class FailureRate(NamedTuple):
    failed: int
    finished: int

    @property
    def share(self) -> float:
        return self.failed / max(self.finished, 1)


def standing() -> QuerySet[DeadLetter]:
    """Without those whose version was replaced since, or is in the trash."""
    wanted = Q(version__document__version=F("version")) | Q(version__document__pending=F("version"))
    visible = Q(version__document__trashed_at=None, version__document__collection__trashed_at=None)
    return DeadLetter.objects.filter(Q(version=None) | (wanted & visible))


def collection_of(letter: DeadLetter) -> Collection | None:
    """That of the file, source, run or collection that the job was about."""
    if letter.version:
        return letter.version.document.collection
    paths = {"collection_id": "id", "source_id": "sources", "run_id": "runs"}
    about = {path: letter.arguments[name] for name, path in paths.items() if name in letter.arguments}
    return Collection.objects.filter(**about).first() if about else None


def with_id(letter_id: int) -> QuerySet[DeadLetter]:
    found = standing().filter(id=letter_id)
    if not found.exists():
        raise NotFound("There is no such dead letter. It may have been retried already.")
    return found


@transaction.atomic
def give_up(job: Job, error: FootnoteError) -> bool:
    """False, and without effect, if the job has passed to another run."""
    about_version = _version_condition(job)
    # The lock keeps a deletion from slipping in between finding the version and linking to it.
    versions = Version.objects.filter(about_version) if about_version else Version.objects.none()
    list(Document.objects.select_for_update(no_key=True).filter(id__in=versions.values("document")))
    version = versions.first()
    if not leases.end(job):
        return False
    declaring.handle_failure(job, error)
    is_shown_elsewhere = "rebuild_id" in job.task_kwargs
    if not is_shown_elsewhere and (version or not about_version):
        _store(job, error, version)
    return True


def _store(job: Job, error: FootnoteError, version: Version | None) -> None:
    _letters_of(job).delete()
    DeadLetter.objects.create(
        task=job.task_name,
        queue=jobs.queue_of(job.queue),
        lock=_lock_of(job),
        arguments=job.task_kwargs,
        version=version,
        stage=stage_of(job.task_name, job.queue),
        code=error.code,
        reason=storable(error.message),
        attempts=job.attempts + (job.status == "doing"),
    )


def withdraw(job: Job) -> None:
    """What gave up has now been done after all."""
    for letter in _letters_of(job):
        _forget(letter)


def _letters_of(job: Job) -> QuerySet[DeadLetter]:
    about_version = _version_condition(job, "version__")
    return DeadLetter.objects.filter(about_version or Q(lock=_lock_of(job)), task=job.task_name)


def _version_condition(job: Job, path: str = "") -> Q:
    columns = {"version_id": f"{path}id", "chunk_set_id": f"{path}chunk_sets"}
    return Q(**{column: job.task_kwargs[name] for name, column in columns.items() if name in job.task_kwargs})


def _lock_of(job: Job) -> str:
    return job.lock or f"{job.task_name} {json.dumps(job.task_kwargs, sort_keys=True)}"


def stage_of(task: str, lane: str) -> str:
    queue = jobs.queue_of(lane)
    return queue if queue in jobs.BULK_LANES else task.rpartition(".")[2].replace("_", " ")


@transaction.atomic
def retry(letters: QuerySet[DeadLetter]) -> int:
    """Returns how many were queued. Pressing the button twice queues nothing twice."""
    locked = list(DeadLetter.objects.select_for_update().filter(id__in=letters.values("id")))
    with jobs.in_bulk(jobs.BULK if len(locked) > 1 else jobs.EXPRESS):
        for letter in locked:
            if letter.version and letter.task == READ_VERSION:
                queue_reading(letter.version)
            else:
                jobs.defer(letter.task, letter.queue, letter.lock, **letter.arguments)
            _forget(letter)
    update_alert()
    return len(locked)


def _forget(letter: DeadLetter) -> None:
    if letter.version:
        ingesting.forget_failure(letter.version)
    letter.delete()


def dismiss(letters: QuerySet[DeadLetter]) -> int:
    """The documents keep their status and their error."""
    count, _ = DeadLetter.objects.filter(id__in=letters.values("id")).delete()
    update_alert()
    return count


def failure_rate() -> FailureRate:
    since = timezone.now() - RATE_WINDOW
    letters = standing().filter(failed_at__gt=since, version__isnull=False).exclude(code=Cancelled.code)
    failed = letters.values("version").distinct().count()
    published = ChunkSet.objects.filter(created_at__gt=since).exclude(version__in=letters.values("version"))
    return FailureRate(failed, failed + published.count())


def update_alert() -> None:
    rate = failure_rate()
    if rate.share > HIGHEST_FAILURE_RATE:
        message = (
            f"{rate.failed:,} of {rate.finished:,} files ({rate.share:.1%}) failed in the last 24 hours."
        )
        raise_alert(RATE_ALERT, message, reverse("admin:operations_deadletter_changelist"))
    else:
        clear_alert(RATE_ALERT)


runner = Runner(give_up, withdraw)
