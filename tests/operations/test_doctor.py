import io
import shutil
import subprocess
import tempfile
from collections import namedtuple
from pathlib import Path
from urllib.parse import quote

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from benchmarks.product import MANAGE, default_environment
from foundation.inference.spec import Role
from foundation.inference.store import compiled_folder
from ingestion.corpus.deleting import delete_document
from ingestion.models import Chunk, Collection, Embedding, Posting, Version
from operations import doctor
from operations.doctor import database, index, originals, set_up
from tests.fake_llm import Failure
from tests.library import queue, run_jobs

RULES = "\n\n".join(f"## Rule {n}\n\nThe ferry waits {n + 3} minutes at pier {n}." for n in range(3))
ENGLISH = "The warranty lasts two years from the day of purchase, and covers every part but the battery."
GERMAN = "Die Garantie gilt zwei Jahre ab dem Kaufdatum und umfasst alle Teile außer dem eingebauten Akku."


@pytest.fixture(autouse=True)
def own_originals(settings, tmp_path):
    settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path, tmp_path / "originals"
    settings.MEDIA_ROOT.mkdir()


@pytest.fixture
def without_models(monkeypatch):
    """Loading them takes most of an examination's time, and has tests of its own."""
    monkeypatch.setattr(set_up, "_needed_models", list)


def faults_of(findings):
    return [finding for finding in findings if finding.is_fault]


def execute(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)


def test_a_sound_installation_passes_every_check(add):
    add("rules.md", RULES)
    output = io.StringIO()
    call_command("doctor", stdout=output)
    passed = {line[9:22].strip() for line in output.getvalue().splitlines() if line.startswith("ok")}
    assert passed >= {
        "database",
        "pgvector",
        "migrations",
        "data folder",
        "models",
        "OCR",
        "originals",
        "index",
    }


def test_a_fault_fails_the_command_and_names_its_remedy(add, without_models):
    version = add("rules.md", RULES).current
    Path(version.file.path).unlink()
    output = io.StringIO()
    with pytest.raises(CommandError, match="Faults found: 1"):
        call_command("doctor", "--repair", stdout=output)
    assert "“rules.md, version 1”" in output.getvalue()
    assert f"Put it back at {version.file.path}" in output.getvalue()


def test_work_in_progress_is_no_fault(collection, without_models):
    queue(collection, "a.md", RULES, key="a")
    queue(collection, "a.md", RULES + " Overtaken.", key="a")
    assert doctor.faults() == []
    run_jobs("reading")
    assert not Embedding.objects.exists()
    assert doctor.faults() == []
    run_jobs()
    assert doctor.faults() == []


def test_failed_files_foreign_text_and_much_repeated_words_are_no_fault(add, collection):
    collection.chunking_rules.create(size=512, overlap=0)
    add("en.txt", "\n\n".join(f"Clause {n}. {ENGLISH}" for n in range(20)))
    add("de.txt", GERMAN)
    assert add("echo.txt", "go " * 300).chunk_set.chunk_count == 1
    assert add("broken.pdf", b"%PDF-1.7 cut off").current.status == "failed"
    assert faults_of(index.check()) == []


def test_an_altered_original_is_restored_from_another_with_the_same_bytes(add, without_models):
    version = add("rules.md", RULES, key="one").current
    add("copy.md", RULES, key="two")
    Path(version.file.path).write_text(RULES.replace("ferry", "barge"))
    [fault] = doctor.faults()
    assert "was altered" in fault.message
    assert faults_of(doctor.examine(repair=True)) == []
    assert Path(version.file.path).read_text() == RULES


def test_a_document_deleted_during_the_check_is_no_fault(add, monkeypatch):
    document, checksum_of = add("rules.md", RULES), originals.checksum_of

    def delete_first(name):
        path = Path(document.version.file.path)
        delete_document(document)
        path.unlink()
        return checksum_of(name)

    monkeypatch.setattr(originals, "checksum_of", delete_first)
    assert faults_of(originals.check()) == []


def index_rows():
    postings = {(term, bytes(data)) for term, data in Posting.objects.values_list("term", "occurrences")}
    return postings, list(Chunk.objects.values_list("text")), Embedding.objects.count()


def lose_one_posting(document, of_a_name):
    names = document.chunk_set.name_keys
    postings = (
        Posting.objects.filter(term__in=names) if of_a_name else Posting.objects.exclude(term__in=names)
    )
    Posting.objects.filter(term=postings.first().term).delete()


