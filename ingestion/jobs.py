"""Queues jobs by name, so that the code that a job runs may itself queue one."""

from typing import Any

from django.db.models import QuerySet
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateJob

READING, EMBEDDING = "reading", "embedding"
LONG_RUNNING = "long_running"  # Syncs, evaluations and index builds.
UPKEEP = "upkeep"  # Short periodic jobs, which must not wait for any of the others.


def defer(task: str, queue: str, lock: str, **arguments: Any) -> None:
    """The job commits with the surrounding transaction. Jobs with the same lock run one after another."""
    app.configure_task(task, queue=queue, lock=lock).defer(**arguments)


def waiting(*queues: str) -> QuerySet[ProcrastinateJob]:
    return ProcrastinateJob.objects.filter(queue_name__in=queues, status__in=["todo", "doing"])
