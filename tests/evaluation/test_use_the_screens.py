from urllib.parse import urlencode

import pytest
from django.db import connection
from django.http import QueryDict
from django.test.utils import CaptureQueriesContext

from evaluation.golden.cases import case_of
from evaluation.models import GoldenQuestion, Run
from evaluation.runs import run_now
from ingestion.models import Collection
from tests.evaluation.questions import BY_PAGE, BY_QUOTE
from tests.library import queue, run_jobs
from tests.portal.pages import find, texts


@pytest.fixture
def editor(portal_as, member):
    return portal_as(member("editor"))


def test_a_question_is_written_checked_and_edited(editor, handbook, collection, owner):
    queue(Collection.objects.create(name="Other", owner=owner), "other.txt", "Other.")
    address = f"/collections/{collection.id}/golden/new"
    form = {"question": "How long?", "answers": "27 && months", "filters": '{"tags": ["a"]}'}
    form |= {"evidence_document": "Handbook", "evidence_page": 2, "evidence_text": ""}
    faults = {
        "give a page or a text": {"evidence_page": ""},
        "has no page 9": {"evidence_page": 9},
        "write a whole number": {"evidence_page": "two"},
        "no document named “other.txt”": {"within": "other.txt"},
        "no such field": {"filters": '{"colour": ["red"]}'},
        "but not both": {"unanswerable": "on"},
    }
    for message, fault in faults.items():
        assert message in texts(editor.post(address, form | fault), ".errorlist")[0]
    for _ in range(2):
        editor.post(address, form)
    question = GoldenQuestion.objects.get()
    case = case_of(question)
    assert (case.answers, str(case.evidence[0])) == ([["27", "months"]], "handbook.pdf, page 2")
    [shown] = find(editor.get(question.get_absolute_url()), "//main//form")
    unchanged = QueryDict(urlencode([(name, value.strip()) for name, value in shown.form_values()]))
    assert editor.post(question.get_absolute_url(), dict(unchanged.lists())).status_code == 302
    assert case_of(GoldenQuestion.objects.get()) == case


def test_runs_are_started_shown_and_compared(editor, notes, store, collection):
    runs = f"/collections/{collection.id}/runs"
    assert "no approved golden questions" in editor.post(runs).text
    store(BY_QUOTE | {"question": "When does the <b>canteen</b> open?"})
    assert "Waiting for a worker" in editor.post(runs, follow=True).text
    run_jobs()
    collection.chunking_rules.create(size=64, overlap=5)
    editor.post(runs, {"without": ["keyword", "vector"]})
    run_jobs()
    second, first = Run.objects.all()
    assert "hit@51.000" in texts(editor.get(first.get_absolute_url()), "//tr")
    assert "rank 1" not in editor.get(first.get_absolute_url(), {"show": "Misses"}).text
    assert "lost in shortlist" in editor.get(second.get_absolute_url(), {"show": "Misses"}).text
    compared = editor.get(runs, {"compare": "", "run": [second.id, first.id]}, follow=True)
    assert "hit@51.0000.000" in texts(compared, "//tr") and "1 worse" in texts(compared, ".badge")
    assert texts(compared, "(//tbody)[1]//td") == [
        *("Chunking", "the default chunking", "all other types: 64 tokens, 5% overlap"),
        *("Switched off", "nothing", "keyword, vector"),
    ]
    assert "<b>canteen</b>" in texts(compared, ".trials")[1] and not find(compared, "//b")


def test_a_run_without_an_idea_that_is_gone_still_runs_and_opens(editor, api, notes, store, collection):
    store(BY_QUOTE)
    editor.post(f"/collections/{collection.id}/runs")
    Run.objects.update(without=["abbreviations"])
    run_jobs()
    run = Run.objects.get()
    assert "without abbreviations" in editor.get(run.get_absolute_url()).text
    assert "hit@51.0001.000" in texts(editor.get(f"/runs/{run.id}/compare/{run.id}"), "//tr")
    assert api.get(f"/api/v1/runs/{run.id}").json()["without"] == ["abbreviations"]
    inspected = editor.get(f"/collections/{collection.id}/inspector", {"about": run.results.get().id})
    assert find(inspected, "//table[contains(@class, 'stages')]")


def test_the_inspector_shows_each_stage_and_marks_the_evidence(editor, handbook, notes, store, collection):
    store(BY_PAGE)
    inspector = f"/collections/{collection.id}/inspector"
    page = editor.get(inspector, {"about": GoldenQuestion.objects.get().id})
    passage, *standings = texts(page, "//table[contains(@class, 'stages')]/tbody/tr[1]/td")
    assert "handbook.pdf" in passage and "evidence" in passage
    assert len(standings) == 5 and all(standing.startswith("1") for standing in standings)
    assert {"keyword", "vector", "rerank", "total"} <= {tag.split()[0] for tag in texts(page, ".badge")}
    asked = {"question": "warranty", "within": "notes.txt"}
    assert "handbook.pdf" not in editor.get(inspector, asked).text
    assert "no document named" in editor.get(inspector, asked | {"within": "gone"}).text


def test_lists_take_no_more_queries_for_more_questions(admin, api, notes, store, collection):
    def queries():
        run = run_now(collection, "")
        with CaptureQueriesContext(connection) as captured:
            lists = ["/admin/evaluation/goldenquestion/", "/admin/evaluation/run/"]
            lists += [f"/collections/{collection.id}/{tab}" for tab in ("golden", "runs")]
            for page in (*lists, run.get_absolute_url(), f"/runs/{run.id}/compare/{run.id}"):
                assert admin.get(page).status_code == 200
            for call in (f"collections/{collection.id}/questions", f"runs/{run.id}/results"):
                assert api.get(f"/api/v1/{call}").status_code == 200
        return len(captured)

    store(BY_QUOTE)
    few = queries()
    store(*(BY_QUOTE | {"question": f"When does canteen {number} open?"} for number in range(4)))
    assert queries() <= few
