import datetime

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from accounts.keys import issue_key, user_with_key
from accounts.models import ApiKey
from answers.conversations.access import conversations_for
from ingestion.corpus import access, deleting
from ingestion.models import AuditEntry, Collection


def api_with(user, **limits):
    return Client(headers={"Authorization": f"Bearer {issue_key(ApiKey(user=user, **limits))}"})


def post(api, path, **body):
    return api.post(f"/api/v1/{path}", body, content_type="application/json")


@pytest.fixture(params=["owner", "superuser"])
def user(request, owner):
    return owner if request.param == "owner" else User.objects.create_superuser("admin")


@pytest.fixture
def other(owner):
    return Collection.objects.create(name="Payroll", owner=owner)


def test_a_read_only_key_asks_and_changes_nothing(user, collection, add):
    document = add("gate.txt", "The gate code is 4471.")
    api = api_with(user, read_only=True)
    answer = post(api, "ask", question="What is the gate code?").json()
    assert "4471" in answer["answer"]
    assert post(api, f"answers/{answer['id']}/feedback", helpful=True).status_code == 200
    for refused in (
        post(api, f"answers/{answer['id']}/question"),
        post(api, "collections", name="New"),
        post(api, f"collections/{collection.id}/trash"),
        api.delete(f"/api/v1/collections/{collection.id}"),
        api.delete(f"/api/v1/documents/{document.id}"),
    ):
        assert refused.status_code == 403
        assert "read-only" in refused.json()["message"]
    assert api.get("/api/v1/sources").status_code == 403


def test_a_key_for_one_collection_finds_nothing_of_another(user, collection, other, add):
    add("gate.txt", "The gate code is 4471.")
    secret = add("safe.txt", "The safe code is 9902.", into=other)
    api = api_with(user, collections=[collection.id])
    assert {p["document"] for p in post(api, "search", query="code").json()["passages"]} == {"gate.txt"}
    assert [c["name"] for c in api.get("/api/v1/collections").json()["items"]] == ["Handbook"]
    assert post(api, "search", query="code", collections=[str(other.id)]).status_code == 404
    assert api.get(f"/api/v1/documents/{secret.id}/text").status_code == 404
    assert post(api, "collections", name="New").status_code == 403
    assert "safe.txt" not in api.get("/api/v1/audit").text
    assert "gate.txt" in api.get("/api/v1/audit").text
    deleting.trash_collection(other, other.owner)
    assert api.delete(f"/api/v1/collections/{other.id}").status_code == 404
    assert api.delete(f"/api/v1/collections/{collection.id}").status_code == 204
    assert Collection.objects.filter(id=other.id).exists()


def test_a_key_gives_no_more_than_its_user_has(stranger, collection):
    assert not access.collections_for(
        user_with_key(issue_key(ApiKey(user=stranger, collections=[collection.id])))
    )


def test_a_key_does_not_widen_when_its_last_collection_goes(owner, collection, other):
    key = issue_key(ApiKey(user=owner, collections=[collection.id]))
    collection.delete()
    assert not access.collections_for(user_with_key(key))


def test_a_superusers_reading_is_audited_with_a_limited_key_too(collection):
    admin = User.objects.create_superuser("admin")
    api_with(admin, read_only=True).get(f"/api/v1/collections/{collection.id}")
    assert AuditEntry.objects.filter(collection_id=collection.id).count() == 1


def test_a_limited_key_sees_only_the_conversations_that_it_started(owner, api, collection):
    private = post(api, "ask", question="Can I be dismissed while ill?").json()
    bot = api_with(owner, read_only=True)
    own = post(bot, "ask", question="When is lunch?").json()
    assert bot.get(f"/api/v1/answers/{private['id']}").status_code == 404
    assert post(bot, "ask", question="Why?", conversation=private["conversation"]).status_code == 404
    assert post(bot, "ask", question="Why?", conversation=own["conversation"]).status_code == 200
    owner.api_keys.all().delete()
    assert conversations_for(owner).count() == 2


@pytest.mark.parametrize(("hours", "status"), [(1, 200), (-1, 401)])
def test_a_key_works_until_it_expires(owner, hours, status):
    api = api_with(owner, expires_at=timezone.now() + datetime.timedelta(hours=hours))
    assert api.get("/api/v1/collections").status_code == status


def test_a_keys_limits_cannot_be_saved_to_its_account(db):
    holder = user_with_key(issue_key(ApiKey(user=User.objects.create_superuser("admin"), read_only=True)))
    assert not holder.is_superuser
    with pytest.raises(TypeError):
        holder.save()
