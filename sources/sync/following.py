"""Brings each listed file's document in step with it, short of undoing what a person did."""

import hashlib
import uuid
from collections import defaultdict
from pathlib import Path
from typing import Any

from django.core.files import File
from django.db import transaction

from ingestion.corpus.deleting import restore_document
from ingestion.corpus.editing import rename_document, set_metadata
from ingestion.corpus.metadata import Metadata
from ingestion.models import Document
from ingestion.pipeline.uploads import upload
from sources.models import Source, SourceFile
from sources.places.listing import Entry, Listing
from sources.state import hold_current
from sources.sync.describing import keeping_edits

# A document's key says nothing of its path, so a rename never collides with a document in the trash.
KEY_PREFIX = "source:"


class Follower:
    def __init__(self, source: Source, listing: Listing, scratch: Path) -> None:
        self._source, self._copy = source, scratch / "copy"
        self._files = {file.path: file for file in source.files.with_documents()}
        origins = {entry.origin for entry in listing.entries.values()} | listing.restricted
        self._vanished: dict[str, list[SourceFile]] = defaultdict(list)
        self._vanished_at: dict[str | None, SourceFile] = {}  # Some origins outlast a move and an edit.
        for path, file in self._files.items():
            if file.given_sha256 and path not in listing.entries and path not in listing.errors:
                self._vanished_at[file.origin] = file
                if file.origin not in origins:
                    self._vanished[file.sha256].append(file)
        # What a deleted source left behind, so that setting it up again makes no second copies.
        left = source.collection.documents.filter(
            key__startswith=KEY_PREFIX, source_file=None, trashed_at=None
        )
        self._left_behind = dict(left.values_list("origin", "id"))

    def follow(self, entry: Entry, metadata: dict[str, Any]) -> str:
        """Says what it did: added, updated, renamed, returned, described, or unchanged."""
        file = self._files.get(entry.path) or SourceFile(source=self._source, path=entry.path)
        sha256 = self._read(entry) if file.fingerprint != entry.fingerprint or file.needs_upload else ""
        if not sha256 and not _is_behind(file, entry, metadata):
            return "unchanged"
        with transaction.atomic():
            hold_current(self._source)
            file = self._identify(file, entry, sha256)
            file = locked(file) if file.pk else file
            if sha256:
                file.fingerprint, file.sha256 = entry.fingerprint, sha256
            outcome = "unchanged" if file.is_removed else self._update(file, entry, metadata, bool(sha256))
            file.path = entry.path
            file.save()
        return outcome

    def _read(self, entry: Entry) -> str:
        """Works on a copy, so that what is stored is what was hashed."""
        entry.copy_to(self._copy)
        with self._copy.open("rb") as copy:
            return hashlib.file_digest(copy, "sha256").hexdigest()

    def _identify(self, file: SourceFile, entry: Entry, sha256: str) -> SourceFile:
        """A file that is new here may be a known one that has moved."""
        if file.given_sha256:
            return file
        moved = self._vanished_at.pop(entry.origin, None)
        if not moved and (candidates := self._vanished.get(sha256)):
            moved = next((c for c in candidates if c.path.endswith(f"/{entry.name}")), candidates[0])
            candidates.remove(moved)
        if moved:
            self._source.files.filter(id=file.pk).delete()
            return moved
        left = self._left_behind.pop(entry.origin, None)
        if left and (document := Document.objects.filter(id=left).first()):
            synced = document.versions.filter(uploaded_by=None).order_by("number").last() or document.current
            file.document, file.given_sha256 = document, synced.sha256
            file.save()
        return file

    def _update(self, file: SourceFile, entry: Entry, metadata: dict[str, Any], is_read: bool) -> str:
        document = file.document
        outcome = _refresh(document, file, entry, metadata) if document else "unchanged"
        if is_read and file.needs_upload:
            file.document, file.latest_sha256 = self._upload(document, entry, metadata), file.sha256
            outcome = "updated" if document else "added"
        if file.document:
            file.given_metadata, file.withdrawn_at = metadata, None
        if file.latest_sha256 == file.sha256:
            file.given_sha256 = file.sha256
        return outcome

    def _upload(self, document: Document | None, entry: Entry, metadata: dict[str, Any]) -> Document:
        with self._copy.open("rb") as copy:
            content = File(copy, entry.name)
            if document:  # An editor may have moved it to another collection.
                return upload(document.collection, content, None, key=document.key).document
            key = f"{KEY_PREFIX}{uuid.uuid4()}"
            return upload(
                self._source.collection, content, None, Metadata(**metadata), key, entry.origin
            ).document


def locked(file: SourceFile) -> SourceFile:
    """Loads it anew, with its document locked, so that nobody trashes or edits that between look and change."""
    if file.document_id:
        list(Document.objects.select_for_update(no_key=True).filter(id=file.document_id).values_list("id"))
    return SourceFile.objects.with_documents().get(id=file.id)


def _is_behind(file: SourceFile, entry: Entry, metadata: dict[str, Any]) -> bool:
    if file.is_removed:
        return False
    return bool(file.withdrawn_at) or file.origin != entry.origin or file.given_metadata != metadata


def _refresh(document: Document, file: SourceFile, entry: Entry, metadata: dict[str, Any]) -> str:
    """All that needs no reading."""
    outcome = "unchanged"
    document.unredact()
    name = document.name if file.is_replaced else entry.name
    if (given := keeping_edits(document.given, file.given_metadata, metadata)) != document.given:
        set_metadata(document, given)
        outcome = "described"
    if document.origin != entry.origin or file.path != entry.path:
        rename_document(document, name, document.key, entry.origin)
        outcome = "renamed"
    if document.trashed_at:
        restore_document(document, None)
        outcome = "returned"
    return outcome
