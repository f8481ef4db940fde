"""Puts documents into a collection as an upload does, running the jobs in the test's own transaction."""

from django.core.files.base import ContentFile
from django.db import connection
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateJob

from foundation import jobs
from foundation.jobs import leases, running
from foundation.jobs.declaring import load_jobs
from ingestion.corpus.metadata import Metadata
from ingestion.pipeline.uploads import upload
from operations.dead_letters import runner


def queue(collection, name, content, key="", **metadata):
    file = ContentFile(content.encode() if isinstance(content, str) else content, name)
    return upload(collection, file, collection.owner, Metadata(**metadata), key).document


def add(collection, name, content, key="", **metadata):
    document = queue(collection, name, content, key, **metadata)
    run_jobs()
    document.refresh_from_db()
    collection.refresh_from_db()
    return document


def run_jobs(*queues):
    """As a worker does, except that every fault is final. Jobs that are for later run when no other is left."""
    waiting = ProcrastinateJob.objects.filter(status="todo").order_by("-priority", "id")
    waiting = waiting.filter(queue_name__in=jobs.lanes(*queues)) if queues else waiting
    early = set()
    while row := (waiting.filter(scheduled_at=None).first() or waiting.exclude(lock__in=early).first()):
        # One that only queues itself for later again is waiting for something else.
        early = early | {row.lock} if row.scheduled_at else set()
        run_job(take(row), is_last=True)


def take(row):
    """The job as a worker holds it."""
    with connection.cursor() as cursor:
        cursor.execute("UPDATE procrastinate_jobs SET status = 'doing' WHERE id = %s", [row.id])
    return running.job_of(ProcrastinateJob.objects.get(id=row.id))


def run_job(job, is_last=False, is_cancelled=lambda: False):
    load_jobs()
    runner.run(job, lambda: app.tasks[job.task_name](**job.task_kwargs), is_cancelled, is_last)
    leases.end(job)


def disconnect():
    connection.close()
    connection.close_pool()
