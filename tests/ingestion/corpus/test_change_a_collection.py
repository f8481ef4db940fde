from ingestion.models import AuditEntry
from tests.library import run_jobs

SWITCHED = {"allow_llm": False, "write_context": True, "redact": True}


def patch(api, collection, **changes):
    return api.patch(f"/api/v1/collections/{collection.id}", changes, "application/json")


def test_a_collection_is_made_with_its_switches(api):
    made = api.post("/api/v1/collections", {"name": "Payroll", **SWITCHED}, "application/json").json()
    assert api.get(f"/api/v1/collections/{made['id']}").json().items() >= SWITCHED.items()


def test_a_change_leaves_the_rest_and_is_followed_as_in_the_portal(add, api, collection):
    document = add("staff.md", "Write to s.orourke@example.org about leave.")
    patch(api, collection, allow_llm=False)
    changed = patch(api, collection, redact=True).json()
    assert (changed["name"], changed["allow_llm"], changed["redact"]) == ("Handbook", False, True)
    assert AuditEntry.objects.filter(detail="redact: True").exists()
    run_jobs()
    chunks = api.get(f"/api/v1/documents/{document.id}/chunks").text
    assert "about leave" in chunks and "orourke" not in chunks


def test_a_bad_change_changes_nothing(api, collection):
    api.post("/api/v1/collections", {"name": "Payroll"}, "application/json")
    bad = [{"name": "payroll"}, {"name": " "}, {"redact": None}, {"redacted": True}]
    assert [patch(api, collection, allow_llm=False, **one).status_code for one in bad] == [409, 422, 422, 422]
    collection.refresh_from_db()
    assert (collection.name, collection.allow_llm) == ("Handbook", True)
