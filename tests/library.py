"""Puts documents into a collection as an upload does, running the jobs in the test's own transaction."""

from django.core.files.base import ContentFile
from django.db import connection
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateJob

from ingestion.metadata import Metadata
from ingestion.uploads import upload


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
    app.perform_import_paths()
    waiting = ProcrastinateJob.objects.filter(status="todo").order_by("-priority", "id")
    while job := (waiting.filter(queue_name__in=queues) if queues else waiting).first():
        with connection.cursor() as cursor:
            cursor.execute("DELETE FROM procrastinate_jobs WHERE id = %s", [job.id])
        app.tasks[job.task_name](**job.args)


def disconnect():
    connection.close()
    connection.close_pool()
