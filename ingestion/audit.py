"""The audit log: who added, changed, shared, downloaded and deleted what."""

from django.contrib.auth.models import User
from django.db import models

from ingestion.models import AuditEntry, Collection

LONGEST_NAME = 255


def record(user: User | None, action: str, target: models.Model, detail: str = "") -> None:
    """`action` is a verb in the past tense. The log is kept for good, so `detail` must hold no document text."""
    AuditEntry.objects.create(
        username=user.username if user else "",
        action=action,
        target_type=str(target._meta.verbose_name),
        target_id=str(target.pk),
        target_name=str(target)[:LONGEST_NAME],
        collection_id=target.pk if isinstance(target, Collection) else getattr(target, "collection_id", None),
        detail=detail,
    )
