"""When a document is in force: its dates, and what it supersedes or amends."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.views import PortalRequest
from foundation.api import storable
from foundation.errors import Conflict
from ingestion.corpus import links
from ingestion.corpus.access import document_for
from ingestion.corpus.listing import named_like
from ingestion.forms import InForceForm
from ingestion.models import Link

MOST_CANDIDATES = 8


class LinkForm(forms.Form):
    older = forms.UUIDField()
    kind = forms.ChoiceField(choices=Link.Kind.choices)


@login_required
def edit(request: PortalRequest, document_id: UUID) -> HttpResponse:
    document = document_for(request.user, document_id, editing=True)
    form = InForceForm(request.POST if request.method == "POST" else None, initial=vars(document))
    if form.is_valid():
        form.apply_to(document, request.user)
        messages.success(request, "Saved.")
        return redirect("document", document.id)
    search, made = storable(request.GET.get("q", "")), list(links.links_of([document.id]))
    linked = [document.id, *(end for link in made for end in (link.newer_id, link.older_id))]
    others = document.collection.documents.filter(named_like(search), trashed_at=None).exclude(id__in=linked)
    context = {
        "document": document,
        "form": form,
        "links": made,
        "search": search,
        "candidates": others.order_by("-created_at")[:MOST_CANDIDATES],
    }
    return render(request, "ingestion/in_force.html", context)


@login_required
@require_POST
def link(request: PortalRequest, document_id: UUID) -> HttpResponse:
    """The buttons belong to the form with the dates, since the link starts on the day that was typed there."""
    document = document_for(request.user, document_id, editing=True)
    form, dates = LinkForm(request.GET.dict() | request.POST.dict()), InForceForm(request.POST)
    if not dates.is_valid():
        return edit(request, document_id)
    if not form.is_valid():
        messages.error(request, "Choose one of the buttons beside a document.")
        return redirect("in_force", document.id)
    older = document_for(request.user, form.cleaned_data["older"], editing=True)
    if "effective_from" in request.POST:
        dates.apply_to(document, request.user)
    try:
        messages.success(request, f"{links.link(document, form.cleaned_data['kind'], older, request.user)}.")
    except Conflict as refusal:
        messages.error(request, refusal.message)
    return redirect("in_force", document.id)


@login_required
@require_POST
def unlink(request: PortalRequest, document_id: UUID, link_id: int) -> HttpResponse:
    document = document_for(request.user, document_id, editing=True)
    links.unlink(links.link_of(document, link_id), request.user)
    return redirect("in_force", document.id)
