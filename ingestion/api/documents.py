"""Adding, reading and changing documents."""

from typing import Literal
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.http import HttpResponse, StreamingHttpResponse
from ninja import File, Form, Query, Router, Status, UploadedFile

from foundation.api import ApiRequest, Listing, Paging, storable
from foundation.errors import Forbidden, InvalidRequest, NotFound
from ingestion.api.schemas import (
    DocumentChanges,
    DocumentOut,
    MoveIn,
    PageOut,
    VersionOut,
    document_out,
    version_out,
)
from ingestion.corpus import access, deleting, editing
from ingestion.corpus.listing import STATES, named_like
from ingestion.corpus.metadata import Metadata, parse_metadata
from ingestion.pipeline.moving import move_documents
from ingestion.pipeline.uploads import Upload, replace, upload
from ingestion.viewer.downloads import original_response
from ingestion.viewer.locations import markdown_of
from ingestion.viewer.page_text import Pages

router = Router(tags=["Documents"])


@router.post("/collections/{uuid:collection_id}/documents", response={200: DocumentOut, 202: DocumentOut})
def add_document(
    request: ApiRequest,
    collection_id: UUID,
    file: File[UploadedFile],
    metadata: Form[str] = "",
    key: Form[str] = "",
) -> Status[DocumentOut]:
    """`metadata` is a JSON object. With a `key`, other bytes become the next version. 200: nothing changed."""
    collection = access.collection_for(request.auth, collection_id, editing=True)
    _refuse_several_files(request)
    if "metadata" in request.FILES:  # As browsers and `curl -F metadata=@file` send it.
        metadata = request.FILES.getlist("metadata")[0].read(2**20)
    return _accepted(request, upload(collection, file, request.auth, parse_metadata(metadata or "{}"), key))


def _refuse_several_files(request: ApiRequest) -> None:
    if len(request.FILES.getlist("file")) > 1:
        raise InvalidRequest("Send one file in each request.")


def _accepted(request: ApiRequest, result: Upload) -> Status[DocumentOut]:
    document = access.document_for(request.auth, result.document.id)
    return Status(202 if result.changed else 200, document_out(document))


@router.get("/collections/{uuid:collection_id}/documents", response=Listing[DocumentOut])
def list_documents(
    request: ApiRequest,
    collection_id: UUID,
    paging: Query[Paging],
    q: str = "",
    key: str | None = None,
    state: Literal["busy", "failed"] | None = None,
) -> Listing[DocumentOut]:
    """Oldest first. `q` finds words in names and titles, and `key` the document uploaded with it."""
    collection = access.collection_for(request.auth, collection_id)
    documents = access.documents_in(request.auth, collection).filter(
        STATES[state] if state else Q(), named_like(storable(q))
    )
    if key is not None:
        key = key if access.can_download(request.auth, collection) else ""
        documents = documents.filter(key=storable(key)).exclude(key="")
    page = documents.select_related("version", "pending").order_by("created_at", "id")[paging.rows]
    access.adapt_to(request.auth, collection, page)
    return Listing(items=[document_out(document) for document in page], count=documents.count())


@router.post("/documents/move", response={204: None})
def move(request: ApiRequest, body: MoveIn) -> Status[None]:
    """All or none, for an editor of both collections. Linked documents move together."""
    target = access.collection_for(request.auth, body.collection, editing=True)
    documents = list(access.documents_for(request.auth).filter(id__in=body.documents))
    if len(documents) < len(set(body.documents)):
        raise NotFound("One of these documents does not exist, or it is not shared with you.")
    if access.documents_for(request.auth, editing=True).filter(id__in=body.documents).count() < len(
        documents
    ):
        raise Forbidden
    move_documents(documents, target, request.auth)
    return Status(204, None)


@router.get("/documents/{uuid:document_id}", response=DocumentOut)
def get_document(request: ApiRequest, document_id: UUID) -> DocumentOut:
    return document_out(access.document_for(request.auth, document_id))


