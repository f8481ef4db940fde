"""The steps of migrations that change rows of a kind that no stored release has."""

import pytest
from django.db.migrations import RunPython
from django.db.migrations.loader import MigrationLoader

from answers.models import Answer, Citation, StoredClaim
from ingestion.corpus.access import documents_in
from ingestion.corpus.sharing import share
from ingestion.models import Collection, Document
from tests.library import run_jobs


@pytest.fixture(scope="module")
def run_again():
    """Runs a migration's code on today's rows, through the models as that migration saw them."""
    loader = MigrationLoader(None)

    def run(app, number):
        migration = loader.get_migration_by_prefix(app, number)
        [step] = [step for step in migration.operations if isinstance(step, RunPython)]
        step.code(loader.project_state((app, migration.name)).apps, None)

    return run


def test_old_answers_get_layouts_sections_and_todays_reasons(run_again, add, api):
    add("fares.md", "# Fares\n\n## Ferry\n\nA day ticket for the ferry costs 7 euros.")
    body = {"question": "What does a day ticket for the ferry cost?"}
    fact, summary = (api.post("/api/v1/ask", body, "application/json").json()["id"] for _ in range(2))
    reasons = {"QUOTE_TOO_SHORT": 1, "ANOTHER_SUBJECT": 2, "NEGATION": 1, "MISPLACED_NUMBER": 1, "NUMBER": 4}
    Answer.objects.filter(id=summary).update(kind="summary", rejections=reasons)
    Answer.objects.filter(id=fact).update(kind="fact", rejections={"NUMBER": 1})
    StoredClaim.objects.update(layout="run_on")
    Citation.objects.update(section="")
    run_again("answers", "0009")
    layouts = StoredClaim.objects.values_list("answer__kind", "layout")
    assert set(layouts) == {("fact", "run_on"), ("summary", "paragraph")}
    assert set(Citation.objects.values_list("section", flat=True)) == {"Fares › Ferry"}
    assert dict(Answer.objects.values_list("kind", "rejections")) == {
        "fact": {"NUMBER": 1},
        "summary": {"UNRELATED": 3, "CONTRADICTED": 1, "NUMBER": 5},
    }


def test_viewers_wait_until_an_old_redacted_document_is_redacted_again(run_again, add, owner, stranger):
    staff = Collection.objects.create(name="Staff", owner=owner, redact=True)
    share(staff, stranger, "viewer", owner)
    redacted, plain = add("leave.md", "Write to a.b@example.org.", staff), add("rent.md", "Rent is 900.")
    run_again("ingestion", "0009")
    assert not documents_in(stranger, staff).exists()
    run_jobs()
    assert documents_in(stranger, staff).get().chunk_set_id != redacted.chunk_set_id
    assert Document.objects.get(id=plain.id).chunk_set_id == plain.chunk_set_id
