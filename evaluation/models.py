"""Golden questions, and how each run of them went. What can hold a document's text goes with that document."""

import datetime
import uuid
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models.deletion import Collector
from django.urls import reverse
from django.utils import timezone

from ingestion.models import Collection, Document


def cascade_to_question(collector: Collector, field: Any, evidence: Any, using: str) -> None:
    """A question and its answers repeat their evidence, so they go with any one of its documents."""
    models.CASCADE(collector, field, evidence, using)
    collector.collect(GoldenQuestion.objects.using(using).filter(id__in=evidence.values("question")))


def cascade_to_result(collector: Collector, field: Any, sources: Any, using: str) -> None:
    models.CASCADE(collector, field, sources, using)
    collector.collect(Result.objects.using(using).filter(id__in=sources.values("result")))


class GoldenQuestion(models.Model):
    """With neither answers nor evidence, the right reply is NOT FOUND."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="golden_questions")
    text = models.TextField("question")
    answers = models.JSONField(
        default=list, blank=True
    )  # Alternatives. One that is a list needs all its parts.
    within = models.ForeignKey(
        Document,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="Limits the question to this document.",
    )
    filters = models.JSONField(default=dict, blank=True, help_text="As in the API’s search.")
    kind = models.CharField(max_length=100, blank=True, help_text="Groups questions in the results.")
    note = models.TextField(blank=True)
    approved = models.BooleanField(
        default=True, help_text="Only approved questions are run. A viewer’s suggestion starts without."
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["created_at", "id"]

    def __str__(self) -> str:
        return f"Question {self.id.hex[:8]}"  # The admin's log keeps this, also after the document has gone.

    def get_absolute_url(self) -> str:
        return reverse("golden_question", args=[self.id])


class Evidence(models.Model):
    """A page or a quote, which outlast the chunks. Where both are given, the page counts."""

    question = models.ForeignKey(GoldenQuestion, models.CASCADE, related_name="evidence")
    document = models.ForeignKey(Document, cascade_to_question, related_name="+")
    page = models.PositiveIntegerField(null=True, blank=True, validators=[MinValueValidator(1)])
    text = models.TextField("quote", blank=True)

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "evidence"

    def __str__(self) -> str:
        return f"Page {self.page}" if self.page else "Quote"


class RunStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Run(models.Model):
    """It holds no text from a document. Its results do."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="runs")
    label = models.CharField(max_length=200, blank=True)
    ask = models.BooleanField(default=False)  # Answers are scored too.
    without = ArrayField(models.CharField(max_length=40), default=list)  # The ideas that are switched off.
    scheduled = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    status = models.CharField(max_length=10, choices=RunStatus, default=RunStatus.QUEUED)
    error = models.TextField(blank=True)
    question_count = models.PositiveIntegerField(default=0)
    done_count = models.PositiveIntegerField(default=0)
    alive_at = models.DateTimeField(default=timezone.now)  # Renewed with each question.
    setup = models.JSONField(default=dict)  # The models, the chunking and the size of the collection.
    figures = models.JSONField(default=dict)  # See `evaluation.figures`.

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"{self.label or 'Run'} ({self.created_at:%Y-%m-%d %H:%M})"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.id])

    @property
    def is_finished(self) -> bool:
        return self.status in (RunStatus.DONE, RunStatus.FAILED)


class Loss(models.TextChoices):
    READING = "reading", "No chunk holds the evidence. Check how its document was read."
    FILTER = "filter", "Its document was not searched: it is filtered out, excluded or not in force."
    SHORTLIST = "shortlist", "Keyword and vector search ranked it too low for the reranker to read it."
    RERANK = "rerank", "It was on the shortlist, and others were put ahead of it."


class Result(models.Model):
    """One question in one run. It keeps the question as it was, so that later edits change no past run."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    run = models.ForeignKey(Run, models.CASCADE, related_name="results", db_index=False)
    position = models.PositiveIntegerField()
    case = models.JSONField()  # The fields of a `Case`.
    search = models.JSONField(null=True)  # The fields of a `Searched`, if the question has evidence.
    replies = models.JSONField(default=dict)  # The fields of each `Reply`, by variant.

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["run", "position"], name="one_result_per_position")]

    def __str__(self) -> str:
        return f"Result {self.position + 1}"


class ResultSource(models.Model):
    """A document that a result's question names, or that one of its replies cites."""

    result = models.ForeignKey(Result, models.CASCADE, related_name="sources")
    document = models.ForeignKey(Document, cascade_to_result, related_name="+")

    def __str__(self) -> str:
        return "Source of a result"


class Schedule(models.Model):
    class Every(models.IntegerChoices):
        DAY = 1, "day"
        WEEK = 7, "week"

    collection = models.OneToOneField(Collection, models.CASCADE, primary_key=True, related_name="+")
    every = models.PositiveSmallIntegerField(choices=Every, default=Every.DAY)
    ask = models.BooleanField(
        "score answers too",
        default=False,
        help_text="With an LLM, this makes several calls for each question.",
    )
    # What a drop is measured from: the last scheduled run in which nothing had got worse.
    baseline = models.ForeignKey(Run, models.SET_NULL, null=True, editable=False, related_name="+")

    def __str__(self) -> str:
        return f"{self.collection}, every {self.get_every_display()}"

    @property
    def interval(self) -> datetime.timedelta:
        return datetime.timedelta(days=self.every)
