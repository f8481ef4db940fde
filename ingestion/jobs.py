"""Queues jobs by name, so that the code that a job runs may itself queue one."""

from typing import Any

from django.db.models import QuerySet
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateJob

READING, EMBEDDING, UPKEEP = "reading", "embedding", "upkeep"


def defer(task: str, queue: str, lock: str, **arguments: Any) -> None:
    """The job commits with the surrounding transaction. Jobs with the same lock run one after another."""
    app.configure_task(f"ingestion.tasks.{task}", queue=queue, lock=lock).defer(**arguments)


def waiting(*queues: str) -> QuerySet[ProcrastinateJob]:
    return ProcrastinateJob.objects.filter(queue_name__in=queues, status__in=["todo", "doing"])
