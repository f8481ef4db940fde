import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from answers.management.commands.ask import Command as AskCommand
from ingestion.corpus.deleting import delete_document, restore_document, trash_document
from ingestion.models import Collection
from retrieval.scope import scope_for
from tests.files import locked_pdf
from tests.ingestion.corpus.calls import ask, call, found, link, notice
from tests.library import queue, run_jobs


def searched(owner):
    return {document.name for document in scope_for(owner).documents}


@pytest.fixture
def editions(add, api):
    old, new = add("old.txt", notice(30)), add("new.txt", notice(60))
    call(api, "PATCH", f"/documents/{new.id}", {"effective_from": "2024-03-01"})
    link(api, new, "supersedes", old)
    return old, new


def test_a_question_uses_what_is_in_force_on_its_day(editions, api, capsys):
    assert found(api) == found(api, as_of="2024-03-01") == {"new.txt"}
    assert found(api, as_of="2024-02-29") == {"old.txt"}
    answer = ask(api, as_of="2023-06-01")
    [citation] = answer["citations"]
    assert "30 days" in answer["answer"] and answer["as_of"] == "2023-06-01"
    assert citation["in_force"] and citation["superseded_by"] == []
    assert "YYYY-MM-DD" in call(api, "POST", "/ask", {"question": "When?", "as_of": "1 May"}, 422)["message"]
    printed = io.StringIO()
    call_command(AskCommand(), "How long is the notice period?", "--as-of=2023-06-01", stdout=printed)
    assert "30 days" in printed.getvalue()


def test_a_superseded_document_answers_when_it_is_chosen_and_says_so(editions, api):
    old, _ = editions
    chosen = {"documents": [str(old.id)]}
    [citation] = ask(api, filters=chosen)["citations"]
    assert not citation["in_force"] and citation["superseded_by"][0]["document"] == "new.txt"
    assert found(api, filters=chosen, as_of="2025-01-01") == set()


def test_effective_dates_are_inclusive_and_can_be_taken_away(add, api):
    own = f"/documents/{add('offer.txt', notice(5)).id}"
    call(api, "PATCH", own, {"effective_from": "2020-05-01"})
    assert not call(api, "PATCH", own, {"effective_until": "2020-05-31"})["in_force"]
    days = ["2020-04-30", "2020-05-01", "2020-05-31", "2020-06-01"]
    assert [bool(found(api, as_of=day)) for day in days] == [False, True, True, False]
    call(api, "PATCH", own, {"effective_until": "2020-04-01"}, 422)
    assert call(api, "PATCH", own, {"effective_until": None})["in_force"]


def test_a_successor_without_an_effective_date_starts_on_its_own_date_or_today(add, api):
    first, second = add("first.txt", notice(10)), add("second.txt", notice(20), date="2022-01-01")
    third = add("third.txt", notice(30))
    link(api, second, "supersedes", first)
    link(api, third, "supersedes", second)
    days = ["2021-12-31", "2022-01-01", None]
    assert [found(api, as_of=day) for day in days] == [{"first.txt"}, {"second.txt"}, {"third.txt"}]


def test_only_a_successor_that_can_answer_displaces_a_document(add, api, collection, owner):
    old = add("old.txt", notice(30))
    new = queue(collection, "new.txt", notice(60))
    made = link(api, new, "supersedes", old)
    assert searched(owner) == {"old.txt"}
    run_jobs()
    assert searched(owner) == {"new.txt"}
    trash_document(new)
    assert searched(owner) == {"old.txt"} and call(api, "GET", f"/documents/{old.id}/links")["count"] == 0
    restore_document(new)
    call(api, "PATCH", f"/documents/{new.id}", {"excluded": True})
    assert searched(owner) == {"old.txt"}
    call(api, "PATCH", f"/documents/{new.id}", {"excluded": False})
    assert searched(owner) == {"new.txt"}
    call(api, "DELETE", f"/documents/{old.id}/links/{made['id']}")
    assert searched(owner) == {"old.txt", "new.txt"}


