import pytest
from django.apps import apps
from django.contrib.auth.models import Permission, User

from evaluation import runs
from evaluation.models import GoldenQuestion, Run, Schedule
from ingestion.corpus.deleting import delete_collection, delete_document, restore_document, trash_document
from ingestion.models import Collection
from tests.evaluation.questions import BY_PAGE, BY_QUOTE

ADMIN = "/admin/evaluation"


@pytest.fixture
def run(handbook, notes, store, evaluate, collection):
    """The last question names no document, and its answer quotes one."""
    store(BY_PAGE, BY_QUOTE)
    Schedule.objects.create(collection=collection)
    evaluate(
        "--ask",
        questions=[BY_PAGE, BY_QUOTE, {"question": "What is free for all staff?", "answers": ["tea"]}],
    )
    return Run.objects.get()


@pytest.fixture
def addresses(run, collection):
    questions = GoldenQuestion.objects.values_list("id", flat=True)
    results = run.results.values_list("id", flat=True)
    pages = [f"{ADMIN}/{name}/" for name in ("goldenquestion", "run", "schedule")]
    pages += [f"{ADMIN}/goldenquestion/{id}/{view}/" for id in questions for view in ("change", "delete")]
    pages += [f"{ADMIN}/run/{run.id}/{view}/" for view in ("change", "delete")]
    tabs = ["golden", "golden/file", "runs", "inspector?question=hours"]
    tabs += [f"inspector?about={id}" for id in (*questions, *results)]
    pages += [f"/collections/{collection.id}/{tab}" for tab in tabs] + [f"/runs/{run.id}/compare/{run.id}"]
    calls = [f"collections/{collection.id}/questions", f"collections/{collection.id}/runs"]
    calls += [f"runs/{run.id}{tail}" for tail in ("", "/results", f"/compare/{run.id}")]
    return pages, [f"/api/v1/{call}" for call in (*calls, *(f"questions/{id}" for id in questions))]


@pytest.fixture
def seen_by(addresses, portal_as, api_as):
    def everything(user):
        (pages, calls), portal, api = addresses, portal_as(user), api_as(user)
        responses = [portal.get(page, follow=True) for page in pages] + [api.get(call) for call in calls]
        return "".join(response.text for response in responses).lower()

    return everything


def staff(user):
    User.objects.filter(id=user.id).update(is_staff=True)
    user.user_permissions.set(Permission.objects.all())
    return user


def rows():
    return str(
        [list(model.objects.values()) for model in apps.get_app_config("evaluation").get_models()]
    ).lower()


def test_only_editors_see_or_change_anything(seen_by, run, member, stranger, api_as, portal_as, collection):
    assert "canteen" in seen_by(staff(member("editor")))
    before, question = rows(), GoldenQuestion.objects.first()
    for user in (staff(stranger), staff(member("viewer"))):
        seen, api, portal = seen_by(user), api_as(user), portal_as(user)
        assert not any(secret in seen for secret in ("canteen", "warranty", "questions.jsonl"))
        refused = [
            api.post(f"/api/v1/collections/{collection.id}/runs", {}, content_type="application/json"),
            api.post(
                f"/api/v1/collections/{collection.id}/questions", BY_PAGE, content_type="application/json"
            ),
            api.put(f"/api/v1/questions/{question.id}", BY_QUOTE, content_type="application/json"),
            api.delete(f"/api/v1/questions/{question.id}"),
            api.delete(f"/api/v1/runs/{run.id}"),
        ]
        assert {response.status_code for response in refused} <= {403, 404}
        assert (
            "Select a valid choice"
            in portal.post(f"{ADMIN}/schedule/add/", {"collection": collection.id}).text
        )
    assert rows() == before


def test_staff_also_need_djangos_permission(portal_as, owner):
    User.objects.update(is_staff=True)
    for page in ("run", "goldenquestion", "schedule"):
        assert portal_as(owner).get(f"{ADMIN}/{page}/").status_code == 403


def test_the_trash_hides_what_draws_on_a_document_and_deleting_removes_it(
    seen_by, run, notes, owner, collection
):
    trash_document(notes)
    seen = seen_by(staff(owner))
    assert "warranty" in seen and "2 questions are not listed" in seen
    assert "canteen" not in seen and "coffee" not in seen
    assert len(runs.stored_cases(collection)) == 1
    restore_document(notes)
    assert len(runs.stored_cases(collection)) == 2 and "coffee" in rows()
    delete_document(notes)
    assert "warranty" in rows() and "canteen" not in rows() and "coffee" not in rows()
    assert Run.objects.get().figures == run.figures
    delete_collection(Collection.objects.get())
    assert set(rows()) <= set("[], ")
