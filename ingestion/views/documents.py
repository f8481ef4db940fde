"""One document: its metadata, its chunks and how it was read."""

from typing import Any, NamedTuple
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Count, Sum
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from accounts.views import PortalRequest
from foundation.errors import Conflict
from ingestion.corpus.access import can_download, can_edit, chunk_sets_for, document_for
from ingestion.corpus.editing import discard_failure, read_again, suggested_doc_type
from ingestion.corpus.links import links_for
from ingestion.corpus.listing import BUSY
from ingestion.duplicates.reviewing import editions_among
from ingestion.forms import DetailsForm, MetadataForm
from ingestion.models import ChunkSet, Document, Status
from ingestion.text.blocks import DOUBTFUL
from ingestion.viewer.downloads import original_response
from ingestion.viewer.views import viewing_of

LOG_PAGE_SIZE = 100


class Detail(NamedTuple):
    label: str
    value: str
    guessed: bool = False


@login_required
def show(request: PortalRequest, document_id: UUID) -> HttpResponse:
    document = document_for(request.user, document_id)
    busy = any(version and version.status in BUSY for version in (document.version, document.pending))
    if request.htmx:
        # The page polls while the file is read, and loads anew when there is something else to show.
        failed = document.newest.status == Status.FAILED
        if failed or request.GET.get("showing") != str(document.chunk_set_id):
            return HttpResponseClientRefresh()
        return render(request, "ingestion/document_status.html", {"document": document, "busy": busy})
    context = _common(request.user, document)
    context |= {"busy": busy, "details": _details(document), "links": links_for(request.user, [document.id])}
    if chunk_set := context["chunk_set"]:
        context["viewing"] = viewing_of(request.user, chunk_set, outline_chunks=True)
    if context["can_edit"]:
        context["suggested_type"] = suggested_doc_type(document)
        context["offer"] = editions_among(request.user, [document]).get(document.id)
    return render(request, "ingestion/document.html", context)


@login_required
def edit(request: PortalRequest, document_id: UUID) -> HttpResponse:
    document = document_for(request.user, document_id, editing=True)
    form = DetailsForm(request.POST if request.method == "POST" else None, document)
    if form.is_valid():
        form.save(request.user)
        messages.success(request, "Saved.")
        return redirect("document", document.id)
    if doc_type := request.GET.get("doc_type"):
        form.initial["doc_type"] = doc_type
    return render(request, "ingestion/edit_document.html", {"document": document, "form": form})


@login_required
def log(request: PortalRequest, document_id: UUID) -> HttpResponse:
    context = _common(request.user, document_for(request.user, document_id))
    if chunk_set := context["chunk_set"]:
        context |= {
            "page": Paginator(chunk_set.pages.all(), LOG_PAGE_SIZE).get_page(request.GET.get("page")),
            "routes": chunk_set.pages.values("route")
            .annotate(pages=Count("id"), time=Sum("seconds"))
            .order_by("-pages"),
            "doubtful": DOUBTFUL,
        }
    return render(request, "ingestion/document_log.html", context)


@login_required
def download(request: PortalRequest, document_id: UUID) -> HttpResponseBase:
    return original_response(request.user, document_for(request.user, document_id).current)


@login_required
@require_POST
def retry(request: PortalRequest, document_id: UUID) -> HttpResponse:
    document = document_for(request.user, document_id, editing=True)
    read_again(document, request.user)
    messages.success(request, "The file is being read again.")
    return HttpResponseClientRefresh() if request.htmx else redirect("document", document.id)


@login_required
@require_POST
def discard(request: PortalRequest, document_id: UUID) -> HttpResponse:
    document = document_for(request.user, document_id, editing=True)
    discard_failure(document, request.user)
    if document.pending:
        raise Conflict("Only a replacement that was uploaded here, and has failed, can be discarded.")
    messages.success(request, f"Version {document.current.number} stays. No replacement is waiting.")
    return HttpResponseClientRefresh() if request.htmx else redirect("document", document.id)


def _common(user: User, document: Document) -> dict[str, Any]:
    chunk_set: ChunkSet | None = chunk_sets_for(user).filter(live_document=document).first()
    return {
        "document": document,
        "chunk_set": chunk_set,
        "can_edit": can_edit(user, document.collection),
        "can_download": can_download(user, document.collection),
    }


def _details(document: Document) -> list[Detail]:
    form = MetadataForm(given=document.metadata)
    named = [Detail(str(f.label), f.value(), f.name not in document.given) for f in form if f.value()]
    return named + [Detail(name, value) for name, value in form.own_fields()]
