"""A person's own API keys. The page is here because a key can be limited to collections."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.forms import KeyForm
from accounts.keys import SHOWN_ONCE, issue_key
from accounts.views import PortalRequest, is_resent
from foundation.errors import NotFound
from ingestion.corpus.access import collections_for
from ingestion.corpus.listing import told_apart
from ingestion.forms import offer_collections


@login_required
def index(request: PortalRequest) -> HttpResponse:
    collections = collections_for(request.user)
    form = KeyForm(request.POST or None, request.user, collections)
    offer_collections(form.fields["collections"], collections)
    if form.is_valid():
        if is_resent(request):
            messages.warning(request, SHOWN_ONCE)
            return redirect("keys")
        record = form.record()
        return render(request, "accounts/key.html", {"key": issue_key(record), "record": record})
    names = told_apart(collections)
    keys = [
        (key, [names[id] for id in key.collections or () if id in names])
        for key in request.user.api_keys.order_by("-created_at")
    ]
    return render(request, "accounts/keys.html", {"form": form, "keys": keys})


@login_required
@require_POST
def revoke(request: PortalRequest, key_id: int) -> HttpResponse:
    key = request.user.api_keys.filter(id=key_id).first()
    if key is None:
        raise NotFound("You have no such key.")
    key.delete()
    messages.success(request, f"“{key.name or key}” was revoked.")
    return redirect("keys")
