"""The trash. Deleting for good is with the other calls on its path, since a path belongs to one router."""

from uuid import UUID

from ninja import Query, Router, Status

from foundation.api import ApiRequest, Listing, Paging
from ingestion.api.schemas import CollectionOut, DocumentOut, TrashedCollectionOut, document_out
from ingestion.corpus import access, deleting
from ingestion.models import Collection

router = Router(tags=["Trash"])


@router.post("/documents/{uuid:document_id}/trash", response={204: None})
def trash_document(request: ApiRequest, document_id: UUID) -> Status[None]:
    """Hides it everywhere, and deletes it after 30 days."""
    deleting.trash_document(access.document_for(request.auth, document_id, editing=True), request.auth)
    return Status(204, None)


@router.post("/documents/{uuid:document_id}/restore", response=DocumentOut)
def restore_document(request: ApiRequest, document_id: UUID) -> DocumentOut:
    document = access.trashed_document_for(request.auth, document_id)
    deleting.restore_document(document, request.auth)
    return document_out(document)


@router.post("/collections/{uuid:collection_id}/trash", response={204: None})
def trash_collection(request: ApiRequest, collection_id: UUID) -> Status[None]:
    deleting.trash_collection(access.managed_collection_for(request.auth, collection_id), request.auth)
    return Status(204, None)


@router.post("/collections/{uuid:collection_id}/restore", response=CollectionOut)
def restore_collection(request: ApiRequest, collection_id: UUID) -> Collection:
    """If its name has been taken meanwhile, it gets a number."""
    collection = access.trashed_collection_for(request.auth, collection_id)
    deleting.restore_collection(collection, request.auth)
    return collection


@router.get("/trash/documents", response=Listing[DocumentOut])
def list_trashed_documents(request: ApiRequest, paging: Query[Paging]) -> Listing[DocumentOut]:
    """Of the collections that you can edit, the latest first."""
    documents = access.trashed_documents_for(request.auth).select_related("version", "pending")
    return Listing(items=[document_out(one) for one in documents[paging.rows]], count=documents.count())


@router.get("/trash/collections", response=Listing[TrashedCollectionOut])
def list_trashed_collections(request: ApiRequest, paging: Query[Paging]) -> Listing[TrashedCollectionOut]:
    collections = access.trashed_collections_for(request.auth)
    items = [TrashedCollectionOut.from_orm(one) for one in collections[paging.rows]]
    return Listing(items=items, count=collections.count())
