from django.core.validators import MinValueValidator
from django.db import models
from django.db.models.functions import Now

from accounts.models import ApiKey


class RateLimit(models.Model):
    """Made by a key's first call, unless an administrator has set its limit before."""

    key = models.OneToOneField(ApiKey, models.CASCADE, primary_key=True, related_name="rate_limit")
    calls_per_minute = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="If empty, RAG_RATE_LIMIT applies.",
    )
    minute_began_at = models.DateTimeField(db_default=Now(), editable=False)
    calls = models.PositiveIntegerField("calls in that minute", default=0, editable=False)

    def __str__(self) -> str:
        return f"Rate limit of {self.key}"
