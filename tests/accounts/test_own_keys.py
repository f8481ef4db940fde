from django.utils import timezone

from accounts import forms
from accounts.keys import user_with_key
from accounts.models import ApiKey
from ingestion.corpus.access import collections_for
from ingestion.models import Collection
from tests.portal.pages import texts


def make(portal, **form):
    return texts(portal.post("/keys", {"name": "Bot", "days": 30} | form), "//*[@class='secret']/code")


def test_a_key_is_shown_once_and_has_the_chosen_limits(portal, owner, collection):
    Collection.objects.create(name="Payroll", owner=owner)
    [key] = make(portal, read_only="on", collections=collection.id)
    holder = user_with_key(key)
    assert (list(collections_for(holder)), list(collections_for(holder, editing=True))) == ([collection], [])
    record = ApiKey.objects.get()
    assert ((record.expires_at - timezone.now()).days, record.last_used_on) == (29, timezone.localdate())
    page = portal.get("/keys").text
    assert "Reads Handbook" in page and key not in page


def test_a_revoked_key_stops_working(portal):
    [key] = make(portal, days=0)
    assert not user_with_key(key).key.is_limited and ApiKey.objects.get().expires_at is None
    portal.post(f"/keys/{ApiKey.objects.get().id}/revoke")
    assert user_with_key(key) is None


def test_a_key_cannot_name_someone_elses_collection(portal_as, stranger, collection):
    portal = portal_as(stranger)
    assert "Handbook" not in portal.get("/keys").text
    assert not make(portal, collections=collection.id) and not ApiKey.objects.exists()


def test_a_key_needs_a_name_and_their_number_is_limited(portal, monkeypatch):
    monkeypatch.setattr(forms, "MOST_KEYS", 1)
    assert [len(make(portal, name=name)) for name in (" ", "One", "Two")] == [0, 1, 0]
