import re
from pathlib import Path
from uuid import uuid4

from django.test import Client

from tests.portal.pages import HTMX, find, texts


def test_pages_are_never_cached_or_framed_and_load_nothing_from_elsewhere(portal):
    response = portal.get("/")
    assert {"private", "no-store"} <= set(response["Cache-Control"].split(", "))
    policy = dict(part.split(" ", 1) for part in response["Content-Security-Policy"].split("; "))
    assert policy["default-src"] == "'none'" and policy["script-src"] == policy["style-src"] == "'self'"
    assert (response["X-Frame-Options"], response["X-Content-Type-Options"]) == ("DENY", "nosniff")
    for address in find(response, "//script/@src | //link/@href"):
        served = portal.get(address)
        assert served.status_code == 200 and served.content and "no-store" not in served["Cache-Control"]


def test_no_template_has_an_inline_script_or_style():
    templates = list((Path(__file__).parents[2] / "templates").rglob("*.html"))
    inline = re.compile(r"<script(?![^>]* src=)|<style| style=| on[a-z]+=|hx-on")
    assert templates and [path.name for path in templates if inline.search(path.read_text())] == []


def test_an_expected_failure_is_a_page_or_a_fragment_with_its_status(portal):
    page, fragment = (portal.get(f"/documents/{uuid4()}", headers=headers) for headers in ({}, HTMX))
    assert page.status_code == fragment.status_code == 404
    message = ["There is no such document, or it is not shared with you."]
    assert texts(page, "//*[@data-error]") == texts(fragment, "//*[@data-error]") == message
    assert "<nav" in page.text and "<nav" not in fragment.text


def test_an_unknown_address_and_a_stale_form_are_explained(owner):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner)
    assert "no page at this address" in client.get("/nowhere").text
    refused = client.post("/collections", {"name": "Forged"})
    assert refused.status_code == 403 and "reload the page" in refused.text


def test_an_unexpected_failure_gives_a_plain_page_without_its_cause(portal, monkeypatch):
    monkeypatch.setattr("ingestion.pipeline.review.pages_to_review", lambda user: 1 / 0)
    portal.raise_request_exception = False
    response = portal.get("/review")
    assert response.status_code == 500 and "server’s log" in response.text and "division" not in response.text
