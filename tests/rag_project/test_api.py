import uuid

import pytest
from asgiref.sync import async_to_sync
from django.contrib import admin
from django.contrib.auth.models import Group
from django.core.management import call_command
from django.core.management.commands import check

from accounts.keys import issue_key
from accounts.models import ApiKey
from ingestion.models import Membership
from rag_project.middleware.body_limit import limit_bodies

JSON = "application/json"


def test_a_stranger_gets_404_from_every_route(add, collection, api_as, stranger):
    document, client = add("secret.txt", "The gate code is 4471."), api_as(stranger)
    base, inside = f"/api/v1/documents/{document.id}", f"/api/v1/collections/{collection.id}"
    replies = [client.get(url) for url in (base, f"{base}/text", f"{base}/chunks", f"{base}/file")]
    replies += [
        client.get(inside),
        client.get(f"{inside}/documents"),
        client.delete(base),
        client.delete(inside),
    ]
    replies += [
        client.put(f"{base}/metadata", {}, JSON),
        client.post("/api/v1/search", {"query": "gate", "collections": [collection.id]}, JSON),
        client.post("/api/v1/ask", {"question": "gate", "collections": [collection.id]}, JSON),
    ]
    assert {(reply.status_code, reply.json()["code"]) for reply in replies} == {(404, "not_found")}
    by_filter = {"query": "gate code", "filters": {"documents": [document.id]}}
    assert client.post("/api/v1/search", by_filter, JSON).json()["passages"] == []
    assert client.get("/api/v1/collections").json() == {"items": [], "count": 0}


def test_a_viewer_through_a_group_reads_but_does_not_change(add, collection, api_as, stranger):
    url = f"/api/v1/documents/{add('secret.txt', 'The gate code is 4471.').id}"
    group = Group.objects.create(name="Depot")
    stranger.groups.add(group)
    Membership.objects.create(collection=collection, group=group)
    client = api_as(stranger)
    assert client.get(f"{url}/text").text == "The gate code is 4471."
    assert client.delete(url).status_code == 403


def test_the_original_comes_back_as_a_download(add, api):
    reply = api.get(f"/api/v1/documents/{add('page.html', '<p>Hello there.</p>').id}/file")

    async def body():
        return b"".join([piece async for piece in reply.streaming_content])

    assert async_to_sync(body)() == b"<p>Hello there.</p>"
    assert reply["Content-Disposition"] == 'attachment; filename="page.html"'


def test_keys_are_stored_hashed_and_stop_with_their_user(client, owner):
    key = issue_key(ApiKey(user=owner))
    assert key[9:] not in str(list(ApiKey.objects.values()))
    headers = {"Authorization": f"Bearer {key}"}
    assert client.get("/api/v1/collections", headers=headers).status_code == 200
    owner.is_active = False
    owner.save()
    reply = client.get("/api/v1/collections", headers=headers)
    assert (reply.status_code, reply.json()["code"]) == (401, "unauthorized")


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("POST", "search", '{"query": "a", "filters": {"colour": ["red"]}}', 422, "filters.colour"),
        ("POST", "search", '{"query": "a", "collection": "x"}', 422, "collection"),
        ("POST", "search", '{"query": " \\u0000 "}', 422, "query"),
        ("POST", "search", '{"query": "a", "filters": {"date_from": "May"}}', 422, "YYYY-MM-DD"),
        ("POST", "search", '{"query": "a", "collections": ["Handbook"]}', 422, "an id, not a name"),
        ("POST", "search", "{", 400, "parse"),
        ("POST", "search", "[]", 422, "body"),
        ("POST", "collections", '{"name": " "}', 422, "name"),
        ("GET", "collections?limit=0", "", 422, "limit"),
        ("GET", f"documents/{uuid.UUID(int=0)}", "", 404, "document"),
        ("GET", "documents/7", "", 404, "/api/v1/docs"),
        ("PUT", "search", "", 405, "POST"),
    ],
)
def test_every_error_has_a_code_and_names_its_cause(api, method, path, body, status, cause):
    reply = api.generic(method, f"/api/v1/{path}", body, JSON)
    assert (reply.status_code, set(reply.json())) == (status, {"code", "message"})
    assert cause in reply.json()["message"]


def test_lists_are_paged(api):
    for name in "ABC":
        assert api.post("/api/v1/collections", {"name": name}, JSON).status_code == 201
    page = api.get("/api/v1/collections?limit=1&offset=1").json()
    assert (page["count"], [item["name"] for item in page["items"]]) == (3, ["B"])


def test_the_api_docs_load_nothing_from_elsewhere(client, db):
    assert "http" not in client.get("/api/v1/docs").text
    assert "/api/v1/ask" in client.get("/api/v1/openapi.json").json()["paths"]


def test_a_body_of_unstated_length_is_cut_off_at_the_limit():
    pieces, sent = [], []

    async def application(scope, receive, send):
        while (await receive())["type"] == "http.request":
            pieces.append(1)

    async def receive():
        return {"type": "http.request", "body": bytes(2**20), "more_body": True}

    async def send(message):
        sent.append(message)

    async_to_sync(limit_bodies(application))({"headers": []}, receive, send)
    assert (len(pieces), sent[0]["status"]) == (2, 413)


def test_the_models_match_their_migrations_and_pass_djangos_checks(db):
    admin.autodiscover()
    call_command(check.Command(), fail_level="WARNING")
    call_command("makemigrations", check=True, dry_run=True)
