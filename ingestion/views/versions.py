"""A document's versions, and replacing it with a new one."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from accounts.views import PortalRequest
from ingestion.corpus.access import can_download, can_edit, document_for, version_of, versions_for
from ingestion.corpus.listing import PAGE_SIZE
from ingestion.duplicates.editions import separate
from ingestion.errors import UnreadableFile
from ingestion.pipeline.uploads import replace
from ingestion.viewer.downloads import original_response


@login_required
def index(request: PortalRequest, document_id: UUID) -> HttpResponse:
    document = document_for(request.user, document_id, editing=request.method == "POST")
    if "separate" in request.POST:
        messages.success(request, f"“{separate(document, request.user)}” is a document of its own again.")
        return redirect("collection", document.collection_id)
    error = "No file arrived. Choose one, and try again." if request.method == "POST" else ""
    if file := request.FILES.get("file"):
        try:
            changed = replace(document, file, request.user).changed
        except UnreadableFile as refusal:
            error = refusal.message
        else:
            messages.success(
                request, "The file was replaced." if changed else "That is the same file as before."
            )
            return redirect("document", document.id)
    versions = versions_for(request.user, document)
    context = {
        "document": document,
        "page": Paginator(versions, PAGE_SIZE).get_page(request.GET.get("page")),
        "error": error,
        "can_edit": can_edit(request.user, document.collection),
        "can_download": can_download(request.user, document.collection),
    }
    return render(request, "ingestion/versions.html", context)


@login_required
def download(request: PortalRequest, document_id: UUID, number: int) -> HttpResponseBase:
    return original_response(request.user, version_of(document_for(request.user, document_id), number))
