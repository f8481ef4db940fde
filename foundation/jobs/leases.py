"""A run may end its job only while it holds it. A run that was taken for dead, and is not, changes nothing."""

from typing import Any

from django.db import IntegrityError, connection, transaction
from procrastinate.jobs import Job

HELD = """
    id = %(id)s AND status = %(status)s AND attempts = %(attempts)s
    AND worker_id IS NOT DISTINCT FROM %(worker)s
"""


def lease_of(job: Job) -> dict[str, Any]:
    """The parameters of `HELD`."""
    return {"id": job.id, "status": job.status, "attempts": job.attempts, "worker": job.worker_id}


def end(job: Job, unless_cancelled: bool = False) -> bool:
    condition = "AND NOT abort_requested" if unless_cancelled else ""
    return _changes(f"DELETE FROM procrastinate_jobs WHERE {HELD} {condition}", job)


def put_back(job: Job, seconds: float) -> None:
    """Counts an attempt, and lets the job run again after a pause."""
    statement = f"""
        UPDATE procrastinate_jobs SET status = 'todo', attempts = attempts + 1, worker_id = NULL,
            scheduled_at = statement_timestamp() + make_interval(secs => %(seconds)s)
        WHERE {HELD} AND NOT abort_requested
    """
    try:
        with transaction.atomic():
            _changes(statement, job, seconds=seconds)
    except IntegrityError:
        end(job)  # It is periodic, and its next run is waiting already.
    # One that was cancelled meanwhile is left to whoever reclaims jobs.
    _changes(f"UPDATE procrastinate_jobs SET worker_id = NULL WHERE {HELD}", job)


def ask_to_stop(job: Job) -> bool:
    return _changes(f"UPDATE procrastinate_jobs SET abort_requested = true WHERE {HELD}", job)


def _changes(statement: str, job: Job, **parameters: Any) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(statement, lease_of(job) | parameters)
        return cursor.rowcount > 0
