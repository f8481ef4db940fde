from django.core.files.uploadedfile import SimpleUploadedFile

from tests.evaluation.questions import BY_PAGE, BY_QUOTE, jsonl
from tests.library import run_jobs

JSON = {"content_type": "application/json"}


def test_questions_are_added_changed_imported_and_deleted(api, notes, collection):
    questions = f"/api/v1/collections/{collection.id}/questions"
    assert api.post(questions, BY_PAGE, **JSON).json()["code"] == "unknown_document"
    assert api.post(questions, BY_QUOTE | {"withn": "notes.txt"}, **JSON).status_code == 422
    added = api.post(questions, BY_QUOTE, **JSON)
    assert added.status_code == 201 and added.json()["evidence"][0]["document_id"] == str(notes.id)
    own = f"/api/v1/questions/{added.json()['id']}"
    api.put(own, BY_QUOTE | {"answers": ["noon"], "evidence": []}, **JSON)
    assert {"answers": ["noon"], "evidence": []}.items() <= api.get(own).json().items()
    assert api.delete(own).status_code == 204
    file = SimpleUploadedFile("questions.jsonl", jsonl(BY_PAGE, BY_QUOTE))
    imported = api.post(f"{questions}/import", {"file": file, "skip_missing": True}).json()
    assert imported == {"added": 1, "unchanged": 0, "replaced": 0, "skipped": 1}
    assert [item["answers"] for item in api.get(questions).json()["items"]] == [["11"]]


def test_runs_are_started_followed_and_compared(api, notes, store, collection):
    runs = f"/api/v1/collections/{collection.id}/runs"
    assert api.post(runs, {}, **JSON).json()["code"] == "no_questions"
    store(BY_QUOTE)
    assert api.post(runs, {"without": ["magic"]}, **JSON).status_code == 422
    first = api.post(runs, {"without": ["keyword", "vector"]}, **JSON).json()["id"]
    second = api.post(runs, {"label": "Whole", "ask": True}, **JSON).json()["id"]
    assert api.get(f"/api/v1/runs/{first}/compare/{second}").status_code == 409
    run_jobs()
    assert [run["figures"]["hit@1"] for run in api.get(runs).json()["items"]] == [1, 0]
    [result] = api.get(f"/api/v1/runs/{second}/results").json()["items"]
    assert (result["search"]["rank"], result["replies"]["answers"]["outcome"]) == (1, "right")
    [pair] = api.get(f"/api/v1/runs/{first}/compare/{second}").json()["pairs"]
    assert (pair["change"], pair["before"]["search"]["rank"]) == ("better", None)
    assert api.delete(f"/api/v1/runs/{first}").status_code == 204
    assert api.get(f"/api/v1/runs/{first}").status_code == 404
