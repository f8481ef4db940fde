import errno
import io
import json
import random
import threading
import tracemalloc
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from ingestion.corpus.deleting import delete_document
from ingestion.models import Document
from operations.transfer import exporting
from operations.transfer.archive import MANIFEST
from operations.transfer.errors import ExportFailed
from operations.transfer.exporting import export_to
from operations.transfer.tables import ExportedTable
from tests.library import queue


@pytest.fixture
def target(tmp_path, settings):
    settings.MEDIA_ROOT = tmp_path / "originals"
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups" / "footnote.zip"


def test_every_table_is_exported_to_a_private_file(target, collection):
    version = queue(collection, "a.txt", "The ferry leaves at noon.").current
    output = io.StringIO()
    call_command("export", target, stdout=output)
    assert "1 user, 1 collection, 1 document, 1 version, 0 conversations" in output.getvalue()
    assert target.stat().st_mode & 0o777 == 0o600
    with ZipFile(target) as members:
        assert members.read(f"originals/{version.file.name}") == b"The ferry leaves at noon."
        exported = json.loads(members.read(MANIFEST))["tables"].keys()
    assert set(connection.introspection.table_names()) - exported == {
        "accounts_attempt",
        "django_migrations",
        "django_session",
        "ingestion_stamp",
        "procrastinate_events",
        "procrastinate_periodic_defers",
        "procrastinate_workers",
    }


def in_another_connection(function):
    thread = threading.Thread(target=lambda: (function(), connection.close()))
    thread.start()
    thread.join()


def test_an_export_shows_one_moment_while_documents_come_and_go(
    target, transactional_db, collection, monkeypatch
):
    kept, early, late = (queue(collection, f"{name}.txt", name) for name in ("kept", "early", "late"))
    copy, write_to = exporting._Originals._copy, ExportedTable.write_to
    before_originals = [lambda: delete_document(early)]
    before_tables = [lambda: (delete_document(late), queue(collection, "new.txt", "new"))]

    def after(changes, function):
        def changed(*arguments):
            while changes:
                in_another_connection(changes.pop())
            return function(*arguments)

        return changed

    monkeypatch.setattr(exporting._Originals, "_copy", after(before_originals, copy))
    monkeypatch.setattr(ExportedTable, "write_to", after(before_tables, write_to))
    try:
        manifest = export_to(target)
        assert {document.name for document in Document.objects.all()} == {"kept.txt", "new.txt"}
    finally:
        with connection.cursor() as cursor:
            cursor.execute("DELETE FROM procrastinate_jobs")
    assert manifest.missing == []
    assert manifest.tables["ingestion_document"].rows == manifest.tables["ingestion_version"].rows == 2
    with ZipFile(target) as members:
        for document in (kept, late):
            assert document.current.file.name in members.read("tables/ingestion_version.tsv").decode()
            assert members.read(f"originals/{document.current.file.name}")


def test_memory_does_not_grow_with_an_original_or_a_table(target, collection):
    queue(collection, "large.bin", random.Random(0).randbytes(2**20) * 30)
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO ingestion_posting (term, chunk_set_id, occurrences) "
            "SELECT n, 0, repeat('x', 15000)::bytea FROM generate_series(1, 1000) n"
        )
    export_to(target)  # Loads the migrations.
    tracemalloc.start()
    export_to(target)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15 * 2**20


def test_a_failed_export_leaves_the_earlier_one_and_no_draft(target, collection, monkeypatch):
    export_to(target)
    earlier = target.read_bytes()

    def fill_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(ExportedTable, "write_to", fill_disk)
    with pytest.raises(ExportFailed, match="No space left"):
        export_to(target)
    assert target.read_bytes() == earlier
    assert list(target.parent.iterdir()) == [target]


def test_lost_originals_are_reported_and_do_not_replace_their_last_good_copies(target, collection):
    lost, changed = (Path(queue(collection, f"{n}.txt", f"Note {n}").current.file.path) for n in (1, 2))
    export_to(target)
    earlier = target.read_bytes()
    lost.unlink()
    changed.write_text("Something else")
    with pytest.raises(ExportFailed, match="last good copies"):
        export_to(target)
    assert target.read_bytes() == earlier
    with pytest.raises(CommandError, match=r"missing \(1\) or altered \(1\)"):
        call_command("export", target.with_name("second.zip"), stdout=io.StringIO())
    assert target.with_name("second.zip").exists()


def test_only_an_earlier_export_is_overwritten(target, db):
    target.write_text("A contract")
    for path, message in [
        (target, "is not an export"),
        (target.parent, "is not an export"),
        (target / "x", "no folder"),
    ]:
        with pytest.raises(ExportFailed, match=message):
            export_to(path)
    assert target.read_text() == "A contract"


def test_a_database_of_a_newer_release_or_of_none_is_refused(target, db):
    recorder = MigrationRecorder(connection)
    recorder.record_applied("ingestion", "9999_later")
    with pytest.raises(ExportFailed, match="newer release"):
        export_to(target)
    recorder.flush()
    with pytest.raises(ExportFailed, match="never been used"):
        export_to(target)
