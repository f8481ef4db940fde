"""Accepts a file: decides whether it is new, stores it, and queues its reading."""

import hashlib
from pathlib import PureWindowsPath
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.db.models import Max, Q

from ingestion.cleaning import clean_line
from ingestion.editing import set_metadata
from ingestion.errors import EmptyFile, FileTooLarge
from ingestion.locks import lock
from ingestion.metadata import Metadata
from ingestion.models import Collection, Document, Status, Version
from ingestion.queueing import queue_reading
from rag_project.foundation.errors import InvalidRequest

LONGEST_NAME = 255
LONGEST_KEY = 500


class Upload(NamedTuple):
    document: Document
    changed: bool


def too_large() -> FileTooLarge:
    megabytes = settings.MAX_FILE_BYTES / 2**20
    return FileTooLarge(f"This file is over {megabytes:g} MB. Split it, or have RAG_MAX_FILE_MB raised.")


def upload(
    collection: Collection, file: File, user: User, metadata: Metadata | None = None, key: str = ""
) -> Upload:
    """With a key, other bytes become that key's next version. Without one, known bytes give their document."""
    if not file.size:
        raise EmptyFile
    if file.size > settings.MAX_FILE_BYTES:
        raise too_large()
    if len(key) > LONGEST_KEY or "\x00" in key:
        raise InvalidRequest(f"A key has at most {LONGEST_KEY} characters, and no NUL.")
    name, sha256 = _file_name(file), _checksum(file)
    with transaction.atomic():
        lock(f"upload {collection.id} {key or sha256}")
        document = _existing(collection, key, sha256) or Document.objects.create(
            collection=collection, name=name, key=key
        )
        given = document.given | (metadata.as_json() if metadata else {})
        changed = given != document.given
        if changed:
            set_metadata(document, given)
        same = next((v for v in (document.pending, document.version) if v and v.sha256 == sha256), None)
        if same is None:
            _add_version(document, Version(name=name, sha256=sha256, size=file.size, uploaded_by=user), file)
        elif same.status == Status.FAILED:
            queue_reading(same)
        elif same == document.version and document.pending:
            document.pending = None  # Back to the live bytes, so the version in between is not wanted.
            document.save(update_fields=["pending"])
        else:
            return Upload(document, changed)
    return Upload(document, True)


def _file_name(file: File) -> str:
    path = PureWindowsPath(clean_line(file.name or ""))
    suffix = path.suffix[:20]
    return (
        path.name
        if 0 < len(path.name) <= LONGEST_NAME
        else (path.stem or "untitled")[: LONGEST_NAME - 20] + suffix
    )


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
    return documents.filter(Q(version__in=same_bytes) | Q(pending__in=same_bytes)).first()


def _add_version(document: Document, version: Version, file: File) -> None:
    version.document = document
    version.number = 1 + (document.versions.aggregate(last=Max("number"))["last"] or 0)
    version.file.save(version.name, file)
    if document.chunk_set_id:
        document.pending = version
    else:
        document.version, document.name = version, version.name
    document.save(update_fields=["version", "pending", "name"])
    queue_reading(version)
