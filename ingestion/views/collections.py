"""The list of collections, and what an owner can do to one."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.views import PortalRequest
from foundation.api import storable
from foundation.errors import Conflict, InvalidRequest
from ingestion.corpus.access import audit_entries_for, collections_for, managed_collection_for
from ingestion.corpus.editing import create_collection
from ingestion.corpus.listing import PAGE_SIZE, with_sizes
from ingestion.corpus.queueing import chunking_of
from ingestion.corpus.settings_changes import follow_settings
from ingestion.corpus.sharing import members_of, trust_keys
from ingestion.corpus.sharing import unshare as end_sharing
from ingestion.forms import ChunkingRules, CollectionForm, SharingForm, TrustForm
from ingestion.sample import add_sample


@login_required
def index(request: PortalRequest) -> HttpResponse:
    name, error = storable(request.POST.get("name", "")), None
    if request.method == "POST":
        try:
            return redirect("collection", create_collection(request.user, name).id)
        except (Conflict, InvalidRequest) as refusal:
            error = refusal.message
    collections = with_sizes(collections_for(request.user)).select_related("owner")
    context = {"collections": collections.order_by(Lower("name")), "name": name, "error": error}
    return render(request, "ingestion/collections.html", context)


@login_required
@require_POST
def sample(request: PortalRequest) -> HttpResponse:
    collection = add_sample(request.user)
    messages.success(request, "Once the files are ready, choose “Ask this collection”.")
    return redirect("collection", collection.id)


@login_required
def settings(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    collection = managed_collection_for(request.user, collection_id)
    data = request.POST if request.method == "POST" else None
    # A form writes even refused values to its instance, and the page's heading shows the stored name.
    form = CollectionForm(data, instance=managed_collection_for(request.user, collection_id))
    rules = ChunkingRules(data, instance=collection)
    if not (form.is_valid() and rules.is_valid()):
        context = {"collection": collection, "form": form, "rules": rules}
        return render(request, "ingestion/settings.html", context)
    with transaction.atomic():
        form.instance.save(update_fields=form.changed_data)  # A worker may be changing the other fields.
        chunking = chunking_of(collection)
        rules.save()
        reread = follow_settings(form.instance, form.changed_data, chunking, request.user)
    messages.success(request, "Saved. The documents are being read again." if reread else "Saved.")
    return redirect("collection", collection.id)


@login_required
def sharing(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    collection = managed_collection_for(request.user, collection_id)
    trusting = "trusting" in request.POST
    trust = TrustForm(collection, request.POST if trusting else None)
    if trust.is_valid():
        trust_keys(collection, trust.cleaned_data["keys"], request.user)
        messages.success(request, "Saved.")
        return redirect("sharing", collection.id)
    form = SharingForm(collection, request.POST if request.method == "POST" and not trusting else None)
    if form.is_valid():
        messages.success(request, f"Shared with {form.save(request.user)}.")
        return redirect("sharing", collection.id)
    context = {"collection": collection, "form": form, "trust": trust, "members": members_of(collection)}
    return render(request, "ingestion/sharing.html", context)


@login_required
@require_POST
def unshare(request: PortalRequest, collection_id: UUID, membership_id: int) -> HttpResponse:
    end_sharing(managed_collection_for(request.user, collection_id), membership_id, request.user)
    return redirect("sharing", collection_id)


@login_required
def activity(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    collection = managed_collection_for(request.user, collection_id)
    entries = audit_entries_for(request.user).filter(collection_id=collection.id)
    page = Paginator(entries, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "ingestion/activity.html", {"collection": collection, "page": page})