def test_losing_the_middle_of_three_editions_does_not_bring_back_the_first(editions, add, api, owner):
    _, middle = editions
    latest = add("latest.txt", notice(90))
    link(api, latest, "supersedes", middle)
    trash_document(middle)
    assert searched(owner) == {"latest.txt"}
    delete_document(middle)
    assert searched(owner) == {"latest.txt"}
    delete_document(latest)
    assert searched(owner) == {"old.txt"}


def test_a_link_makes_no_circle_and_stays_in_its_collection(collection, api, owner):
    a, b, c = (queue(collection, name, name) for name in "abc")
    link(api, b, "supersedes", a)
    link(api, c, "amends", b)
    link(api, a, "supersedes", c, status=409)
    link(api, a, "amends", a, status=422)
    elsewhere = queue(Collection.objects.create(name="Other", owner=owner), "d", "d")
    link(api, elsewhere, "amends", a, status=422)


@pytest.mark.parametrize("limit", ["documents", "doc_type"])
def test_amendments_are_searched_whatever_the_limit_and_the_citations_say_so(add, api, limit):
    lease = add("lease.txt", notice(30), doc_type="lease")
    rider = add("rider.txt", "From now on, the notice period is 60 days.", date="2024-01-01")
    link(api, rider, "amends", lease)
    filters = {limit: [str(lease.id) if limit == "documents" else "lease"]}
    answer = ask(api, filters=filters)
    cited = {citation["document"]: citation for citation in answer["citations"]}
    assert cited["rider.txt"]["amends"] == [{"document_id": str(lease.id), "document": "lease.txt"}]
    assert "60 days" in answer["answer"]
    if limit == "documents":
        assert found(api, filters=filters) == {"lease.txt", "rider.txt"}
    else:
        assert "Amended by rider.txt" in api.get(f"/api/v1/answers/{answer['id']}/markdown").text
    [before] = ask(api, filters=filters, as_of="2023-01-01")["citations"]
    assert (before["document"], before["amended_by"]) == ("lease.txt", [])


def test_an_amendment_ends_when_its_document_is_superseded_and_not_when_it_expires(add, api, owner):
    lease, rider, new = (add(f"{name}.txt", f"This is the {name}.") for name in ("lease", "rider", "new"))
    link(api, rider, "amends", lease)
    call(api, "PATCH", f"/documents/{lease.id}", {"effective_until": "2020-01-01"})
    assert searched(owner) == {"rider.txt", "new.txt"}
    link(api, new, "supersedes", lease)
    assert searched(owner) == {"new.txt"}
    call(api, "PATCH", f"/documents/{rider.id}", {"effective_until": "2999-01-01"})
    assert searched(owner) == {"rider.txt", "new.txt"}


def test_a_summary_is_of_the_document_in_force_or_of_the_chosen_one_without_its_amendments(
    editions, add, api
):
    def summarized(**limits):
        return {
            passage["document"] for passage in ask(api, "Summarize this document", **limits)["near_misses"]
        }

    assert (summarized(), summarized(as_of="2023-01-01")) == ({"new.txt"}, {"old.txt"})
    _, new = editions
    link(api, add("rider.txt", "Pets are allowed."), "amends", new)
    assert summarized(filters={"documents": [str(new.id)]}) == {"new.txt"}


def test_a_replaced_document_answers_until_its_new_version_is_read(add, api):
    own = f"/documents/{add('lease.txt', notice(30), tags=['rent']).id}"
    answer = ask(api)

    def replace(name, content):
        return api.post(f"/api/v1{own}/versions", {"file": SimpleUploadedFile(name, content)}).status_code

    assert replace("same.txt", notice(30).encode()) == 200
    assert replace("locked.pdf", locked_pdf("Secret")) == 202
    run_jobs()
    assert replace("lease-2.txt", notice(60).encode()) == 202
    assert found(api) == {"lease.txt"}
    run_jobs()
    assert found(api, filters={"tags": ["rent"]}) == {"lease-2.txt"}
    versions = call(api, "GET", f"{own}/versions")["items"]
    assert [(v["live"], bool(v["error"])) for v in versions] == [(True, False), (False, True), (False, False)]
    [citation] = call(api, "GET", f"/answers/{answer['id']}")["citations"]
    assert citation["outdated"] and citation["version"] == 1 and "30 days" in citation["quote"]
