"""The list of collections, and what an owner can do to one."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from ingestion.access import can_manage, collection_for, collections_for
from ingestion.deleting import delete_collection
from ingestion.editing import create_collection
from ingestion.forms import READING_SETTINGS, ChunkingRules, CollectionForm, SharingForm
from ingestion.models import Collection
from ingestion.queueing import reread_collection
from rag_project.foundation.accounts.views import PortalRequest
from rag_project.foundation.api import storable
from rag_project.foundation.errors import Conflict, Forbidden, InvalidRequest


@login_required
def index(request: PortalRequest) -> HttpResponse:
    name, error = storable(request.POST.get("name", "")), None
    if request.method == "POST":
        try:
            return redirect("collection", create_collection(request.user, name).id)
        except (Conflict, InvalidRequest) as refusal:
            error = refusal.message
    collections = collections_for(request.user).select_related("owner").annotate(size=Count("documents"))
    context = {"collections": collections.order_by(Lower("name")), "name": name, "error": error}
    return render(request, "ingestion/collections.html", context)


@login_required
def settings(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    collection = _managed(request.user, collection_id)
    data = request.POST if request.method == "POST" else None
    # A form writes even refused values to its instance, and the page's heading shows the stored name.
    form = CollectionForm(data, instance=_managed(request.user, collection_id))
    rules = ChunkingRules(data, instance=collection)
    if not (form.is_valid() and rules.is_valid()):
        context = {"collection": collection, "form": form, "rules": rules, "can_manage": True}
        return render(request, "ingestion/settings.html", context)
    with transaction.atomic():
        form.instance.save(update_fields=form.changed_data)  # A worker may be changing the other fields.
        rules.save()
        if reread := bool(READING_SETTINGS & set(form.changed_data) or rules.has_changed()):
            reread_collection(form.instance)
    messages.success(request, "Saved. The documents are being read again." if reread else "Saved.")
    return redirect("collection", collection.id)


@login_required
def sharing(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    collection = _managed(request.user, collection_id)
    form = SharingForm(collection, request.POST if request.method == "POST" else None)
    if form.is_valid():
        messages.success(request, f"Shared with {form.save()}.")
        return redirect("sharing", collection.id)
    members = collection.memberships.select_related("user", "group").order_by("group__name", "user__username")
    context = {"collection": collection, "form": form, "members": members, "can_manage": True}
    return render(request, "ingestion/sharing.html", context)


@login_required
@require_POST
def unshare(request: PortalRequest, collection_id: UUID, membership_id: int) -> HttpResponse:
    _managed(request.user, collection_id).memberships.filter(id=membership_id).delete()
    return redirect("sharing", collection_id)


@login_required
def delete(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    collection = _managed(request.user, collection_id)
    if request.method == "POST":
        delete_collection(collection)
        messages.success(request, "The collection was deleted.")
        return redirect("collections")
    context = {
        "name": collection.name,
        "consequence": "All its documents go with it, for everyone, and so do their quotes in past answers.",
        "back": reverse("collection_settings", args=[collection.id]),
    }
    return render(request, "confirm_delete.html", context)


def _managed(user: User, collection_id: UUID) -> Collection:
    collection = collection_for(user, collection_id)
    if not can_manage(user, collection):
        raise Forbidden("Only the owner of a collection can share it, change its settings or delete it.")
    return collection
