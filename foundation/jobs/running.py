"""Runs a job: when it is tried again, when it gives up, and who picks up after a dead worker."""

import logging
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from django.db import close_old_connections, connection
from procrastinate.contrib.django.models import ProcrastinateJob
from procrastinate.jobs import Job

from foundation import jobs
from foundation.database.connection import is_reachable
from foundation.errors import FootnoteError, InternalError, NotFound
from foundation.jobs import declaring, full_disk, leases
from foundation.jobs.heartbeats import live_workers
from foundation.outages import DatabaseUnavailable, explained, is_out_of_space

MOST_ATTEMPTS = 8
FREE_OUTAGES = 10  # Under one job. It may be what brings the database down, so further ones count.
PROBE_SECONDS = 1

logger = logging.getLogger(__name__)


class JobInterrupted(FootnoteError):
    code = "interrupted"
    default_message = (
        "The worker or the database kept stopping on this. Check their memory and logs, and try again."
    )


class Cancelled(FootnoteError):
    code = "cancelled"
    default_message = "An administrator cancelled this. It can be tried again."


@dataclass(frozen=True)
class Runner:
    give_up: Callable[[Job, FootnoteError], bool]  # Ends a job as a dead letter, if this run still holds it.
    withdraw: Callable[[Job], None]  # Takes back the dead letters of a job that has now succeeded.

    def run(
        self, job: Job, call: Callable[[], None], is_cancelled: Callable[[], bool], is_last: bool = False
    ) -> None:
        """With `is_last`, even a passing fault is final."""
        is_in_a_lane = jobs.queue_of(job.queue) in jobs.BULK_LANES
        if not is_last:
            call = partial(_call_with_database, call)
        try:
            with (
                declaring.running(job, is_cancelled),
                jobs.in_bulk(job.priority if is_in_a_lane else jobs.BULK),
            ):
                call() if is_last or job.queue == jobs.UPKEEP else _call_with_room(call)
        except declaring.Stopped:
            self.give_up(job, Cancelled())
        except Exception as error:
            self._fail(job, error, is_last or job.attempts + 1 >= MOST_ATTEMPTS)
        else:
            self.withdraw(job)

    def _fail(self, job: Job, error: Exception, is_last: bool) -> None:
        _drop_broken_connection()
        reason = explained(error)
        if isinstance(reason, InternalError):
            logger.error("The job %s failed.", job.task_name, exc_info=error)
        if (reason.retryable or isinstance(error, OSError)) and not is_last:
            leases.put_back(job, _pause(2 ** (job.attempts + 1)))
        else:
            self.give_up(job, reason)

    def reclaim_stalled_jobs(self) -> None:
        """Procrastinate leaves a dead worker's jobs as they are."""
        for row in ProcrastinateJob.objects.filter(status="doing").exclude(worker__in=live_workers()):
            if row.abort_requested:
                self.give_up(job_of(row), Cancelled())
            elif row.attempts + 1 >= MOST_ATTEMPTS:
                self.give_up(job_of(row), JobInterrupted())
            else:
                leases.put_back(job_of(row), _pause(2**row.attempts - 1))

    def cancel(self, job_id: int) -> None:
        """A waiting job ends at once, and a running one within seconds. Either becomes a dead letter."""
        # It may start, or be put back, between looking and acting.
        while row := ProcrastinateJob.objects.filter(id=job_id, status__in=["todo", "doing"]).first():
            job = job_of(row)
            if leases.ask_to_stop(job) if row.status == "doing" else self.give_up(job, Cancelled()):
                return
        raise NotFound("There is no such job. It may have ended already.")


def _call_with_room(call: Callable[[], None]) -> None:
    """Waiting for room uses up no attempt, however long it takes."""
    check = declaring.cancellation_check()
    while True:
        full_disk.wait_for_room(check)
        try:
            return call()
        except Exception as error:
            if not is_out_of_space(error):
                raise
        full_disk.wait_after_refusal(check)


def _call_with_database(call: Callable[[], None]) -> None:
    """Nor does an outage. Only a fault that comes again while the database answers is the job's own."""
    check, is_repeated = declaring.cancellation_check(), False
    for _ in range(FREE_OUTAGES + MOST_ATTEMPTS):
        try:
            return call()
        except Exception as error:
            if not isinstance(explained(error), DatabaseUnavailable) or (is_repeated and is_reachable()):
                raise
        _drop_broken_connection()
        is_repeated = True
        while not is_reachable():
            is_repeated = False
            check()
            time.sleep(PROBE_SECONDS)
    raise JobInterrupted


def _drop_broken_connection() -> None:
    if not connection.in_atomic_block:
        close_old_connections()


def _pause(longest: float) -> float:
    """Uneven, so that a job that brings its worker down does not always take the same others with it."""
    return random.uniform(longest / 2, longest)


def job_of(row: ProcrastinateJob) -> Job:
    return row.procrastinate_job.evolve(worker_id=row.worker_id)
