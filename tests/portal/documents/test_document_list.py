import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ingestion.models import Document, Version
from tests.files import locked_pdf
from tests.library import queue, run_jobs
from tests.portal.pages import HTMX, find, texts

NAMES = "//td[@class='main']/a"


@pytest.fixture
def rows(portal, collection):
    return lambda **query: portal.get(f"/collections/{collection.id}", query, headers=HTMX)


@pytest.fixture
def upload(portal, collection):
    def send(name, content, **fields):
        file = SimpleUploadedFile(name, content)
        return portal.post(f"/collections/{collection.id}/upload", {"file": file, **fields}, headers=HTMX)

    return send


def polls(response):
    return "every" in find(response, "//*[@id='documents']/@hx-trigger")[0]


def test_an_upload_takes_its_metadata_and_a_repeat_is_told_apart(upload):
    details = {"tags": "pumps, 2024", "field_name": ["product", "product"], "field_value": ["X1", "X2"]}
    assert [upload("a.txt", b"Pumps hum.", **details).status_code for _ in range(2)] == [202, 200]
    assert Document.objects.get().given == {"tags": ["pumps", "2024"], "fields": {"product": ["X1", "X2"]}}


def test_a_refused_file_gets_its_reason_and_no_document(upload, settings):
    settings.MAX_FILE_BYTES = 10
    refusals = [upload("a.txt", b""), upload("a.txt", b"x" * 11), upload("a.txt", b"x", date="soon")]
    assert [response.status_code for response in refusals] == [422, 413, 422]
    for response, reason in zip(refusals, ["is empty", "Split it", "valid date"], strict=True):
        assert reason in response.text
    assert not Document.objects.exists()


def test_the_list_shows_pages_read_and_polls_only_until_all_is_done(rows, collection):
    queue(collection, "a.txt", "Pumps hum.")
    assert polls(rows()) and texts(rows(), ".status") == ["Queued"]
    Version.objects.update(status="reading", pages_read=3, page_count=8)
    assert polls(rows()) and "3 of 8 pages" in rows().text
    run_jobs()
    assert not polls(rows()) and texts(rows(), ".status") == ["Ready"]


def test_a_failed_file_shows_its_remedy_and_can_be_retried_and_deleted(rows, add, portal):
    add("good.txt", "Pumps hum.")
    locked = add("locked.pdf", locked_pdf("Secret"))
    assert texts(rows(state="failed"), NAMES) == ["locked.pdf"] and "unlocked copy" in rows().text
    portal.post(f"/documents/{locked.id}/retry")
    assert texts(rows(state="busy"), NAMES) == ["locked.pdf"]
    portal.post(f"/documents/{locked.id}/delete")
    assert texts(rows(), NAMES) == ["good.txt"]


def test_search_matches_names_and_titles_as_plain_text(rows, collection):
    queue(collection, "100% <b>plan.txt", "One.")
    queue(collection, "other.txt", "Two.", title="Travel policy")
    assert texts(rows(q="% <B>"), NAMES) == ["100% <b>plan.txt"]
    assert texts(rows(q="policy travel"), NAMES) == ["other.txt"]
    assert "No document matches" in rows(q="nothing\x00").text


def test_a_long_list_has_pages_and_costs_no_more_queries(rows, collection):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            rows()
        return len(captured)

    queue(collection, "0.txt", "Text 0.")
    for_one = queries()
    for number in range(1, 28):
        queue(collection, f"{number}.txt", f"Text {number}.")
    assert queries() == for_one
    assert len(texts(rows(), NAMES)) == 25 and texts(rows(page=2), NAMES) == ["2.txt", "1.txt", "0.txt"]