@router.patch("/documents/{uuid:document_id}", response=DocumentOut)
def change_document(request: ApiRequest, document_id: UUID, body: DocumentChanges) -> DocumentOut:
    """Changes only the fields that are sent. Null takes a date away."""
    document = access.document_for(request.auth, document_id, editing=True)
    with transaction.atomic():
        editing.lock_document(document)
        wanted = DocumentChanges.from_orm(document).model_copy(update=body.model_dump(exclude_unset=True))
        editing.set_effective_dates(document, wanted.effective_from, wanted.effective_until, request.auth)
        editing.set_excluded(document, wanted.excluded, request.auth)
    return document_out(access.document_for(request.auth, document_id))


@router.delete("/documents/{uuid:document_id}", response={204: None})
def remove_document(request: ApiRequest, document_id: UUID) -> Status[None]:
    """For good, also from the trash: its text, vectors and files, and the claims of answers that quoted it."""
    trashed = access.trashed_documents_for(request.auth).filter(id=document_id).first()
    deleting.delete_document(
        trashed or access.document_for(request.auth, document_id, editing=True), request.auth
    )
    return Status(204, None)


@router.post("/documents/{uuid:document_id}/reread", response={202: DocumentOut})
def reread(request: ApiRequest, document_id: UUID) -> Status[DocumentOut]:
    """It keeps answering meanwhile. This also retries a version that failed."""
    document = access.document_for(request.auth, document_id, editing=True)
    editing.read_again(document, request.auth)
    return Status(202, document_out(document))


@router.put("/documents/{uuid:document_id}/metadata", response=DocumentOut)
def replace_metadata(request: ApiRequest, document_id: UUID, body: Metadata) -> DocumentOut:
    document = access.document_for(request.auth, document_id, editing=True)
    editing.set_metadata(document, body.as_json(), request.auth)
    return document_out(access.document_for(request.auth, document_id))


@router.get("/documents/{uuid:document_id}/text")
def get_text(request: ApiRequest, document_id: UUID) -> HttpResponse:
    """All that was read, in order, as Markdown with pipe tables."""
    chunk_set = access.live_chunk_set(request.auth, access.document_for(request.auth, document_id))
    return HttpResponse(markdown_of(chunk_set.id), content_type="text/markdown; charset=utf-8")


@router.get("/documents/{uuid:document_id}/page", response=PageOut)
def get_page(
    request: ApiRequest, document_id: UUID, page: int | None = None, chunk_id: UUID | None = None
) -> PageOut:
    """One page as Markdown: that number, the one on which that passage starts, or else the first."""
    if page is not None and chunk_id:
        raise InvalidRequest("Give either “page” or “chunk_id”.")
    document = access.document_for(request.auth, document_id)
    chunk_set = access.live_chunk_set(request.auth, document)
    pages = Pages(chunk_set)
    if page is None:
        page = pages.number_of(chunk_id) if chunk_id else 1
    return PageOut(
        document_id=document.id,
        document=document.name,
        version=chunk_set.version.number,
        page=page,
        page_count=pages.count,
        printed=pages.are_printed,
        text=pages.text(page),
    )


@router.get("/documents/{uuid:document_id}/file")
def get_file(request: ApiRequest, document_id: UUID) -> StreamingHttpResponse:
    """The original bytes."""
    return original_response(request.auth, access.document_for(request.auth, document_id).current)


@router.get("/documents/{uuid:document_id}/versions", response=Listing[VersionOut])
def list_versions(request: ApiRequest, document_id: UUID, paging: Query[Paging]) -> Listing[VersionOut]:
    """Newest first."""
    versions = access.versions_for(request.auth, access.document_for(request.auth, document_id))
    return Listing(items=[version_out(version) for version in versions[paging.rows]], count=versions.count())


@router.post("/documents/{uuid:document_id}/versions", response={200: DocumentOut, 202: DocumentOut})
def add_version(request: ApiRequest, document_id: UUID, file: File[UploadedFile]) -> Status[DocumentOut]:
    """Replaces the document. The old version answers until this one has been read. 200: the same bytes."""
    document = access.document_for(request.auth, document_id, editing=True)
    _refuse_several_files(request)
    return _accepted(request, replace(document, file, request.auth))


@router.get("/documents/{uuid:document_id}/versions/{int:number}/file")
def get_version_file(request: ApiRequest, document_id: UUID, number: int) -> StreamingHttpResponse:
    document = access.document_for(request.auth, document_id)
    return original_response(request.auth, access.version_of(document, number))
