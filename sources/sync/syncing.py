"""One sync of one source: list, follow each file, withdraw what is missing, report. Safe to run twice."""

import datetime
import tempfile
from collections import Counter
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from foundation.alerts import clear_alert, raise_alert
from foundation.errors import FootnoteError
from foundation.secrets import usable
from sources.errors import Outdated, Restricted, StillBeingWritten
from sources.models import Kind, Missing, Source, SourceFile
from sources.places.confluence.spaces import open_spaces
from sources.places.drives import open_drive
from sources.places.folders import open_folder
from sources.places.listing import Listing, Patience
from sources.places.web.crawling import open_site
from sources.state import current_sources, hold_current
from sources.sync.describing import Describer
from sources.sync.following import Follower
from sources.sync.withdrawing import withdraw_missing, withdraw_restricted

ALERT_CAUSES = ("failed", "shrunk", "metadata")


@dataclass
class _Result:
    started_at: datetime.datetime = field(default_factory=timezone.now)
    counts: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    error: FootnoteError | None = None
    has_bad_table: bool = False


def sync(source_id: str) -> None:
    source = current_sources().select_related("collection").filter(id=source_id).first()
    if source is None:
        return
    result, listing = _Result(), None
    with suppress(Outdated):  # Whoever changed it has queued the next sync.
        try:
            listing = _follow_files(source, result)
        except FootnoteError as error:
            result.error = error
        result.counts["withdrawn"] += withdraw_missing(source, listing, result.started_at)
        _report(source, result)


def record_failure(source_id: str, error: FootnoteError) -> None:
    """For a fault of the job itself, such as a full disk."""
    for source in current_sources().filter(id=source_id):
        with suppress(Outdated):
            _report(source, _Result(error=error))


def alert_key(source: Source, cause: str) -> str:
    return f"source {source.id} {cause}"


def _open(source: Source) -> AbstractContextManager[Listing]:
    usable(source.secret)
    if source.kind == Kind.S3:
        from sources.places.buckets import open_bucket  # Boto is slow to import.

        return open_bucket(source)
    openers = {Kind.FOLDER: open_folder, Kind.RCLONE: open_drive, Kind.CONFLUENCE: open_spaces}
    return open_site(source) if source.is_web else openers[Kind(source.kind)](source)


def _follow_files(source: Source, result: _Result) -> Listing:
    with _open(source) as listing, tempfile.TemporaryDirectory() as scratch:
        result.counts["withdrawn"] = withdraw_restricted(source, listing)
        describer, patience = Describer(source, listing), Patience()
        follower = Follower(source, listing, Path(scratch))
        for entry in listing.entries.values():
            with patience.attempt(entry.path, listing):
                result.counts[follower.follow(entry, describer.metadata_of(entry))] += 1
    _record_errors(source, listing.errors)
    waiting = sum(isinstance(error, StillBeingWritten) for error in listing.errors.values())
    restricted = sum(isinstance(error, Restricted) for error in listing.errors.values())
    failed = len(listing.errors) - waiting - restricted
    result.counts.update(waiting=waiting + describer.is_waiting, restricted=restricted, failed=failed)
    result.warnings, result.has_bad_table = (
        listing.warnings,
        bool(describer.error) and not describer.is_waiting,
    )
    return listing


@transaction.atomic
def _record_errors(source: Source, errors: dict[str, FootnoteError]) -> None:
    hold_current(source)
    source.files.exclude(error_code="").update(error_code="", error_message="")
    ids = dict(source.files.values_list("path", "id")) if errors else {}
    files = [
        SourceFile(
            id=ids.get(path), source=source, path=path, error_code=error.code, error_message=error.message
        )
        for path, error in errors.items()
    ]
    SourceFile.objects.bulk_create(
        files,
        1000,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["error_code", "error_message"],
    )
    source.files.filter(given_sha256="", error_code="").delete()


@transaction.atomic
def _report(source: Source, result: _Result) -> None:
    hold_current(source)
    now, error = timezone.now(), result.error
    minutes = [source.every_minutes] if source.every_minutes else []
    if result.counts["waiting"]:
        minutes.append(10 if source.counts.get("waiting") else 1)  # Some files, such as logs, never rest.
    Source.objects.filter(id=source.id).update(
        synced_at=now,
        next_sync_at=now + datetime.timedelta(minutes=min(minutes)) if minutes else None,
        seconds=(now - result.started_at).total_seconds(),
        counts=dict(+result.counts),
        warnings=result.warnings,
        error_code=error.code if error else "",
        error_message=error.message if error else "",
    )
    messages = _alerts(source, result)
    # A sync that failed has not seen whether the other causes still stand.
    for cause in ["failed"] if error else ALERT_CAUSES:
        if cause in messages:
            raise_alert(alert_key(source, cause), messages[cause], source.get_absolute_url())
        else:
            clear_alert(alert_key(source, cause))


def _alerts(source: Source, result: _Result) -> dict[str, str]:
    """These leave the server, so they name no file and quote no row."""
    messages = {}
    if result.error:
        messages["failed"] = f"The source “{source}” could not be synced. {result.error.message}"
    if held := source.files.filter(missing=Missing.HELD).count():
        messages["shrunk"] = (
            f"The source “{source}” suddenly lacks {held:,} of its files. "
            "They stay searchable until you confirm that they are gone."
        )
    if result.has_bad_table:
        messages["metadata"] = f"The CSV file of the source “{source}” could not be applied."
    return messages
