"""How sources and their files stand."""

from typing import Any

from django.db import connection
from django.db.models import (
    Case,
    CharField,
    Count,
    Exists,
    F,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Cast, Coalesce, Concat, NullIf

from foundation import jobs
from sources.errors import Outdated, Restricted, StillBeingWritten
from sources.models import Missing, Source, SourceFile

SOURCE_STATES = {
    "syncing": "Syncing",
    "queued": "Queued",
    "failed": "Failed",
    "needs_confirmation": "Needs confirmation",
    "synced": "Synced",
    "new": "Not synced yet",
}
FILE_STATES = {
    "synced": "Synced",
    "waiting": "Still being written",
    "failed": "Failed",
    "restricted": "Left out, restricted",
    "missing": "Missing, awaits confirmation",
    "withdrawn": "Withdrawn",
    "removed": "Removed by a person",
    "replaced": "Replaced by a person",
    "restored": "Missing, restored by a person",
}
LOCK_PREFIX = "sync "
STILL_ANSWERS = " An earlier version still answers."


def current_sources() -> QuerySet[Source]:
    """Those of a collection in the trash are hidden with it, and rest."""
    return Source.objects.filter(collection__trashed_at=None)


def hold_current(source: Source) -> None:
    """Stops a sync whose source has changed. Otherwise the source cannot be deleted until the transaction ends."""
    assert connection.in_atomic_block
    same = current_sources().filter(id=source.id, changed_at=source.changed_at)
    if not same.select_for_update(of=["self"], no_key=True).exists():
        raise Outdated


def sources_with_state() -> QuerySet[Source]:
    """Whether one is at work is read from the queue, so it cannot stay "syncing" after a crash."""
    lock = Concat(Value(LOCK_PREFIX), Cast(OuterRef("id"), CharField()))
    queue = jobs.waiting(jobs.LONG_RUNNING).filter(lock=lock)
    files = SourceFile.objects.filter(source=OuterRef("id"))
    return current_sources().annotate(
        state=Case(
            When(Exists(queue.filter(status="doing")), then=Value("syncing")),
            When(Exists(queue), then=Value("queued")),
            When(~Q(error_code=""), then=Value("failed")),
            When(held_since__isnull=False, then=Value("needs_confirmation")),
            When(synced_at__isnull=False, then=Value("synced")),
            default=Value("new"),
        ),
        document_count=_count(files.filter(document__isnull=False, document__trashed_at=None)),
        held_count=_count(files.filter(missing=Missing.HELD)),
        failed_count=_count(files_with_state().filter(source=OuterRef("id"), state="failed").order_by()),
    )


def files_with_state() -> QuerySet[Any]:
    is_trashed = Q(trashed_at__isnull=False) | (Q(document=None) & ~Q(given_sha256=""))
    is_withdrawn = Q(trashed_at=F("withdrawn_at")) | Q(document=None, withdrawn_at__isnull=False)
    is_replaced = Q(document__isnull=False) & ~Q(latest_sha256__in=[F("given_sha256"), F("sha256")])
    files = SourceFile.objects.filter(source__collection__trashed_at=None).with_documents()
    return files.annotate(
        # A file that the sync took may still have failed when it was read.
        reading_error_code=Coalesce("document__pending__error_code", "document__version__error_code"),
        reading_error=Coalesce("document__pending__error_message", "document__version__error_message"),
        reason_code=Coalesce(NullIf("error_code", Value("")), "reading_error_code"),
        reason=Case(
            When(~Q(error_code=""), then="error_message"),
            When(
                document__pending__error_code__gt="",
                then=Concat("reading_error", Value(STILL_ANSWERS), output_field=TextField()),
            ),
            default="reading_error",
            output_field=TextField(),
        ),
        state=Case(
            When(error_code=StillBeingWritten.code, then=Value("waiting")),
            When(error_code=Restricted.code, then=Value("restricted")),
            When(~Q(error_code=""), then=Value("failed")),
            When(is_withdrawn, then=Value("withdrawn")),
            When(is_trashed, then=Value("removed")),
            When(is_replaced, then=Value("replaced")),
            When(missing=Missing.SETTLED, then=Value("restored")),
            When(~Q(missing=""), then=Value("missing")),
            When(reading_error_code__gt="", then=Value("failed")),
            default=Value("synced"),
        ),
    ).order_by("path", "id")


def _count(files: QuerySet[SourceFile]) -> Coalesce:
    return Coalesce(Subquery(files.values("source").annotate(count=Count("id")).values("count")), 0)
