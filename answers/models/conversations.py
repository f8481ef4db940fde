"""What was asked, and how it went. Nothing here holds text from a document."""

import uuid

from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import HashIndex
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

LONGEST_TITLE = 200
LONGEST_END_USER = 200


class Conversation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    author = models.ForeignKey(User, models.CASCADE, related_name="conversations", db_index=False)
    limited_key = models.ForeignKey("accounts.ApiKey", models.SET_NULL, null=True, related_name="+")
    end_user = models.CharField(max_length=LONGEST_END_USER, blank=True)  # A bot's own id for whoever asked.
    title = models.CharField(max_length=LONGEST_TITLE)
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(default=timezone.now)  # When its last question was asked.

    class Meta:
        ordering = ["-updated_at", "id"]
        indexes = [models.Index(fields=["author", "end_user", "-updated_at"])]

    def __str__(self) -> str:
        return str(self.id)  # The admin lists what deleting a user takes along, and titles are private.


class Retention(models.Model):
    """How long conversations are kept. There is one row at most."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    days = models.PositiveSmallIntegerField(
        "days to keep conversations",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(3650)],
        help_text="Counted from the last question. Older conversations are deleted for good within the hour, with "
        "their feedback. If empty, each stays until its author deletes it.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "expiry of conversations"

    def __str__(self) -> str:
        return f"After {self.days} days" if self.days else "Never"


class AnswerStatus(models.TextChoices):
    WORKING = "working"
    ANSWERED = "answered"
    NOT_FOUND = "not_found"
    FAILED = "failed"


class AnswerKind(models.TextChoices):
    FACT = "fact"
    COMPARISON = "comparison"
    DISAGREEMENT = "disagreement"
    SUMMARY = "summary"
    TALLY = "tally"
    LIST = "list"
    PROCEDURE = "procedure"
    DOCUMENTS = "documents"
    NEWEST = "newest"
    GREETING = "greeting"


class Answer(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="answers")
    question = models.TextField()
    collections = ArrayField(models.UUIDField(), default=list)  # As asked for. Empty for all.
    filters = models.JSONField(default=dict)
    as_of = models.DateField(null=True)  # The day asked about. Null for the day on which it was asked.
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    status = models.CharField(max_length=10, choices=AnswerStatus, default=AnswerStatus.WORKING)
    alive_at = models.DateTimeField(db_default=Now())  # Renewed by the process that works on it.
    kind = models.CharField(max_length=20, choices=AnswerKind, default=AnswerKind.FACT)
    claim_count = models.PositiveIntegerField(default=0)  # If fewer can be read, a source was removed.
    notices = ArrayField(models.TextField(), default=list)
    steps = ArrayField(models.TextField(), default=list)  # What the LLM has looked up.
    error_code = models.CharField(max_length=40, blank=True)
    error_message = models.TextField(blank=True)
    reported = models.BooleanField(db_default=False, default=False)  # Its asker lets owners see the question.
    reported_to = models.UUIDField(null=True)  # The collection whose owner that is.

    model = models.TextField(blank=True)  # Empty where code alone answered.
    prompt_version = models.CharField(max_length=20, blank=True)
    rejections = models.JSONField(default=dict)  # How often the gate refused a draft, by reason.
    repaired_count = models.PositiveIntegerField(default=0)
    removed_count = models.PositiveIntegerField(default=0)  # Refused, with nothing in its place.
    timings = models.JSONField(default=dict)  # Seconds by stage.
    prompt_tokens = models.PositiveIntegerField(default=0)
    completion_tokens = models.PositiveIntegerField(default=0)
    cost = models.FloatField(default=0)

    class Meta:
        ordering = ["created_at"]
        indexes = [HashIndex(fields=["question"])]  # A chat client names an earlier answer by its question.

    def __str__(self) -> str:
        return str(self.id)


class Feedback(models.Model):
    answer = models.OneToOneField(Answer, models.CASCADE, primary_key=True, related_name="feedback")
    helpful = models.BooleanField()
    comment = models.TextField(blank=True)
    given_at = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name_plural = "feedback"

    def __str__(self) -> str:
        return "Helpful" if self.helpful else "Not helpful"
