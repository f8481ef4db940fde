from django.db import models
from django.utils import timezone


class AuditEntry(models.Model):
    """Who did what. It outlives the person and the thing, so it holds names and ids, and no foreign keys."""

    at = models.DateTimeField("when", default=timezone.now)
    username = models.CharField("who", max_length=150, blank=True)  # Empty for Footnote's own jobs.
    action = models.CharField(max_length=40)
    target_type = models.CharField("kind", max_length=40)
    target_id = models.CharField("id", max_length=40)
    target_name = models.CharField("name", max_length=255)
    collection_id = models.UUIDField("collection", null=True)
    detail = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "audit log"
        ordering = ["-at", "-id"]
        indexes = [
            models.Index(fields=["at", "id"]),
            models.Index(fields=["collection_id", "at"]),
            models.Index(fields=["target_id", "at"]),
            # These three hold few different values, so they are small, and quick to count.
            models.Index(fields=["collection_id"]),
            models.Index(fields=["action"]),
            models.Index(fields=["target_type"]),
        ]

    def __str__(self) -> str:
        return f"{self.username or 'Footnote'} {self.action} {self.target_name}"
