"""Makes every call of both APIs with each kind of key. A new call fails until it is listed here."""

import json
import re

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from accounts.keys import issue_key
from accounts.models import ApiKey
from ingestion.models import Collection
from tests.permissions.routes import (
    EDITORS,
    EVERYONE,
    OWNER,
    READERS,
    SHOWN_TO,
    SUPERUSERS,
    address_of,
    routes_of,
    secrets_in,
    undone,
)
from tests.portal.pages import body


def calls(text, roles):
    return dict.fromkeys(re.split(r",\s+", text.strip()), roles)


PUBLIC = {"api/v1/", "api/v1/docs", "api/v1/openapi.json", "v1/"}
ALLOWED = {
    **calls(
        """GET collections, POST collections, GET duplicates, GET trash/documents, GET trash/collections, GET audit,
        POST search, POST ask, POST check, GET conversations, POST mcp, GET v1/models""",
        EVERYONE,
    ),
    **calls(
        """GET collections/*, GET collections/*/documents, GET documents/*, GET documents/*/text,
        GET documents/*/page, GET documents/*/file, GET documents/*/chunks, GET documents/*/links,
        GET documents/*/versions, GET documents/*/versions/*/file, GET v1/models/*, POST v1/chat/completions""",
        READERS,
    ),
    **calls(
        """POST collections/*/documents, POST documents/move, PATCH documents/*, DELETE documents/*,
        POST documents/*/reread, PUT documents/*/metadata, POST documents/*/versions, POST documents/*/links,
        DELETE documents/*/links/*, POST duplicates/*/decision, POST documents/*/trash, POST documents/*/restore,
        GET collections/*/questions, POST collections/*/questions, POST collections/*/questions/import,
        GET questions/*, PUT questions/*, DELETE questions/*, POST collections/*/runs, GET collections/*/runs,
        GET runs/*, DELETE runs/*, GET runs/*/results, GET runs/*/compare/*""",
        EDITORS,
    ),
    **calls(
        """PATCH collections/*, DELETE collections/*, GET collections/*/members, POST collections/*/members,
        DELETE collections/*/members/*, POST collections/*/trash, POST collections/*/restore,
        GET collections/*/unanswered, GET answers/*, GET answers/*/events, GET answers/*/receipt,
        GET answers/*/markdown, POST answers/*/feedback, POST answers/*/report, POST answers/*/question,
        GET answers/*/claims/*/csv, GET conversations/*/answers, DELETE conversations/*""",
        OWNER,
    ),
    **calls(
        """GET sources, POST sources, GET sources/*, PATCH sources/*, DELETE sources/*, POST sources/*/sync,
        POST sources/*/confirm, GET sources/*/files, POST sources/*/files/*/take, GET overview, GET alerts,
        GET jobs, POST jobs/*/cancel, GET dead-letters, POST dead-letters/*/retry, DELETE dead-letters/*,
        POST collections/*/embedder, POST collections/*/chunking, GET rebuilds, GET rebuilds/*,
        POST rebuilds/*/rollback, GET doctor, POST doctor/repair, GET metrics""",
        SUPERUSERS,
    ),
}
QUESTION = "Where will the new head office be?"
GOLDEN = {"question": "Who moves?", "answers": []}
UPLOADS = {"POST collections/*/documents", "POST documents/*/versions", "POST collections/*/questions/import"}


def bodies(ids):
    """Valid ones, so that nothing but permission can be the reason for a refusal."""
    collection, search = ids["collection_id"], {"name": "search", "arguments": {"query": QUESTION}}
    return {
        "POST collections": {"name": "New"},
        "PATCH collections/*": {"allow_llm": False},
        "POST collections/*/members": {"user": "stranger"},
        "POST documents/move": {"documents": [ids["document_id"]], "collection": collection},
        "POST documents/*/links": {"kind": "amends", "document": ids["other_document_id"]},
        "POST duplicates/*/decision": {"decision": "keep_both"},
        "POST search": {"query": QUESTION},
        "POST ask": {"question": QUESTION},
        "POST check": {"text": "The new head office will be far away."},
        "POST mcp": {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": search},
        "POST v1/chat/completions": {
            "model": collection,
            "messages": [{"role": "user", "content": QUESTION}],
        },
        "POST answers/*/feedback": {"helpful": True},
        "POST answers/*/report": {"reported": False},
        "POST answers/*/question": {"collection": collection},
        "POST collections/*/questions": GOLDEN,
        "PUT questions/*": GOLDEN,
        "POST sources": {"name": "New", "kind": "folder", "location": "/nowhere", "collection": collection},
        "POST sources/*/confirm": {"count": 1},
        "POST collections/*/embedder": {"model": "none/none"},
        "POST collections/*/chunking": {"rules": []},
    }


def every_call(ids):
    """Each address tells its methods itself, so a call that the reference leaves out is found too."""
    in_trash = ids | {name: ids[f"trashed_{name}"] for name in ("document_id", "collection_id")}
    found = {}
    for pattern in {pattern for pattern, _ in routes_of("api")} - PUBLIC:
        address = address_of(pattern, in_trash if pattern.endswith("/restore") else ids)
        for method in Client().trace(address)["Allow"].split(", "):
            found[f"{method} {re.sub('<.*?>', '*', pattern).removeprefix('api/v1/')}"] = address
    return found


def send(key, call, address, ids):
    client = Client(
        headers={"Authorization": f"Bearer {key}", "Accept": "application/json, text/event-stream"}
    )
    with undone():
        if call in UPLOADS:
            response = client.post(
                address, {"file": SimpleUploadedFile("new.txt", json.dumps(GOLDEN).encode())}
            )
        else:
            content = json.dumps(bodies(ids).get(call, {}), default=str)
            response = client.generic(call.split()[0], address, content, "application/json")
        return response.status_code, body(response)


def test_each_key_reaches_only_what_its_role_and_its_limits_allow(ids, people):
    addresses = every_call(ids)
    assert addresses.keys() == ALLOWED.keys()
    for call, address in addresses.items():
        assert send("", call, address, ids)[0] == 401, call

    superuser = User.objects.get(is_superuser=True)
    elsewhere = Collection.objects.create(name="Canteen", owner=people["owner"])
    keys = [(role, ApiKey(user=user)) for role, user in people.items()]
    for user in (people["owner"], superuser):
        keys += [
            ("viewer", ApiKey(user=user, read_only=True)),
            ("stranger", ApiKey(user=user, collections=[elsewhere.id])),
        ]
    for role, record in keys:
        key, everything = issue_key(record), b""
        exceptions = {"POST collections": False} if record.is_limited else {}
        exceptions["GET metrics"] = record.user == superuser and record.read_only
        for call, address in addresses.items():
            status, seen = send(key, call, address, ids)
            everything += seen
            case = (role, record.user.username, call, seen)
            if exceptions.get(call, role in ALLOWED[call]):
                assert status < 300, case
            else:
                must_not_know = role == "stranger" and ALLOWED[call] not in (SUPERUSERS, EVERYONE)
                assert status in ([404] if must_not_know else [403, 404]), case
            if call == "POST mcp":
                assert (b"Zanzibar" in seen) == (role != "stranger"), case
        assert secrets_in(everything) == SHOWN_TO[role], (role, record.user.username)
