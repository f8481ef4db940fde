"""Moves the documents of missing files to the trash, unless the source itself looks broken."""

import datetime

from django.db import transaction

from ingestion.corpus.deleting import trash_document
from sources.models import Missing, Source, SourceFile
from sources.places.listing import Listing
from sources.state import hold_current
from sources.sync.following import locked

# A loss is suspect if it is at least so many files, and more than such a share of them.
SUSPECT_LOSSES = [(3, 1 / 2), (50, 1 / 5)]


def withdraw_missing(source: Source, listing: Listing | None, started_at: datetime.datetime) -> int:
    """Without a listing the source is unreachable, and only what an administrator confirmed is withdrawn."""
    with transaction.atomic():
        hold_current(source)
        if listing:
            _note_presence(source, listing)
        due = _hold_or_release(source, listing, source.held_since or started_at)
    return sum(_withdraw(source, file) for file in due)


def withdraw_restricted(source: Source, listing: Listing) -> int:
    """However many there are, and before anything else can fail: these must not wait for an administrator."""
    files = (
        source.files.withdrawable()
        .filter(document__origin__in=listing.restricted)
        .exclude(missing=Missing.SETTLED)
    )
    return sum(_withdraw(source, file) for file in files)


def _note_presence(source: Source, listing: Listing) -> None:
    files = source.files.values_list("id", "path", "missing")
    back = [pk for pk, path, missing in files if missing and _is_back(path, missing, listing)]
    source.files.filter(id__in=back).update(missing="")
    lacking = source.files.filter(id__in=[pk for pk, path, _ in files if listing.lacks(path)])
    # The record of a document that a person deleted stays, so that its file is not taken again.
    lacking.filter(document=None).exclude(withdrawn_at=None).delete()
    lacking.filter(given_sha256="").delete()
    lacking.exclude(id__in=source.files.withdrawable().values("id")).update(missing=Missing.SETTLED)


def _is_back(path: str, missing: str, listing: Listing) -> bool:
    return path in listing.entries if missing == Missing.SETTLED else not listing.lacks(path)


def _hold_or_release(source: Source, listing: Listing | None, since: datetime.datetime) -> list[SourceFile]:
    files = list(source.files.withdrawable().exclude(missing=Missing.SETTLED))
    lacking = [file for file in files if listing is None or listing.lacks(file.path)]
    undecided = [file for file in lacking if file.missing != Missing.CONFIRMED]
    # Files that have come since do not count: another disk at the same place is no less of a loss.
    before = sum(file.created_at < since and file.missing != Missing.CONFIRMED for file in files)
    if not undecided or (listing and not _is_suspect(source, listing, len(undecided), before)):
        source.held_since = None
    else:
        source.held_since = since
        source.files.filter(id__in=[file.id for file in undecided]).update(missing=Missing.HELD)
    source.save(update_fields=["held_since"])
    return [file for file in lacking if not source.held_since or file.missing == Missing.CONFIRMED]


def _is_suspect(source: Source, listing: Listing, lost: int, before: int) -> bool:
    if not listing.entries or (source.held_since and lost >= before):
        return True
    return any(lost >= fewest and lost > share * before for fewest, share in SUSPECT_LOSSES)


@transaction.atomic
def _withdraw(source: Source, file: SourceFile) -> bool:
    hold_current(source)
    file = locked(file)
    document = None if file.trashed_at or file.is_replaced else file.document
    if document:
        trash_document(document, None)
        file.withdrawn_at = document.trashed_at
    file.missing = Missing.SETTLED
    file.save(update_fields=["missing", "withdrawn_at"])
    return bool(document)
