from dataclasses import replace

import pytest

from ingestion.corpus.queueing import queue_reading
from ingestion.models import Document, PageScan
from ingestion.ocr.storage import from_json
from ingestion.pipeline.ingesting import store_scan
from ingestion.viewer.locations import markdown_of, viewer_url
from tests.files import scanned_pdf
from tests.library import run_jobs
from tests.portal.pages import find, texts


@pytest.fixture
def address(add):
    """The review page of a scan on which OCR was unsure, above all of the number."""
    version = add("gate.pdf", scanned_pdf("The gate code is 4471 from today.")).version
    scan = from_json(version.scans.get().data)
    [[line]] = scan.paragraphs
    line[4] = line[4]._replace(confidence=20)
    store_scan(version, replace(scan, record=replace(scan.record, confidence=45)))
    queue_reading(version)
    run_jobs()
    return f"/review/{version.scans.get().id}"


def live_text():
    return markdown_of(Document.objects.get().chunk_set_id)


def test_a_hard_page_waits_beside_its_text_until_it_is_accepted(portal, address):
    assert address in find(portal.get("/review"), "//a/@href")
    page = portal.get(address)
    assert texts(page, "//textarea") == ["The gate code is 4471 from today."] and "the model" not in page.text
    assert portal.get(find(page, "//div/img/@src")[0]).status_code == 200
    assert portal.post(address, {"action": "model"}).status_code == 422
    assert "being read again" in portal.post(address, {"action": "read_again"}, follow=True).text
    after = portal.post(address, {"action": "save", "text": "The gate code is 4471 from today."}, follow=True)
    assert "accepted as it is" in after.text and "Nothing to review" in after.text


def test_a_doubtful_word_is_marked_until_it_is_corrected(portal, address):
    page = portal.get(viewer_url(Document.objects.get().chunk_set_id, 0, len(live_text())))
    assert "check the page: 4471" in page.text and len(find(page, ".doubtful")) == 1
    portal.post(address, {"action": "save", "text": "The gate code is 4477 from today.\r\n"})
    run_jobs()
    assert "4477" in live_text() and not PageScan.objects.get().needs_review


def test_a_page_that_the_model_read_says_so(portal, address, llm):
    llm.script("The gate code is 4478 from today.")
    assert "Have the model read it" in portal.get(address).text
    portal.post(address, {"action": "model"})
    run_jobs()
    assert "4478" in live_text()
    assert "A model read this page" in portal.get(f"/documents/{Document.objects.get().id}").text


def test_a_page_can_be_emptied_unless_it_is_all_that_the_document_has(portal, address, add):
    assert "cannot be emptied" in portal.post(address, {"action": "save", "text": " "}).text
    assert PageScan.objects.get().needs_review

    memo = add("memo.pdf", scanned_pdf("The lift is serviced in May.", "Smudge blot stain", typed=[1]))
    emptied = portal.post(f"/review/{memo.version.scans.get().id}", {"action": "save"}, follow=True)
    run_jobs()
    memo.refresh_from_db()
    assert "Page 2 was emptied" in emptied.text
    assert markdown_of(memo.chunk_set_id).strip() == "The lift is serviced in May."


def test_a_corrected_page_opens_again_and_a_second_editor_keeps_their_text(portal, address):
    form = {"action": "save", "seen": find(portal.get(address), "//input[@name='seen']/@value")[0]}
    portal.post(address, form | {"text": "The gate code is 1111."})
    second = portal.post(address, form | {"text": "The gate code is 2222."})
    assert (texts(second, ".theirs"), texts(second, "//textarea")) == (
        ["The gate code is 1111."],
        ["The gate code is 2222."],
    )
    form["seen"] = find(second, "//input[@name='seen']/@value")[0]
    document_page = portal.post(address, form | {"text": "The gate code is 2222."}, follow=True)
    run_jobs()
    assert "2222" in live_text() and address in find(document_page, "//a/@href")
