import asyncio
import json
import subprocess
import sys

import httpx2
import pytest
from django.utils import timezone
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from answers.models import Conversation
from tests.files import typed_pdf

PRICE, GATE = "What is the price of oven B?", "What is the code for the side gate?"


@pytest.fixture
def call(site):
    """`call(key, tool, **arguments)` connects afresh, and gives what the tool returned."""

    async def use(key, name, mode, arguments):
        headers = {"Authorization": f"Bearer {key}", "X-End-User": "U1"}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=120) as http,
            Client(streamable_http_client(f"{site}/api/v1/mcp", http_client=http), mode=mode) as client,
        ):
            assert name in [tool.name for tool in (await client.list_tools()).tools]
            result = await client.call_tool(name, arguments)
        assert json.loads(result.content[0].text) == result.structured_content
        assert result.is_error == ("code" in result.structured_content)
        return result.structured_content

    return lambda key, name, mode="auto", **arguments: asyncio.run(use(key, name, mode, arguments))


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_agent_searches_reads_and_asks(add, call, mode, new_key):
    add("site.pdf", typed_pdf("Visitors park behind the hall.", "The code for the side gate is 4471."))
    key = new_key()
    [collection] = call(key, "list_collections", mode)["items"]
    [passage] = call(key, "search", mode, query="side gate", collections=[collection["id"]], limit=1)[
        "passages"
    ]
    page = call(key, "read_page", mode, document_id=passage["document_id"], page=2)
    assert (page["text"], page["page_count"]) == ("The code for the side gate is 4471.", 2)
    answer = call(key, "ask", mode, question=GATE)
    assert "4471" in answer["answer"] and answer["citations"][0]["page"] == 2
    assert Conversation.objects.get().end_user == "U1"


def test_filters_apply_and_a_misspelled_argument_is_an_error(call, new_key, ovens):
    key, old = new_key(), {"tags": "old"}
    assert {p["document"] for p in call(key, "search", query="oven", filters=old)["passages"]} == {
        "oven-a.md"
    }
    assert call(key, "ask", question=PRICE, filters=old)["answer"] == "NOT FOUND"
    assert call(key, "search", query="oven", filter=old)["message"].startswith(
        "filter: there is no such field"
    )
    assert call(key, "ask", question=PRICE, stream=True)["code"] == "invalid_request"


def test_collections_go_by_name_too(call, gates, new_key, ovens):
    key = new_key()
    found = call(key, "search", query=PRICE, collections=["site / gates"])["passages"]
    assert {passage["document"] for passage in found} == {"gates.md"}
    assert "$700" in call(key, "ask", question=PRICE, collections=["Handbook"])["answer"]
    assert call(key, "ask", question=PRICE, collections=["Handbok"])["code"] == "not_found"


def test_the_tools_schemas_use_only_keywords_that_every_model_takes(api):
    def parts_of(schema):
        yield schema
        for inner in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
            yield from parts_of(inner)

    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    listing = api.post("/api/v1/mcp", message, "application/json", headers={"Accept": "application/json"})
    schemas = {tool["name"]: tool["inputSchema"] for tool in listing.json()["result"]["tools"]}
    for part in (part for schema in schemas.values() for part in parts_of(schema)):
        assert part.keys() <= {"type", "description", "properties", "items", "required", "minimum", "maximum"}
        assert part["type"] != "object" or part["properties"]
    assert schemas["search"]["required"] == ["query"]
    assert "YYYY-MM-DD" in schemas["ask"]["properties"]["filters"]["properties"]["date_to"]["description"]


def test_keys_keep_their_limits(call, collection, gates, new_key, ovens, settings, site, stranger):
    narrow = new_key(collections=[collection.id], read_only=True)
    assert "$700" in call(narrow, "ask", question=PRICE)["answer"]
    for key in (narrow, new_key(stranger)):
        assert call(key, "read_page", document_id=str(gates.id))["code"] == "not_found"
        assert call(key, "ask", question=GATE, collections=[str(gates.collection_id)])["code"] == "not_found"
        assert "4471" not in str([passage["text"] for passage in call(key, "search", query=GATE)["passages"]])
        assert "Gates" not in str(call(key, "list_collections"))

    def status(key, content=b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}', **headers):
        headers |= {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        return httpx2.post(f"{site}/api/v1/mcp", content=content, headers=headers).status_code

    assert status(new_key(expires_at=timezone.now())) == 401
    assert (status(narrow, b"{"), status(narrow, Origin="null")) == (400, 403)
    settings.RATE_LIMIT, hasty = 1, new_key()
    assert (status(hasty), status(hasty)) == (200, 429)


def test_the_sdk_is_not_imported_before_it_is_used():
    script = "import django, sys; django.setup(); import rag_project.urls; print('mcp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
