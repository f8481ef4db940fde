import io
import json
import uuid

import pymupdf
import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from answers.claims import Claim
from answers.drafters.choosing import GREETING
from answers.models import Answer, Citation
from ingestion.corpus.queueing import queue_reading
from tests import library

GATE = "The code for the side gate is 4471."


def test_marker_quote_and_link_all_lead_to_the_one_file_that_has_the_fact(add, api, ask, client, owner):
    add("canteen.md", "The canteen opens at noon and serves soup.")
    gates = add("gates.md", f"Visitors sign in at the desk. {GATE}")
    add("parking.md", "Bicycles are parked behind the hall.")
    answer = ask("What is the code for the side gate?")
    [citation] = answer["citations"]
    assert (answer["status"], answer["answer"]) == ("answered", f"{GATE} [1]")
    assert (citation["document_id"], citation["quote"], citation["page"]) == (str(gates.id), GATE, None)
    start = api.get(f"/api/v1/documents/{gates.id}/text").content.decode().index(GATE)
    assert (
        citation["url"]
        == f"http://testserver/sources/{gates.chunk_set_id}?from={start}&to={start + len(GATE)}"
    )
    assert api.get(f"/api/v1/answers/{answer['id']}").json() == answer


def test_a_citation_keeps_its_page_and_rectangles_after_the_document_is_read_again(add, api, ask):
    with pymupdf.open() as pdf:
        for text in ("The canteen opens at noon and serves soup.", GATE):
            pdf.new_page().insert_text((72, 144), text)
        document = add("site.pdf", pdf.tobytes())
    answer = ask("What is the code for the side gate?")
    queue_reading(document.version)
    library.run_jobs()
    assert api.get(f"/api/v1/answers/{answer['id']}").json()["citations"] == answer["citations"]
    [(page, left, top, right, bottom)] = Citation.objects.get().rectangles
    assert page == answer["citations"][0]["page"] == 2
    assert left < 0.13 < right and top < 144 / 842 < bottom


def test_weak_evidence_gives_not_found_with_the_nearest_passages(add, ask):
    add("gates.md", GATE)
    answer = ask("Who painted the ceiling of the chapel?")
    assert (answer["status"], answer["answer"], answer["citations"]) == ("not_found", "NOT FOUND", [])
    assert [passage["text"] for passage in answer["near_misses"]] == [GATE]
    assert answer["near_misses"][0]["url"].startswith("http://testserver/sources/")


def test_with_no_documents_the_answer_is_not_found(ask):
    assert ask("What is the code?")["answer"] == "NOT FOUND"


def test_the_local_drafter_goes_through_the_gate_too(add, ask, monkeypatch):
    add("gates.md", GATE)

    def wrong(lines, *_):
        yield Claim("The code for the side gate is 9999.", quote=lines[0].excerpt)

    monkeypatch.setattr("answers.drafters.local.drafter.claims_of", wrong)
    answer = ask("What is the code for the side gate?")
    assert (answer["status"], answer["record"]["removed"]) == ("not_found", 1)


def test_filters_decide_what_is_cited(add, ask):
    add("old.md", "Staff get 25 days of annual leave.", date="2023-01-01")
    add("new.md", "Staff get 30 days of annual leave.", date="2024-01-01")
    answer = ask("How many days of annual leave do staff get?", filters={"date_from": "2024-01-01"})
    assert [citation["document"] for citation in answer["citations"]] == ["new.md"]


def test_a_sources_own_reference_marks_do_not_pass_for_markers(add, ask):
    add("gates.txt", "The code for the side gate [7] is 4471.")
    assert (
        ask("What is the code for the side gate?")["answer"]
        == "The code for the side gate ［7］ is 4471. [1]"
    )


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"question": " \x00"}, 422),
        ({"question": "x" * 4001}, 422),
        ({"question": "Why?", "filters": {"colour": ["red"]}}, 422),
        ({"question": "Why?", "collections": [str(uuid.UUID(int=1))]}, 404),
        ({"question": "Why?", "after": {"conversation": str(uuid.UUID(int=1))}, "stream": True}, 404),
    ],
)
def test_a_bad_question_is_refused_and_not_stored(ask, body, status):
    assert ask(**body, status=status).keys() == {"code", "message"}
    assert not Answer.objects.exists()


def test_answering_adds_few_queries_to_searching(add, api, ask):
    add("gates.md", GATE)
    with CaptureQueriesContext(connection) as searching:
        api.post(
            "/api/v1/search",
            {"query": "What is the code for the side gate?"},
            content_type="application/json",
        )
    searches = len(searching)
    with CaptureQueriesContext(connection) as answering:
        ask("What is the code for the side gate?")
    assert sum("SAVEPOINT" not in query["sql"] for query in answering) <= searches + 16


def test_the_command_prints_the_answer_and_its_quotes(add):
    add("gates.md", GATE)

    def printed(*arguments):
        call_command("ask", *arguments, stdout=(output := io.StringIO()), stderr=io.StringIO())
        return output.getvalue()

    question = "What is the code for the side gate?"
    assert printed(question, "--collection", "handbook") == f"{GATE} [1]\n\n[1] gates.md: “{GATE}”\n"
    assert json.loads(printed(question, "--json"))["citations"][0]["quote"] == GATE
    assert printed("Who painted the ceiling of the chapel?") == "NOT FOUND\n"
    assert printed("Hello!") == f"{GREETING}\n"
