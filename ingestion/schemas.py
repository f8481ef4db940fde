"""Collections and documents as the API shows them."""

from typing import Any
from uuid import UUID

from ninja import Schema

from ingestion.models import Document, Status, Version
from rag_project.foundation.api import Body, Text


class CollectionIn(Body):
    name: Text


class CollectionOut(Schema):
    id: UUID
    name: str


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
    )
