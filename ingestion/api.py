"""The API's routes for collections and documents."""

from uuid import UUID

from django.http import HttpResponse, StreamingHttpResponse
from ninja import File, Form, Query, Router, Status, UploadedFile

from ingestion import access
from ingestion.deleting import delete_collection, delete_document
from ingestion.downloads import original_response
from ingestion.editing import create_collection, set_metadata
from ingestion.locations import markdown_of
from ingestion.metadata import Metadata, parse_metadata
from ingestion.models import Collection
from ingestion.schemas import CollectionIn, CollectionOut, DocumentOut, document_out
from ingestion.uploads import upload
from rag_project.foundation.api import ApiRequest, Listing, Paging
from rag_project.foundation.errors import Forbidden, InvalidRequest

router = Router(tags=["Documents"])


@router.post("/collections", response={201: CollectionOut})
def add_collection(request: ApiRequest, body: CollectionIn) -> Status[Collection]:
    """The collection is private to its creator."""
    return Status(201, create_collection(request.auth, body.name))


@router.get("/collections", response=Listing[CollectionOut])
def list_collections(request: ApiRequest, paging: Query[Paging]) -> Listing[CollectionOut]:
    collections = access.collections_for(request.auth)
    return Listing(
        items=[CollectionOut.from_orm(c) for c in collections[paging.rows]], count=collections.count()
    )


@router.get("/collections/{uuid:collection_id}", response=CollectionOut)
def get_collection(request: ApiRequest, collection_id: UUID) -> Collection:
    return access.collection_for(request.auth, collection_id)


@router.delete("/collections/{uuid:collection_id}", response={204: None})
def remove_collection(request: ApiRequest, collection_id: UUID) -> Status[None]:
    collection = access.collection_for(request.auth, collection_id)
    if not access.can_manage(request.auth, collection):
        raise Forbidden("Only its owner can delete a collection.")
    delete_collection(collection)
    return Status(204, None)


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
    if len(request.FILES.getlist("file")) > 1:
        raise InvalidRequest("Send one file in each request.")
    if "metadata" in request.FILES:  # As browsers and `curl -F metadata=@file` send it.
        metadata = request.FILES.getlist("metadata")[0].read(2**20)
    result = upload(collection, file, request.auth, parse_metadata(metadata or "{}"), key)
    document = access.document_for(request.auth, result.document.id)
    return Status(202 if result.changed else 200, document_out(document))


@router.get("/collections/{uuid:collection_id}/documents", response=Listing[DocumentOut])
def list_documents(request: ApiRequest, collection_id: UUID, paging: Query[Paging]) -> Listing[DocumentOut]:
    """Oldest first."""
    documents = access.collection_for(request.auth, collection_id).documents
    page = documents.select_related("version", "pending").order_by("created_at", "id")[paging.rows]
    return Listing(items=[document_out(document) for document in page], count=documents.count())


@router.get("/documents/{uuid:document_id}", response=DocumentOut)
def get_document(request: ApiRequest, document_id: UUID) -> DocumentOut:
    return document_out(access.document_for(request.auth, document_id))


@router.put("/documents/{uuid:document_id}/metadata", response=DocumentOut)
def replace_metadata(request: ApiRequest, document_id: UUID, body: Metadata) -> DocumentOut:
    document = access.document_for(request.auth, document_id, editing=True)
    set_metadata(document, body.as_json())
    return document_out(document)


@router.get("/documents/{uuid:document_id}/text")
def get_text(request: ApiRequest, document_id: UUID) -> HttpResponse:
    """All that was read, in order, as Markdown with pipe tables."""
    chunk_set = access.live_chunk_set(request.auth, access.document_for(request.auth, document_id))
    return HttpResponse(markdown_of(chunk_set.id), content_type="text/markdown; charset=utf-8")


@router.get("/documents/{uuid:document_id}/file")
def get_file(request: ApiRequest, document_id: UUID) -> StreamingHttpResponse:
    """The original bytes."""
    return original_response(request.auth, access.document_for(request.auth, document_id).current)


@router.delete("/documents/{uuid:document_id}", response={204: None})
def remove_document(request: ApiRequest, document_id: UUID) -> Status[None]:
    """Removes its text, vectors and files, and the claims of past answers that quoted it."""
    delete_document(access.document_for(request.auth, document_id, editing=True))
    return Status(204, None)
