"""Short forms of the API calls that these tests make."""

import json


def call(api, method, path, body=None, status=None):
    response = api.generic(method, f"/api/v1{path}", json.dumps(body) if body else "", "application/json")
    assert response.status_code == status if status else response.status_code < 300, response.content
    return response.json() if response.content else None


def found(api, query="How long is the notice period?", **body):
    """The names of the documents that a search finds."""
    return {
        passage["document"] for passage in call(api, "POST", "/search", {"query": query} | body)["passages"]
    }


def ask(api, question="How long is the notice period?", **body):
    return call(api, "POST", "/ask", {"question": question} | body)


def link(api, newer, kind, older, status=201):
    return call(
        api, "POST", f"/documents/{newer.id}/links", {"kind": kind, "document": str(older.id)}, status
    )


def notice(days):
    return f"The notice period is {days} days."
