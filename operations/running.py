"""Runs a job: when it is tried again, when it gives up, and who picks up after a dead worker."""

import datetime
import logging
import random
from collections.abc import Callable

from django.db import close_old_connections, connection
from django.db.models import QuerySet
from django.db.models.functions import Now
from procrastinate.contrib.django.models import ProcrastinateJob, ProcrastinateWorker
from procrastinate.jobs import Job

from ingestion import jobs
from operations import dead_letters, full_disk
from rag_project.foundation import leases, workers
from rag_project.foundation.errors import FootnoteError, InternalError, NotFound
from rag_project.foundation.outages import explained, is_out_of_space

MOST_ATTEMPTS = 8

logger = logging.getLogger(__name__)


class JobInterrupted(FootnoteError):
    code = "interrupted"
    default_message = f"The worker stopped {MOST_ATTEMPTS} times on this. Check its memory, and try again."


def run(job: Job, call: Callable[[], None], is_cancelled: Callable[[], bool], is_last: bool = False) -> None:
    """With `is_last`, even a passing fault is final."""
    is_in_a_lane = jobs.queue_of(job.queue) in jobs.BULK_LANES
    try:
        with workers.running(job, is_cancelled), jobs.in_bulk(job.priority if is_in_a_lane else jobs.BULK):
            call() if is_last or job.queue == jobs.UPKEEP else _call_with_room(call)
    except workers.Stopped:
        dead_letters.give_up(job, dead_letters.Cancelled())
    except Exception as error:
        _fail(job, error, is_last or job.attempts + 1 >= MOST_ATTEMPTS)
    else:
        dead_letters.withdraw(job)


def _call_with_room(call: Callable[[], None]) -> None:
    """Waiting for room uses up no attempt, however long it takes."""
    check = workers.cancellation_check()
    while True:
        full_disk.wait_for_room(check)
        try:
            return call()
        except Exception as error:
            if not is_out_of_space(error):
                raise
        full_disk.wait_after_refusal(check)


def _fail(job: Job, error: Exception, is_last: bool) -> None:
    if not connection.in_atomic_block:
        close_old_connections()  # The fault may have been the connection's.
    reason = explained(error)
    if isinstance(reason, InternalError):
        logger.error("The job %s failed.", job.task_name, exc_info=error)
    if (reason.retryable or isinstance(error, OSError)) and not is_last:
        leases.put_back(job, _pause(2 ** (job.attempts + 1)))
    else:
        dead_letters.give_up(job, reason)


def _pause(longest: float) -> float:
    """Uneven, so that a job that brings its worker down does not always take the same others with it."""
    return random.uniform(longest / 2, longest)


def live_workers() -> QuerySet[ProcrastinateWorker]:
    silence = datetime.timedelta(seconds=workers.STALLED_SECONDS)
    return ProcrastinateWorker.objects.filter(last_heartbeat__gt=Now() - silence)


def reclaim_stalled_jobs() -> None:
    """Procrastinate leaves a dead worker's jobs as they are."""
    for row in ProcrastinateJob.objects.filter(status="doing").exclude(worker__in=live_workers()):
        if row.abort_requested:
            dead_letters.give_up(job_of(row), dead_letters.Cancelled())
        elif row.attempts + 1 >= MOST_ATTEMPTS:
            dead_letters.give_up(job_of(row), JobInterrupted())
        else:
            leases.put_back(job_of(row), _pause(2**row.attempts - 1))


def cancel(job_id: int) -> None:
    """A waiting job ends at once, and a running one within seconds. Either becomes a dead letter."""
    # It may start, or be put back, between looking and acting.
    while row := ProcrastinateJob.objects.filter(id=job_id, status__in=["todo", "doing"]).first():
        job = job_of(row)
        if (
            leases.ask_to_stop(job)
            if row.status == "doing"
            else dead_letters.give_up(job, dead_letters.Cancelled())
        ):
            return
    raise NotFound("There is no such job. It may have ended already.")


def job_of(row: ProcrastinateJob) -> Job:
    return row.procrastinate_job.evolve(worker_id=row.worker_id)
