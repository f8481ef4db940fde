"""The parts of an answer that hold text from documents. Each links to its sources, and goes with them."""

from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models, transaction
from django.db.models.deletion import Collector

from answers.models.conversations import Answer
from ingestion.models import ChunkSet


def cascade_to_claim(collector: Collector, field: Any, citations: Any, using: str) -> None:
    """A claim repeats what it cites, so it goes with any one of its sources."""
    models.CASCADE(collector, field, citations, using)
    collector.collect(StoredClaim.objects.using(using).filter(id__in=citations.values("claim")))


def cascade_to_rewrite(collector: Collector, field: Any, sources: Any, using: str) -> None:
    models.CASCADE(collector, field, sources, using)
    collector.collect(Rewrite.objects.using(using).filter(pk__in=sources.values("rewrite")))


class StoredClaim(models.Model):
    """A claim that passed the gate. No other is ever stored."""

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="claims", db_index=False)
    position = models.PositiveIntegerField()
    text = models.TextField()
    marked = models.TextField(blank=True)
    calculation = models.TextField(blank=True)
    layout = models.CharField(max_length=10, default="run_on")  # A `Layout`.
    stands_in = models.BooleanField(default=False)
    table = models.JSONField(null=True)  # A `ResultTable`.

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["answer", "position"], name="one_claim_per_position")]

    def __str__(self) -> str:
        return f"Claim {self.position + 1}"

    @transaction.atomic
    def append_to(self, answer: Answer, citations: list["Citation"]) -> None:
        """The only way to store one, since an answer's count must never be ahead of its claims, or behind."""
        self.answer, self.position = answer, answer.claim_count
        self.save()
        for citation in citations:
            citation.claim = self
        Citation.objects.bulk_create(citations)
        answer.claim_count += 1
        Answer.objects.filter(id=answer.id).update(claim_count=answer.claim_count)


class Citation(models.Model):
    claim = models.ForeignKey(StoredClaim, models.CASCADE, related_name="citations")
    number = models.PositiveIntegerField()  # Claims that quote the same words share one.
    chunk_set = models.ForeignKey(ChunkSet, cascade_to_claim, related_name="+")  # And with it, the version.
    chunk_id = models.UUIDField()  # No foreign key: the chunk goes when the document is read again.
    start = models.PositiveIntegerField()  # Offsets in the document's Markdown.
    end = models.PositiveIntegerField()
    quote = models.TextField()
    page = models.PositiveIntegerField(null=True)
    rectangles = models.JSONField(default=list)  # Of [page, left, top, right, bottom].
    section = models.TextField(blank=True)
    location = models.TextField(blank=True)
    doubtful_words = ArrayField(models.TextField(), default=list)
    read_by_model = models.BooleanField(default=False)
    row_label = models.TextField(blank=True)
    column = models.TextField(blank=True)
    unit = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Citation {self.number}"


class StoredPassage(models.Model):
    """A passage that the drafter was given, or that is offered in place of an answer, or both."""

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="passages")
    rank = models.PositiveIntegerField()
    supplied = models.BooleanField()
    near_miss = models.BooleanField()
    chunk_set = models.ForeignKey(ChunkSet, models.CASCADE, related_name="+")
    chunk_id = models.UUIDField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    section = models.TextField(blank=True)
    pages = ArrayField(models.PositiveIntegerField())
    text = models.TextField()
    marked = models.TextField(blank=True)  # The sentences of `text` that come closest to an answer.
    score = models.FloatField()

    class Meta:
        ordering = ["rank"]

    def __str__(self) -> str:
        return f"Passage {self.rank + 1}"


class Rewrite(models.Model):
    """A follow-up, as it was searched with the questions before it."""

    answer = models.OneToOneField(Answer, models.CASCADE, primary_key=True, related_name="rewrite")
    text = models.TextField()

    def __str__(self) -> str:
        return "Rewritten question"


class RewriteSource(models.Model):
    rewrite = models.ForeignKey(Rewrite, models.CASCADE, related_name="sources")
    chunk_set = models.ForeignKey(ChunkSet, cascade_to_rewrite, related_name="+")

    def __str__(self) -> str:
        return f"Reading {self.chunk_set_id}"
