"""What administrators do with sources, in the admin and through the API."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from foundation import jobs
from foundation.alerts import clear_alert
from foundation.database.locks import lock
from foundation.errors import Conflict
from ingestion.corpus import audit
from ingestion.corpus.deleting import trash_document
from ingestion.models import Document
from sources.forms import SourceForm
from sources.models import MetadataTable, Missing, Source, SourceFile
from sources.state import LOCK_PREFIX, current_sources
from sources.sync.following import locked
from sources.sync.syncing import ALERT_CAUSES, alert_key


@transaction.atomic
def save_source(form: SourceForm, user: User) -> Source:
    """Takes a valid form. A new or changed source is synced at once."""
    source, changed = form.instance, form.changed_settings()
    if source._state.adding:
        source.save()
        audit.record(user, "added", source, source.location.partition("?")[0])
    elif changed:
        source.changed_at = timezone.now()
        source.save(update_fields=[*changed, "changed_at"])  # A sync may be writing the others.
        audit.record(user, "changed", source, ", ".join(changed))
        if "metadata_file" in changed:
            MetadataTable.objects.filter(source=source).delete()
    else:
        return source
    request_sync(source)
    return source


@transaction.atomic
def delete_source(source: Source, user: User, trash_documents: bool = False) -> None:
    list(Source.objects.select_for_update().filter(id=source.id))  # Waits for the file that a sync is at.
    if trash_documents:
        for document in Document.objects.filter(id__in=source.files.withdrawable().values("document")):
            trash_document(document, user)
    audit.record(user, "deleted", source)
    for cause in ALERT_CAUSES:
        clear_alert(alert_key(source, cause))
    source.delete()


@transaction.atomic
def request_sync(source: Source) -> None:
    """A sync that is waiting stands for this one. One that is running may have passed the change, so it does not."""
    lock(name := f"{LOCK_PREFIX}{source.id}")
    if not jobs.waiting(jobs.LONG_RUNNING).filter(lock=name, status="todo").exists():
        jobs.defer("ingestion.sources.tasks.sync_source", jobs.LONG_RUNNING, name, source_id=str(source.id))


def queue_due_syncs() -> None:
    """A sync sets the next time as it ends, so one that is slow or was cancelled is neither doubled nor lost."""
    at_work = set(jobs.waiting(jobs.LONG_RUNNING).values_list("lock", flat=True))
    due = current_sources().filter(next_sync_at__lte=timezone.now())
    overdue = current_sources().filter(next_sync_at=None, every_minutes__isnull=False)
    for source in due | overdue:
        if f"{LOCK_PREFIX}{source.id}" not in at_work:
            request_sync(source)


@transaction.atomic
def confirm_withdrawal(source: Source, user: User, count: int) -> None:
    """`count` is what the administrator saw. The sync that follows spares any file that has come back."""
    list(Source.objects.select_for_update(no_key=True).filter(id=source.id))
    held = source.files.filter(missing=Missing.HELD).update(missing=Missing.CONFIRMED)
    if held != count or not held:
        raise Conflict(f"The number of files that await confirmation is now {held:,}. Look at them again.")
    audit.record(user, "confirmed", source, f"Files to withdraw: {held}")
    clear_alert(alert_key(source, "shrunk"))
    request_sync(source)


def take_again(files: Iterable[SourceFile], user: User) -> None:
    """Lets the source overrule a person who removed or replaced these documents. Edited metadata stays."""
    for file in files:
        with transaction.atomic():
            source = Source.objects.select_for_update(no_key=True).get(id=file.source_id)
            file = locked(file)
            file.given_sha256, file.withdrawn_at = file.latest_sha256 or "", file.trashed_at
            file.missing = "" if file.missing == Missing.SETTLED else file.missing
            file.save(update_fields=["given_sha256", "withdrawn_at", "missing"])
            audit.record(user, "changed", source, f"Take again: {file.path}")
            request_sync(source)
