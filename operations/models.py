from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.urls import reverse
from procrastinate.contrib.django.models import ProcrastinateJob

from evaluation.models import Run
from ingestion.models import Collection, Version


class Job(ProcrastinateJob):
    """Puts the queue among the admin pages of this app."""

    class Meta:
        proxy = True

    def __str__(self) -> str:
        return f"Job {self.id}"


class DeadLetter(models.Model):
    """A job that gave up, with all that it takes to queue it again."""

    task = models.TextField()
    queue = models.TextField()
    lock = models.TextField()
    arguments = models.JSONField()
    # The reason may quote a file, and so goes with it.
    version = models.ForeignKey(Version, models.CASCADE, null=True, related_name="+")
    stage = models.TextField()
    code = models.TextField()
    reason = models.TextField()
    attempts = models.PositiveSmallIntegerField()
    failed_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-failed_at", "-id"]

    def __str__(self) -> str:
        return (
            f"{self.stage.capitalize()} of {self.version.name}" if self.version else self.stage.capitalize()
        )


class Rebuild(models.Model):
    """A change of a collection's embedder or chunking, from the request to its scores."""

    class Kind(models.TextChoices):
        EMBEDDER = "embedder"
        CHUNKING = "chunking"

    class State(models.TextChoices):
        PREPARING = "preparing"  # The model is loaded, and the collection is scored as it is.
        BUILDING = "building"
        SCORING = "scoring"
        DONE = "done"
        FAILED = "failed"
        SUPERSEDED = "superseded"
        ROLLED_BACK = "rolled_back", "Rolled back"

    OPEN = (State.PREPARING, State.BUILDING, State.SCORING)

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    state = models.CharField(max_length=12, choices=State, default=State.PREPARING)
    # The fields of a `rebuilds.embedder.Choice`, or the rules of the chunking.
    before = models.JSONField()
    after = models.JSONField()
    requested_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    documents = models.PositiveIntegerField(default=0)
    documents_done = models.PositiveIntegerField(default=0)
    # Chunking goes through the chunk sets by their ids, a batch of versions at a time.
    last_queued_set = models.BigIntegerField(default=0)
    last_old_set = models.BigIntegerField(default=0)
    batch = ArrayField(models.UUIDField(), default=list)

    run_before = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    run_after = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"New {self.kind} for {self.collection}"

    def get_absolute_url(self) -> str:
        return reverse("admin:operations_rebuild_change", args=[self.id])

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN
