from django.db import connection
from django.test.utils import CaptureQueriesContext

from evaluation.golden.cases import case_of
from evaluation.models import GoldenQuestion, Run
from evaluation.runs import run_now
from ingestion.models import Collection
from tests.evaluation.questions import BY_PAGE, BY_QUOTE
from tests.library import queue, run_jobs
from tests.portal.pages import find, texts

QUESTIONS, RUNS = "/admin/evaluation/goldenquestion/", "/admin/evaluation/run/"


def test_a_question_is_written_and_checked(admin, handbook, collection, owner):
    elsewhere = queue(Collection.objects.create(name="Other", owner=owner), "other.txt", "Other.")
    form = {"collection": collection.id, "text": "How long?", "answers": "27 && months", "approved": "on"}
    form |= {"evidence-TOTAL_FORMS": 1, "evidence-INITIAL_FORMS": 0, "evidence-0-document": handbook.id}
    page = {"evidence-0-page": 2}
    faults = {
        "give a page or a text": {},
        "has no page 9": {"evidence-0-page": 9},
        "another collection": page | {"evidence-0-document": elsewhere.id},
        "than the question": page | {"within": elsewhere.id},
        "no such field": page | {"filters": '{"colour": ["red"]}'},
    }
    for message, fault in faults.items():
        assert message in admin.post(f"{QUESTIONS}add/", form | fault).text
    admin.post(f"{QUESTIONS}add/", form | page)
    question = GoldenQuestion.objects.get()
    assert (question.answers, str(case_of(question).evidence[0])) == (
        [["27", "months"]],
        "handbook.pdf, page 2",
    )
    assert texts(admin.get(f"{QUESTIONS}{question.id}/change/"), "//textarea[@name='answers']") == [
        "27 && months"
    ]


def test_runs_are_started_shown_and_compared(admin, notes, store, collection):
    assert "no approved golden questions" in admin.post(f"{RUNS}add/", {"collection": collection.id}).text
    store(BY_QUOTE | {"question": "When does the <b>canteen</b> open?"})
    assert (
        "Waiting for a worker" in admin.post(f"{RUNS}add/", {"collection": collection.id}, follow=True).text
    )
    admin.post(f"{RUNS}add/", {"collection": collection.id, "without": ["keyword", "vector"]})
    run_jobs()
    second, first = Run.objects.all()
    assert "hit@51.000" in texts(admin.get(first.get_absolute_url()), "//tr")
    assert "rank 1" not in admin.get(first.get_absolute_url(), {"show": "Misses"}).text
    assert "lost in shortlist" in admin.get(second.get_absolute_url(), {"show": "Misses"}).text
    compared = admin.post(
        RUNS, {"action": "compare_two", "_selected_action": [second.id, first.id]}, follow=True
    )
    assert "hit@51.0000.000" in texts(compared, "//tr") and "1 worse" in texts(compared, ".tag")
    assert "<b>canteen</b>" in texts(compared, ".trials")[0] and not find(compared, "//b")


def test_the_inspector_shows_each_stage_and_marks_the_evidence(admin, handbook, notes, store, collection):
    store(BY_PAGE)
    page = admin.get(f"{RUNS}inspect/", {"about": GoldenQuestion.objects.get().id})
    passage, *standings = texts(page, "//table[contains(@class, 'stages')]/tbody/tr[1]/td")
    assert "handbook.pdf" in passage and "evidence" in passage
    assert len(standings) == 5 and all(standing.startswith("1") for standing in standings)
    assert {"keyword", "vector", "rerank", "total"} <= {tag.split()[0] for tag in texts(page, ".tag")}
    asked = {"collection": collection.id, "question": "warranty", "within": "notes.txt"}
    assert "handbook.pdf" not in admin.get(f"{RUNS}inspect/", asked).text
    assert "no document named" in admin.get(f"{RUNS}inspect/", asked | {"within": "gone"}).text


def test_lists_take_no_more_queries_for_more_questions(admin, api, notes, store, collection):
    def queries():
        run = run_now(collection, "")
        with CaptureQueriesContext(connection) as captured:
            for page in (QUESTIONS, RUNS, run.get_absolute_url(), f"{RUNS}{run.id}/compare/{run.id}/"):
                assert admin.get(page).status_code == 200
            for call in (f"collections/{collection.id}/questions", f"runs/{run.id}/results"):
                assert api.get(f"/api/v1/{call}").status_code == 200
        return len(captured)

    store(BY_QUOTE)
    few = queries()
    store(*(BY_QUOTE | {"question": f"When does canteen {number} open?"} for number in range(4)))
    assert queries() <= few
