"""The audit log."""

import datetime
from uuid import UUID

from ninja import Query, Router, Schema
from pydantic import Field

from foundation.api import ApiRequest, Listing, Paging, Text
from ingestion.corpus.access import audit_entries_for

router = Router(tags=["Audit log"])


class EntryFilters(Schema):
    collection_id: UUID | None = None
    target_id: Text | None = Field(None, description="Such as a document's id.")
    username: Text | None = None
    action: Text | None = None


class EntryOut(Schema):
    at: datetime.datetime
    username: str = Field(description="Empty for Footnote's own jobs.")
    action: str
    target_type: str
    target_id: str
    target_name: str
    collection_id: UUID | None
    detail: str


@router.get("/audit", response=Listing[EntryOut])
def list_entries(
    request: ApiRequest, paging: Query[Paging], filters: Query[EntryFilters]
) -> Listing[EntryOut]:
    """The latest first. A superuser gets all entries, and an owner those of their collections."""
    entries = audit_entries_for(request.auth).filter(**filters.model_dump(exclude_none=True))
    return Listing(items=[EntryOut.from_orm(entry) for entry in entries[paging.rows]], count=entries.count())
