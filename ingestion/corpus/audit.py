"""The audit log: who added, changed, shared, downloaded and deleted what."""

import datetime

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from ingestion.models import AuditEntry, Collection

LONGEST_NAME = 255
ONE_VISIT = datetime.timedelta(hours=1)


def record(user: User | None, action: str, target: models.Model, detail: str = "") -> None:
    """`action` is a verb in the past tense. The log is kept for good, so `detail` must hold no document text."""
    _entry(user, action, target, detail).save()


def record_reading(user: User, collections: QuerySet[Collection]) -> None:
    """One entry stands for a visit, or every page image and every poll would make its own."""
    recent = AuditEntry.objects.filter(
        collection_id=OuterRef("id"), at__gt=timezone.now() - ONE_VISIT, username=user.username, action="read"
    )
    AuditEntry.objects.bulk_create(
        _entry(user, "read", collection, "As a superuser")
        for collection in collections.exclude(Exists(recent))
    )


def _entry(user: User | None, action: str, target: models.Model, detail: str) -> AuditEntry:
    return AuditEntry(
        username=user.username if user else "",
        action=action,
        target_type=str(target._meta.verbose_name),
        target_id=str(target.pk),
        target_name=str(target)[:LONGEST_NAME],
        collection_id=target.pk if isinstance(target, Collection) else getattr(target, "collection_id", None),
        detail=detail,
    )