@pytest.mark.parametrize(
    ("check", "damage"),
    [
        ("postings", lambda document: Posting.objects.all().delete()),
        ("postings", lambda document: lose_one_posting(document, of_a_name=False)),
        ("postings", lambda document: lose_one_posting(document, of_a_name=True)),
        ("vectors", lambda document: Embedding.objects.filter(position=1).delete()),
        ("chunks", lambda document: Chunk.objects.filter(position=1).delete()),
        ("jobs", lambda document: Version.objects.update(status="searchable")),
    ],
)
def test_a_damaged_index_is_found_and_made_as_it_was(add, without_models, check, damage):
    document = add("rules.md", RULES)
    before = index_rows()
    damage(document)
    assert [fault.check for fault in doctor.faults()] == [check]
    assert faults_of(doctor.examine(repair=True)) == []
    assert doctor.faults() == []
    run_jobs()
    assert index_rows() == before
    assert Version.objects.get().status == "ready"


def test_a_version_whose_job_was_lost_is_queued_again(collection, without_models):
    queue(collection, "rules.md", RULES)
    execute("DELETE FROM procrastinate_jobs")
    assert "is queued, and has no job" in doctor.faults()[0].message
    assert [f.state for f in doctor.examine(repair=True) if f.check == "jobs"] == ["queued"]
    run_jobs()
    assert Version.objects.get().status == "ready"


def test_a_missing_worker_is_a_fault_only_once_documents_have_waited_for_it(collection):
    queue(collection, "rules.md", RULES)
    assert next(set_up.check_worker()).state == "note"
    execute("UPDATE procrastinate_events SET at = now() - interval '1 hour'")
    assert next(set_up.check_worker()).state == "fault"
    execute("INSERT INTO procrastinate_workers (last_heartbeat) VALUES (clock_timestamp())")
    assert next(set_up.check_worker()).state == "ok"


def test_an_open_data_folder_is_closed(db, settings, without_models):
    settings.DATA_DIR.chmod(0o755)
    assert "Other users can open" in doctor.faults()[0].message
    assert faults_of(doctor.examine(repair=True)) == []
    assert settings.DATA_DIR.stat().st_mode & 0o777 == 0o700


def test_a_nearly_full_disk_is_a_fault(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: namedtuple("Usage", "free")(2**20))
    assert "has only 1.0" in faults_of(set_up.check_data_folder())[0].message


def test_a_damaged_model_is_a_fault_and_an_absent_one_a_note(db, settings, tmp_path):
    name = compiled_folder(Role.EMBEDDER, settings.EMBEDDER).name
    settings.MODEL_DIR = tmp_path / "models"
    (settings.MODEL_DIR / name).mkdir(parents=True)
    embedder, reranker, *others = set_up.check_models()
    assert any(settings.JUDGE in finding.message for finding in others)
    assert (embedder.state, reranker.state) == ("fault", "note")
    assert str(settings.MODEL_DIR / name) in embedder.remedy


def test_a_language_that_no_engine_reads_is_a_fault(collection, monkeypatch):
    monkeypatch.setattr(set_up.tesseract, "installed_packs", lambda: frozenset({"eng", "rus"}))
    Collection.objects.update(ocr_languages=["en", "fr", "ru", "th"])
    [fault] = faults_of(set_up.check_ocr())
    assert "“th”" in fault.message


def test_the_llm_server_is_called(llm):
    llm.script("Yes", Failure(401))
    assert next(set_up.check_llm()).state == "ok"
    assert "RAG_LLM_API_KEY" in faults_of(set_up.check_llm())[0].remedy


def test_the_command_reports_a_database_that_is_down():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        environment = default_environment(Path(folder)) | {
            "DATABASE_URL": f"postgres://a@{quote(folder, '')}/b"
        }
        result = subprocess.run([*MANAGE, "doctor"], env=environment, capture_output=True, text=True)
    assert result.returncode == 1
    assert "fault    database" in result.stdout and "ok       data folder" in result.stdout


def test_an_old_pgvector_is_a_fault():
    assert database._pgvector((0, 8, 1)).is_fault


def test_a_database_of_another_release_is_a_fault_and_is_not_read(db):
    recorder = MigrationRecorder(connection)
    recorder.record_applied("ingestion", "9999_later")
    assert "A newer release" in doctor.faults()[0].message
    recorder.record_unapplied("ingestion", "9999_later")
    recorder.record_unapplied("sessions", "0001_initial")
    *_, migrations, stored = doctor.examine()
    assert (migrations.message, stored.state) == ("Not applied: 1.", "note")
