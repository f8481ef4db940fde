import json

import pytest

from answers.models import Answer, Conversation, Feedback
from ingestion.corpus.deleting import delete_document
from tests.fake_llm import Failure
from tests.portal.pages import HTMX, body, find, texts

RENT = "The rent is 900 euros a month."


@pytest.fixture
def ask(portal):
    return lambda question, **controls: portal.post(
        "/questions", {"question": question, **controls}, follow=True
    )


@pytest.fixture
def answered(add, ask, llm):
    add("lease.txt", f"{RENT} The deposit is 1800 euros.")
    llm.script("The rent is **900 euros** a month [1]. The deposit is 1800 euros [1].")
    return ask("What are the rent and the deposit?")


def test_without_documents_the_page_says_what_to_do(portal):
    assert "Add documents" in portal.get("/").text


def test_an_answer_links_each_claim_to_its_quote(answered, portal):
    assert texts(answered, "//*[@data-bullet]/strong") == ["900 euros"]
    opened = [portal.get(url) for url in find(answered, "//a[@class='marker']/@href")]
    assert [texts(page, "//mark") for page in opened] == [[RENT], ["The deposit is 1800 euros."]]
    assert (
        "fake-model" in texts(answered, ".record")[0] and "2 claims passed" in texts(answered, ".record")[0]
    )


def test_an_answer_can_be_taken_away_as_markdown_or_a_receipt(answered, portal):
    assert "(http://testserver/sources/" in find(answered, "//@data-copy")[0]
    receipt = portal.get(f"/answers/{Answer.objects.get().id}/receipt")
    assert json.loads(receipt.content)["citations"][0]["quote"] == RENT
    assert receipt["Content-Disposition"].startswith("attachment")


def test_a_reconnecting_stream_resumes_after_the_last_claim(answered, portal):
    address = f"/answers/{Answer.objects.get().id}/events"
    whole, resumed = (body(portal.get(address, headers={"Last-Event-ID": last})) for last in ("", "0"))
    assert (whole.count(b"event: claim"), resumed.count(b"event: claim")) == (2, 1)
    assert b"id: 1\n" in resumed and b"event: answer" in resumed


def test_a_thumb_and_its_comment_are_kept(answered, portal):
    address = f"/answers/{Answer.objects.get().id}/feedback"
    assert find(portal.post(address, {"helpful": "no"}, headers=HTMX), "//textarea")
    sent = portal.post(address, {"helpful": "no", "comment": "Out of date", "send": 1}, headers=HTMX)
    assert "Comment sent" in sent.text and find(sent, "//*[@aria-pressed='true']/@value") == ["no"]
    assert list(Feedback.objects.values_list("helpful", "comment")) == [(False, "Out of date")]


def test_history_lists_a_conversation_until_it_is_deleted(answered, portal):
    address = f"/conversations/{Conversation.objects.get().id}"
    assert texts(
        portal.post(f"{address}/questions", {"question": "And <b>fees</b>?"}, headers=HTMX), "//h2"
    ) == ["And <b>fees</b>?"]
    assert len(find(portal.get(address), ".turn")) == 2 and address in find(portal.get("/"), "//a/@href")
    portal.post(f"{address}/delete")
    assert not Answer.objects.exists()


def test_a_past_answer_loses_a_deleted_source(answered, portal, collection):
    delete_document(collection.documents.get())
    page = portal.get(f"/conversations/{Conversation.objects.get().id}").text
    assert "was removed" in page and "900 euros" not in page


def test_a_table_cell_has_its_row_and_column_and_a_sum_its_calculation(add, ask, llm):
    add(
        "report.md", "Sales (in millions)\n\n| Region | 2023 | 2024 |\n|---|---|---|\n| North | 120 | 150 |\n"
    )
    llm.script(
        "Sales in North were 150 million in 2024 [1]. Sales in North rose by 30 million {150-120} [1]."
    )
    page = ask("What were the sales in North in 2024?")
    assert texts(page, ".facts")[0] == "Row North Column 2024 Unit in millions"
    assert texts(page, "//*[@class='aside']/code") == ["150 − 120 = 30"]


def test_not_found_offers_the_nearest_passages(add, ask):
    add("lease.md", f"{RENT}\n\n| Room | Size |\n|---|---|\n| Hall | 12 |\n")
    page = ask("Who painted the ceiling of the chapel?")
    assert texts(page, "//*[@class='verdict']/strong") == ["NOT FOUND"] and not find(page, ".claim")
    assert texts(page, ".excerpt")[0] == f"{RENT} Room · Size Hall · 12"


def test_a_failing_server_is_an_error_and_a_retry_keeps_the_filters(add, ask, llm, portal):
    add("lease.txt", RENT, doc_type="Lease")
    llm.script(Failure(500))
    page = ask("What is the rent?", facet="doc_type\tLease")
    assert "could not be answered" in page.text and "NOT FOUND" not in page.text
    llm.script(f"{RENT} [1]")
    again = portal.post(find(page, "//button[.='Try again']/@hx-post")[0], headers=HTMX)
    assert texts(again, "//q") == [RENT] and texts(again, ".limits") == ["Document type: Lease"]


def test_filters_come_from_the_documents_apply_and_stay_chosen(add, ask, portal):
    add(
        "old.txt",
        "The notice period is 30 days.",
        date="2023-01-01",
        fields={"Year": "2023"},
        department="HR",
    )
    add("new.txt", "The notice period is 45 days.", date="2024-01-01", fields={"Year": "2024"})
    labels = {
        box.getparent().text_content(): box.get("value")
        for box in find(portal.get("/search/filters"), "//*[@name='facet']")
    }
    assert {"HR", "2023", "2024"} <= labels.keys()
    page = ask("How long is the notice period?", facet=labels["2024"])
    assert set(texts(page, "//a//bdi")) == {"new.txt"} and find(page, "//*[@checked]/@value") == [
        labels["2024"]
    ]
    page = ask("How long is the notice period?", date_to="2023-06-30")
    assert set(texts(page, "//a//bdi")) == {"old.txt"}
    assert find(page, "//*[@name='date_to']/@value") == ["2023-06-30"]


@pytest.mark.parametrize(
    "controls",
    [
        {"question": " "},
        {"facet": "colour\tred"},
        {"collection": "x"},
        {"date_from": "2024-02-01", "date_to": "2024-01-01"},
    ],
)
def test_a_bad_question_or_filter_is_refused_and_not_stored(portal, controls):
    response = portal.post("/questions", {"question": "What is the rent?"} | controls, headers=HTMX)
    assert response.status_code == 422 and not Conversation.objects.exists()
