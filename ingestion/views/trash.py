"""Putting documents and collections in the trash, restoring them, and deleting them for good."""

from collections.abc import Sequence
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.views import PortalRequest
from foundation.api import storable
from ingestion.corpus import access, deleting, in_force
from ingestion.corpus.listing import PAGE_SIZE, named_like
from ingestion.models import Document


@login_required
def index(request: PortalRequest) -> HttpResponse:
    search = storable(request.GET.get("q", ""))
    documents = access.trashed_documents_for(request.user).filter(named_like(search))
    context = {
        "collections": access.trashed_collections_for(request.user).filter(name__icontains=search),
        "page": Paginator(documents.select_related("collection"), PAGE_SIZE).get_page(
            request.GET.get("page")
        ),
        "search": search,
        "days": deleting.TRASH_DAYS,
    }
    return render(request, "ingestion/trash.html", context)


@login_required
def put_document(request: PortalRequest, document_id: UUID) -> HttpResponse:
    document = access.document_for(request.user, document_id, editing=True)
    if request.method == "POST":
        deleting.trash_document(document, request.user)
        messages.success(request, "The document is in the trash.")
        return redirect("collection", document.collection_id)
    consequence = "It leaves every search at once, and so do its quotes in past answers."
    back = reverse("document", args=[document.id])
    return _confirm_trash(
        request, document.name, consequence, back, in_force.returning_without([document.id])
    )


@login_required
def put_collection(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    collection = access.managed_collection_for(request.user, collection_id)
    if request.method == "POST":
        deleting.trash_collection(collection, request.user)
        messages.success(request, "The collection is in the trash.")
        return redirect("collections")
    consequence = "All its documents go with it, for everyone, and so do their quotes in past answers."
    return _confirm_trash(
        request, collection.name, consequence, reverse("collection_settings", args=[collection.id])
    )


def _confirm_trash(
    request: PortalRequest, name: str, consequence: str, back: str, returning: Sequence[Document] = ()
) -> HttpResponse:
    context = {"name": name, "consequence": consequence, "back": back, "returning": returning}
    return render(request, "ingestion/confirm_trash.html", context | {"days": deleting.TRASH_DAYS})


@login_required
@require_POST
def restore_document(request: PortalRequest, trashed_document_id: UUID) -> HttpResponse:
    document = access.trashed_document_for(request.user, trashed_document_id)
    deleting.restore_document(document, request.user)
    messages.success(request, f"“{document}” is back in {document.collection}.")
    return redirect("trash")


@login_required
@require_POST
def restore_collection(request: PortalRequest, trashed_collection_id: UUID) -> HttpResponse:
    collection = access.trashed_collection_for(request.user, trashed_collection_id)
    deleting.restore_collection(collection, request.user)
    messages.success(request, f"“{collection}” is back.")
    return redirect("trash")


@login_required
def purge_document(request: PortalRequest, trashed_document_id: UUID) -> HttpResponse:
    document = access.trashed_document_for(request.user, trashed_document_id)
    if request.method == "POST":
        deleting.delete_document(document, request.user)
        messages.success(request, "The document was deleted for good.")
        return redirect("trash")
    consequence = "The file, its earlier versions and its text go, and so do its quotes in past answers."
    return _confirm_purge(request, document.name, consequence)


@login_required
def purge_collection(request: PortalRequest, trashed_collection_id: UUID) -> HttpResponse:
    collection = access.trashed_collection_for(request.user, trashed_collection_id)
    if request.method == "POST":
        deleting.delete_collection(collection, request.user)
        messages.success(request, "The collection was deleted for good.")
        return redirect("trash")
    return _confirm_purge(
        request, collection.name, "All its files and their text go, and so do their quotes in past answers."
    )


def _confirm_purge(request: PortalRequest, name: str, consequence: str) -> HttpResponse:
    context = {"name": name, "consequence": consequence, "back": reverse("trash")}
    return render(request, "confirm_delete.html", context)
