"""Links between documents, and the pairs that look alike."""

from uuid import UUID

from ninja import Query, Router, Schema, Status
from pydantic import Field

from foundation.api import ApiRequest, Body, Listing, Paging
from ingestion.corpus import access, links
from ingestion.duplicates import reviewing
from ingestion.models import Duplicate, Link

router = Router(tags=["Links and duplicates"])


class NamedDocument(Schema):
    id: UUID
    name: str


class LinkIn(Body):
    kind: Link.Kind
    document: UUID = Field(description="The one that is superseded or amended.")


class LinkOut(Schema):
    id: int
    newer: NamedDocument
    kind: Link.Kind
    older: NamedDocument


class DuplicateOut(Schema):
    id: int
    newer: NamedDocument = Field(description="The one that was added later.")
    older: NamedDocument
    level: Duplicate.Level
    similarity: float | None


class DecisionIn(Body):
    decision: reviewing.Decision


@router.get("/documents/{uuid:document_id}/links", response=Listing[LinkOut])
def list_links(request: ApiRequest, document_id: UUID, paging: Query[Paging]) -> Listing[LinkOut]:
    """In both directions."""
    found = links.links_for(request.auth, [access.document_for(request.auth, document_id).id])
    return Listing(items=[LinkOut.from_orm(link) for link in found[paging.rows]], count=found.count())


@router.post("/documents/{uuid:document_id}/links", response={201: LinkOut})
def add_link(request: ApiRequest, document_id: UUID, body: LinkIn) -> Status[Link]:
    """This document supersedes or amends another of its collection."""
    newer, older = (
        access.document_for(request.auth, id, editing=True) for id in (document_id, body.document)
    )
    return Status(201, links.link(newer, body.kind, older, request.auth))


@router.delete("/documents/{uuid:document_id}/links/{int:link_id}", response={204: None})
def remove_link(request: ApiRequest, document_id: UUID, link_id: int) -> Status[None]:
    document = access.document_for(request.auth, document_id, editing=True)
    links.unlink(links.link_of(document, link_id), request.auth)
    return Status(204, None)


@router.get("/duplicates", response=Listing[DuplicateOut])
def list_duplicates(
    request: ApiRequest, paging: Query[Paging], collection: UUID | None = None
) -> Listing[DuplicateOut]:
    """The pairs that wait for a decision, in the collections that you can edit."""
    pairs = reviewing.duplicates_for(request.auth)
    if collection:
        pairs = pairs.filter(newer__collection=access.collection_for(request.auth, collection))
    return Listing(items=[DuplicateOut.from_orm(pair) for pair in pairs[paging.rows]], count=pairs.count())


@router.post("/duplicates/{int:duplicate_id}/decision", response={204: None})
def decide(request: ApiRequest, duplicate_id: int, body: DecisionIn) -> Status[None]:
    """With `replace`, the newer document becomes the older one's next version."""
    reviewing.decide(reviewing.duplicate_for(request.auth, duplicate_id), body.decision, request.auth)
    return Status(204, None)
