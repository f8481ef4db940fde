"""Collections and documents as the API shows them."""

import datetime
from typing import Any
from uuid import UUID

from ninja import Schema
from pydantic import Field

from foundation.api import Body, Text
from ingestion.corpus.metadata import IsoDate
from ingestion.models import Document, Status, Version
from ingestion.pipeline.moving import MOST_AT_ONCE


class CollectionChanges(Body):
    name: Text = ""
    allow_llm: bool = Field(True, description="If false, none of its text goes to the LLM.")
    write_context: bool = Field(False, description="Has the LLM write a sentence of context for each chunk.")
    redact: bool = Field(False, description="Removes personal data from its text and pages.")


class CollectionIn(CollectionChanges):
    name: Text


class CollectionOut(Schema):
    id: UUID
    name: str
    allow_llm: bool
    write_context: bool
    redact: bool


class TrashedCollectionOut(CollectionOut):
    trashed_at: datetime.datetime


class DocumentChanges(Body):
    excluded: bool = Field(False, description="From every search.")
    effective_from: IsoDate | None = None
    effective_until: IsoDate | None = Field(None, description="The last day on which it applies.")


class MoveIn(Body):
    documents: list[UUID] = Field(min_length=1, max_length=MOST_AT_ONCE)
    collection: UUID


class ErrorOut(Schema):
    code: str
    message: str


def _error(version: Version) -> ErrorOut | None:
    return ErrorOut(code=version.error_code, message=version.error_message) if version.error_code else None


class PendingOut(Schema):
    status: Status
    error: ErrorOut | None


class DocumentOut(Schema):
    id: UUID
    collection: UUID
    name: str
    key: str | None
    version: int
    metadata: dict[str, Any]
    page_count: int | None
    status: Status
    error: ErrorOut | None
    warnings: list[str]
    pending: PendingOut | None
    origin: str | None
    excluded: bool
    effective_from: datetime.date | None
    effective_until: datetime.date | None
    in_force: bool = Field(description="Today, by its dates and by what supersedes it.")
    trashed_at: datetime.datetime | None


def document_out(document: Document) -> DocumentOut:
    version, pending = document.current, document.pending
    return DocumentOut(
        id=document.id,
        collection=document.collection_id,
        name=document.name,
        key=document.key or None,
        version=version.number,
        metadata=document.metadata,
        page_count=version.page_count,
        status=Status(version.status),
        error=_error(version),
        warnings=version.warnings,
        pending=PendingOut(status=Status(pending.status), error=_error(pending)) if pending else None,
        origin=document.origin or None,
        excluded=document.excluded,
        effective_from=document.effective_from,
        effective_until=document.effective_until,
        in_force=document.in_force,
        trashed_at=document.trashed_at,
    )


class PageOut(Schema):
    document_id: UUID
    document: str
    version: int
    page: int
    page_count: int
    printed: bool = Field(
        description="These are the file's own pages. Otherwise they are even parts of its text."
    )
    text: str


class VersionOut(Schema):
    number: int
    name: str
    sha256: str
    size: int
    uploaded_by: str | None
    created_at: datetime.datetime
    live: bool = Field(description="This is the one that answers.")
    error: ErrorOut | None


def version_out(version: Version) -> VersionOut:
    document = version.document
    derived = {
        "uploaded_by": version.uploaded_by and version.uploaded_by.username,
        "live": bool(document.chunk_set_id) and document.version_id == version.id,
        "error": _error(version),
    }
    return VersionOut.model_validate(vars(version) | derived)
