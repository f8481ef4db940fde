"""The jobs that are running or waiting, as administrators see them."""

from django.db.models import BigIntegerField, OuterRef, QuerySet, Subquery, TextField, UUIDField, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce
from django.utils import timezone

from ingestion.models import Version
from operations.models import Job


def open_jobs() -> QuerySet:
    """The running ones first, then in their turn. `subject` is a file's name, or else the job's lock."""
    jobs = Job.objects.filter(status__in=["todo", "doing"]).alias(
        version=Cast(KT("args__version_id"), UUIDField()),
        chunk_set=Cast(KT("args__chunk_set_id"), BigIntegerField()),
    )
    names = Version.objects.values("name")
    subject = Coalesce(
        Subquery(names.filter(id=OuterRef("version"))),
        Subquery(names.filter(chunk_sets=OuterRef("chunk_set"))),
        "lock",
        Value(""),
        output_field=TextField(),
    )
    return jobs.annotate(subject=subject).order_by("-status", "-priority", "id")


def state_of(job: Job) -> str:
    if job.status == "doing":
        return "stopping" if job.abort_requested else "running"
    is_paused = job.attempts and job.scheduled_at and job.scheduled_at > timezone.now()
    return "waiting to try again" if is_paused else "waiting"
