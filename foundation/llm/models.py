from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from foundation.secrets import EncryptedField

KEPT_FAILURES = 5
_PRICE = [MinValueValidator(0)]


class ModelServer(models.Model):
    """What an administrator chose. There is at most one row."""

    id = models.SmallIntegerField(primary_key=True, default=1, editable=False)
    address = models.CharField(max_length=500, help_text="Where its OpenAI-compatible API starts.")
    key = EncryptedField(blank=True, help_text="Stored encrypted. A server of your own may need none.")
    model = models.CharField(max_length=300)
    trusted = models.BooleanField(
        "may see personal data",
        default=False,
        help_text="If off, names and other personal data are masked, and page images are never sent.",
    )
    window = models.PositiveIntegerField(
        "context window",
        null=True,
        blank=True,
        validators=[MinValueValidator(1024), MaxValueValidator(100_000_000)],
        help_text="In tokens. Leave it empty to take it from the server.",
    )
    input_price = models.FloatField(
        default=0, validators=_PRICE, help_text="For a million tokens of prompt, to show what answers cost."
    )
    output_price = models.FloatField(default=0, validators=_PRICE, help_text="For a million tokens of reply.")

    class Meta:
        verbose_name_plural = "model server"

    def __str__(self) -> str:
        return self.model


class FailedCall(models.Model):
    """Keeps the server's own words for administrators, who may have no way to its log."""

    message = models.TextField()
    server_words = models.TextField()
    failed_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.message

    @classmethod
    def record(cls, message: str, server_words: str) -> None:
        cls.objects.create(message=message, server_words=server_words)
        cls.objects.filter(id__in=cls.objects.values("id")[KEPT_FAILURES:]).delete()
