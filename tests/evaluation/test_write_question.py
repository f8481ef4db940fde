"""From a selection on a source page, and from an answer that got a thumb."""

import pytest

from answers.asking import Question, ask
from answers.conversations.feedback import give_feedback
from evaluation.golden.cases import case_of
from evaluation.models import GoldenQuestion
from evaluation.runs import run_now
from ingestion.viewer.locations import markdown_of
from retrieval.filters import Filters
from tests.evaluation.questions import BY_PAGE, BY_QUOTE, CANTEEN, UNANSWERABLE, WARRANTY
from tests.files import typed_pdf
from tests.portal.pages import find, texts


def selecting(document, first, last=""):
    text = markdown_of(document.chunk_set_id)
    end = text.index(last or first) + len(last or first)
    return f"/sources/{document.chunk_set_id}/question/{text.index(first)}-{end}"


def stored():
    return case_of(GoldenQuestion.objects.get())


@pytest.fixture
def rated(owner):
    def rate(question, helpful, user=owner, comment="", **limits):
        answer = ask(user, Question(question["question"], **limits))
        give_feedback(answer, helpful, comment)
        return f"/answers/{answer.id}/question"

    return rate


def test_a_short_selection_is_the_answer_and_its_sentence_the_evidence(handbook, portal, collection):
    address = selecting(handbook, "27 months")
    assert texts(portal.get(address), "//textarea[@name='answers']") == ["27 months"]
    for _ in range(2):
        portal.post(
            address,
            {"question": BY_PAGE["question"], "answers": "27 months\r\ntwo && quarter", "within": "on"},
        )
    case = stored()
    assert (case.answers, case.within) == (["27 months", ["two", "quarter"]], handbook.id)
    assert case.evidence[0].text == WARRANTY and run_now(collection, "").figures["hit@1"] == 1


def test_a_selected_cell_gets_its_row(add, portal):
    stock = add("stock.csv", "Part,Count\nBolt,12\nNut,340\n")
    portal.post(selecting(stock, "340"), {"question": "How many nuts are there?"})
    assert stored().evidence[0].text == "| Nut | 340 |"


def test_a_selection_that_no_chunk_holds_becomes_its_page_or_is_refused(add, portal, collection):
    collection.chunking_rules.create(size=64, overlap=0)
    text = " ".join(f"Rule {number} applies to every visitor of the site." for number in range(20))
    refused = portal.get(selecting(add("rules.txt", text), "Rule 0", "Rule 19"))
    assert refused.status_code == 422 and "Select fewer" in refused.text
    portal.post(
        selecting(add("rules.pdf", typed_pdf(text)), "Rule 0", "Rule 19"), {"question": "Which rules apply?"}
    )
    assert str(stored().evidence[0]) == "rules.pdf, page 1"


def test_only_editors_write_from_a_selection(notes, portal_as, member, stranger, client):
    address, form = selecting(notes, "canteen"), {"question": "What opens?"}
    assert client.post(address, form).url.startswith("/sign-in")
    for user, status in ((stranger, 404), (member("viewer"), 403)):
        portal = portal_as(user)
        assert portal.get(address).status_code == portal.post(address, form).status_code == status
        assert not find(portal.get(f"/sources/{notes.chunk_set_id}"), ".write-question")
    assert not GoldenQuestion.objects.exists()
    editor = portal_as(member("editor"))
    assert find(editor.get(f"/sources/{notes.chunk_set_id}"), ".write-question")
    assert editor.post(address, form).status_code == 302
    assert editor.get(f"/sources/{notes.chunk_set_id}/question/9-3").status_code == 422


def test_a_thumb_up_keeps_the_answer_its_quote_and_its_filters(handbook, rated, api):
    address = rated(BY_PAGE, helpful=True, filters=Filters(documents=[handbook.id]))
    made = api.post(f"/api/v1{address}", {}, content_type="application/json").json()
    assert (made["answers"], made["within"], made["approved"]) == (["27 months"], str(handbook.id), True)
    assert made["evidence"][0]["text"] == WARRANTY


def test_a_thumb_up_on_not_found_expects_not_found(notes, rated, api):
    api.post(f"/api/v1{rated(UNANSWERABLE, helpful=True)}", {}, content_type="application/json")
    assert stored().is_unanswerable


def test_a_thumb_down_needs_the_right_answer(notes, rated, portal, api, collection):
    address = rated(BY_QUOTE, helpful=False, comment="It moved.")
    assert address in portal.post(address.replace("/question", "/feedback"), {"comment": "It moved."}).text
    assert api.post(f"/api/v1{address}", {}, content_type="application/json").status_code == 422
    form = {"collection": collection.id, "question": BY_QUOTE["question"]}
    assert "Give the right answer" in portal.post(address, form).text
    portal.post(address, form | {"answers": "noon"})
    assert (stored().answers, stored().evidence) == (["noon"], [])
    assert GoldenQuestion.objects.get().note == "From a thumb down. It moved."


def test_a_viewers_question_waits_for_approval_and_only_its_author_can_send_it(
    notes, rated, member, portal_as, portal, admin, client, collection
):
    viewer = member("viewer")
    address = rated(BY_QUOTE, helpful=True, user=viewer)
    form = {"collection": collection.id, "question": BY_QUOTE["question"]}
    assert client.get(address).url.startswith("/sign-in")
    assert {other.post(address, form).status_code for other in (portal, admin)} == {404}
    assert CANTEEN in portal_as(viewer).get(address).text
    portal_as(viewer).post(address, form)
    assert run_now(collection, "") is None
    editor = portal_as(member("editor"))
    assert "1 to approve" in editor.get(f"/collections/{collection.id}").text
    editor.post(f"/golden/{GoldenQuestion.objects.get().id}/approve")
    assert run_now(collection, "").figures["hit@1"] == 1
