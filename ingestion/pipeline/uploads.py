"""Accepts a file: decides whether it is new, stores it, and queues its reading."""

import hashlib
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.db.models import F, Max, Q, QuerySet

from foundation.database.locks import lock
from foundation.errors import InvalidRequest, NotFound
from ingestion.corpus import audit
from ingestion.corpus.deleting import restore_document
from ingestion.corpus.editing import file_name, lock_document, set_metadata
from ingestion.corpus.metadata import Metadata, added_to
from ingestion.corpus.originals import store_original
from ingestion.corpus.queueing import queue_reading
from ingestion.errors import EmptyFile, FileTooLarge
from ingestion.models import Collection, Document, Status, Version

LONGEST_KEY = 500
OVERTAKEN = "This version was not read, because the one before it was uploaded again."


class Upload(NamedTuple):
    document: Document
    changed: bool
    restored: bool = False


def too_large() -> FileTooLarge:
    megabytes = settings.MAX_FILE_BYTES / 2**20
    return FileTooLarge(f"This file is over {megabytes:g} MB. Split it, or have RAG_MAX_FILE_MB raised.")


def upload(
    collection: Collection,
    file: File,
    user: User | None,
    metadata: Metadata | None = None,
    key: str = "",
    origin: str = "",
) -> Upload:
    """With a key, other bytes become that key's next version. Without one, known bytes give their document.

    Either way, a document in the trash is restored.
    """
    if len(key) > LONGEST_KEY or "\x00" in key:
        raise InvalidRequest(f"A key has at most {LONGEST_KEY} characters, and no NUL.")
    version = _unsaved_version(file, user)
    with transaction.atomic():
        lock(f"upload {collection.id} {key or version.sha256}")
        if not Collection.objects.filter(id=collection.id, trashed_at=None).exists():
            raise NotFound("This collection has been deleted.")
        document = _existing(collection, key, version.sha256) or Document.objects.create(
            collection=collection, name=version.name, key=key, origin=origin
        )
        document.unredact()
        if origin and origin != document.origin:
            document.origin = origin
            document.save(update_fields=["origin"])
        more = metadata or Metadata.model_validate({})
        # A key names its document. Bytes only happen to be known, and their sender may not mean that one.
        given = document.given | more.as_json() if key else added_to(document.given, more, replacing=False)
        restored = bool(document.trashed_at)
        changed = restored or given != document.given
        if restored:
            restore_document(document, user)
        if given != document.given:
            set_metadata(document, given, user)
        return Upload(document, _take(document, version, file) or changed, restored)


def replace(document: Document, file: File, user: User) -> Upload:
    """The file becomes this document's next version, whether or not it has a key."""
    version = _unsaved_version(file, user)
    with transaction.atomic():
        lock_document(document)
        return Upload(document, _take(document, version, file))


def _unsaved_version(file: File, user: User | None) -> Version:
    if not file.size:
        raise EmptyFile
    if file.size > settings.MAX_FILE_BYTES:
        raise too_large()
    return Version(name=file_name(file.name or ""), sha256=_checksum(file), size=file.size, uploaded_by=user)


def _take(document: Document, version: Version, file: File) -> bool:
    """Whether the bytes change anything."""
    same = next((v for v in (document.pending, document.version) if v and v.sha256 == version.sha256), None)
    if same is None:
        _add_version(document, version, file)
    elif same.status == Status.FAILED:
        queue_reading(same)
    elif same == document.version and document.pending:
        document.pending = None  # Back to the live bytes, so the version in between is not wanted.
        document.save(update_fields=["pending"])
        _unread_before(document, None).update(
            status=Status.FAILED, error_code="overtaken", error_message=OVERTAKEN
        )
    else:
        return False
    return True


def _checksum(file: File) -> str:
    digest = hashlib.sha256()
    for piece in file.chunks():
        digest.update(piece)
    return digest.hexdigest()


def _existing(collection: Collection, key: str, sha256: str) -> Document | None:
    documents = collection.documents.select_for_update(of=["self"], no_key=True)
    if key:
        return documents.filter(key=key).first()
    same_bytes = list(Version.objects.filter(sha256=sha256).values_list("id", flat=True))
    documents = documents.filter(Q(version__in=same_bytes) | Q(pending__in=same_bytes))
    return documents.order_by(F("trashed_at").desc(nulls_first=True), "created_at").first()


def _add_version(document: Document, version: Version, file: File) -> None:
    version.document = document
    version.number = last_number(document) + 1
    store_original(version, file)
    line_up(document, version, version.uploaded_by)


def _unread_before(document: Document, version: Version | None) -> QuerySet[Version]:
    """Those that a later upload overtook, and that are newer than the one that answers."""
    unread = document.versions.filter(
        status__in=[Status.QUEUED, Status.READING],
        number__gt=document.current.number if document.chunk_set_id else 0,
    )
    return unread.filter(number__lt=version.number) if version else unread


@transaction.atomic
def fall_back_from(failed_id: str) -> None:
    """A broken upload must not cost the good one that it overtook."""
    newest = Q(pending=failed_id) | Q(version=failed_id, chunk_set=None)
    for document in Document.objects.select_for_update(no_key=True).filter(newest):
        if overtaken := _unread_before(document, document.newest).order_by("number").last():
            _put_next(document, overtaken)


def last_number(document: Document) -> int:
    return document.versions.aggregate(last=Max("number"))["last"] or 0


def line_up(document: Document, version: Version, user: User | None) -> None:
    """Makes it the locked document's newest version. One that answers goes on doing so until this is read."""
    action = "added" if version.number == 1 else "replaced"
    audit.record(user, action, document, f"Version {version.number}: {version.name}")
    _put_next(document, version)


def _put_next(document: Document, version: Version) -> None:
    if document.chunk_set_id:
        document.pending = version
        document.save(update_fields=["pending"])
    else:
        document.version, document.name = version, version.file_name
        document.save(update_fields=["version", "name"])
    queue_reading(version)
