import json

import pytest

from ingestion.models import Collection

TABLE = "| Team | Notes | Phone |\n|---|---|---|\n" + "| Day | Covers the yard | none |\n" * 300
QUESTION = "Who signed the gate permit?"


@pytest.fixture
def tool(api):
    def call(name, **arguments):
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        message["params"] = {"name": name, "arguments": arguments}
        response = api.post(
            "/api/v1/mcp", message, "application/json", headers={"Accept": "application/json"}
        )
        return json.dumps(response.json()["result"]["structuredContent"])

    return call


@pytest.fixture
def trust(client, collection, owner):
    client.force_login(owner)
    form = lambda: {"trusting": "", "keys": owner.api_keys.get().id}  # noqa: E731
    return lambda: client.post(f"/collections/{collection.id}/sharing", form())


@pytest.fixture
def everything(add, tool):
    document = add("Holloway permit.md", "The gate permit was signed by Margaret Holloway.")
    return lambda: [
        tool("search", query="gate permit"),
        tool("ask", question=QUESTION),
        tool("read_page", document_id=str(document.id)),
    ]


def test_every_tool_masks_until_the_owner_trusts_the_key(everything, trust):
    assert [("[NAME_" in result, "Holloway" in result) for result in everything()] == [(True, False)] * 3
    trust()
    assert all("Margaret Holloway" in result for result in everything())


def test_a_collection_without_the_llm_is_closed_to_agents_until_then(api, everything, tool, trust):
    Collection.objects.update(allow_llm=False)
    assert not any("signed by" in result for result in everything())
    assert "Handbook" not in tool("list_collections")
    assert "Holloway" in api.post("/api/v1/search", {"query": QUESTION}, "application/json").text
    trust()
    assert all("Margaret Holloway" in result for result in everything())


def test_a_part_that_starts_below_its_tables_header_is_masked(add, tool):
    document = add("desks.md", f"{TABLE}| Night | Covers the bay | 55501234 |")
    page = tool("read_page", document_id=str(document.id), page=2)
    assert "Covers the bay | [PHONE_1]" in page
