from django.db import models

from answers.models import Answer
from foundation.counters.models import Counter
from ingestion.models import Collection


class Unanswered(models.Model):
    """The meaning of a question that got NOT FOUND. Its wording stays on the answer, and this goes with it."""

    class Outcome(models.TextChoices):
        ANSWERED = "answered"
        DISMISSED = "dismissed"
        PASSED_OVER = "passed_over"  # Dismissed with its group while it was private. A report brings it back.

    answer = models.OneToOneField(Answer, models.CASCADE, primary_key=True, related_name="unanswered")
    # The one that it was reported to, or else that came nearest to an answer, or else the only one asked.
    collection = models.ForeignKey(Collection, models.SET_NULL, null=True, related_name="+")
    embedder = models.TextField()
    vector = models.BinaryField()  # Of float16.
    reach = models.FloatField()  # From this cosine on, the embedder takes two questions to be alike.
    outcome = models.CharField(max_length=12, choices=Outcome, blank=True, db_default="", default="")

    def __str__(self) -> str:
        return "Unanswered question"


class Dashboard(Counter):
    """Puts the dashboard among the admin's pages."""

    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name_plural = "questions and answers"
