"""Queues jobs by name, so that the code that a job runs may itself queue one.

Reading and embedding each have two lanes. Some of a worker's slots serve only the express lane, so that
no import holds up a small upload. A job hands its priority on to those that it queues.
"""

import datetime
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateJob
from procrastinate.jobs import Job

READING, EMBEDDING = "reading", "embedding"
LONG_RUNNING = "long_running"  # Syncs, evaluations and rebuilds.
UPKEEP = "upkeep"  # Short periodic jobs, which must not wait for any of the others.
BULK_LANES = {READING: "bulk_reading", EMBEDDING: "bulk_embedding"}

# Priorities. An upload's falls from the first to BULK with its size, and with what its sender has waiting.
EXPRESS, BULK, REBUILD = 0, -20, -21
IDLE = -22  # Of work that only improves what answers already.
SINGLE = -13  # Of a large file that is uploaded alone. It is the lowest in the express lane.
_priority = ContextVar("priority", default=EXPRESS)


def defer(task: str, queue: str, lock: str, **arguments: Any) -> None:
    """The job commits with the surrounding transaction. Jobs with the same lock run one after another."""
    defer_each(task, queue, {lock: arguments})


def defer_each(task: str, queue: str, by_lock: Mapping[Any, dict[str, Any]], delay: float = 0) -> None:
    """One job for each lock, with its arguments, in one statement. `delay` is in seconds."""
    priority = _priority.get() if queue in BULK_LANES else EXPRESS
    shared: dict[str, Any] = {
        "task_name": task,
        "queue": queue if priority >= SINGLE else BULK_LANES[queue],
        "priority": priority,
        "queueing_lock": None,
        "scheduled_at": timezone.now() + datetime.timedelta(seconds=delay) if delay else None,
    }
    if by_lock:
        app.job_manager.batch_defer_jobs(
            [Job(lock=lock, task_kwargs=arguments, **shared) for lock, arguments in by_lock.items()]
        )


@contextmanager
def in_bulk(priority: int = BULK) -> Iterator[None]:
    """What is queued inside gives way to uploads."""
    token = _priority.set(min(priority, _priority.get()))
    try:
        yield
    finally:
        _priority.reset(token)


def is_small() -> bool:
    """Whether the work in hand is so little that someone may be waiting for it."""
    return _priority.get() > SINGLE


def lanes(*queues: str) -> list[str]:
    return [*queues, *(BULK_LANES[queue] for queue in queues if queue in BULK_LANES)]


def queue_of(lane: str) -> str:
    return lane.removeprefix("bulk_")


def waiting(*queues: str) -> QuerySet[ProcrastinateJob]:
    return ProcrastinateJob.objects.filter(queue_name__in=lanes(*queues), status__in=["todo", "doing"])
