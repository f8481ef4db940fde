import datetime
import os
import tempfile
import time
import uuid
from pathlib import Path

import pytest
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from foundation.alerts.models import Alert
from foundation.files.temporary import temporary_folder, use_temporary_folder
from ingestion.models import Posting, Version
from operations.doctor import orphans
from operations.sweep import MOST_ORPHANS, sweep
from tests.library import queue

DATABASE_DAYS = 30


@pytest.fixture(autouse=True)
def month_old_installation(db, settings, tmp_path):
    settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path / "data", tmp_path / "data" / "originals"
    settings.DATA_DIR.mkdir()
    MigrationRecorder.Migration.objects.update(applied=timezone.now() - datetime.timedelta(DATABASE_DAYS))


def aged(path, days):
    os.utime(path, (time.time() - days * 86400,) * 2, follow_symlinks=False)
    return path


def written(path, days):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("left behind")
    return aged(path, days)


@pytest.fixture
def orphan(settings):
    def make(days):
        name = uuid.uuid4().hex
        return written(settings.MEDIA_ROOT / name[:2] / name, days)

    return make


@pytest.fixture
def originals(collection):
    def make(count):
        documents = [queue(collection, f"{n}.txt", f"Note {n}") for n in range(count)]
        return [aged(Path(document.current.file.path), 10) for document in documents]

    return make


def test_only_an_old_original_without_a_version_goes(originals, orphan, settings):
    kept = [*originals(2), orphan(0.9), written(settings.MEDIA_ROOT / "ab" / "notes.txt", 5)]
    old = orphan(1.1)
    assert orphans.check(trust_database=False)[0].is_fault
    sweep()
    assert not old.exists()
    assert all(path.exists() for path in kept)
    assert not orphans.check(trust_database=False)[0].is_fault


def test_old_temporary_files_go_unless_something_in_their_folder_is_new(tmp_path):
    folder = temporary_folder()
    outside = written(tmp_path / "outside" / "file", 5)
    kept = [written(folder / "new", 0.5), written(folder / "busy" / "old", 5), outside]
    written(folder / "busy" / "deep" / "new", 0)
    aged(folder / "busy", 5)
    (folder / "link").symlink_to(outside.parent)
    old = [written(folder / "old", 2), aged(written(folder / "dead" / "page", 2).parent, 2)]
    aged(folder / "link", 2)
    sweep()
    assert all(path.exists() for path in kept)
    assert not any(path.exists() for path in [*old, folder / "link"])


def test_temporary_files_are_made_where_the_sweep_looks(settings, monkeypatch):
    monkeypatch.setenv("TMPDIR", "/tmp")
    monkeypatch.setattr(tempfile, "tempdir", None)
    with tempfile.TemporaryDirectory() as folder:
        settings.DATA_DIR = Path(folder)
        use_temporary_folder()
        assert Path(tempfile.mkdtemp()).parent == Path(os.environ["TMPDIR"]) == temporary_folder()


def test_postings_without_a_chunk_set_go(add):
    document = add("a.txt", "The ferry leaves at noon.")
    sound = Posting.objects.count()
    Posting.objects.create(term=1, chunk_set_id=document.chunk_set_id + 1000, occurrences=b"")
    assert "no chunk set: 1" in orphans.check(trust_database=False)[0].message
    sweep()
    assert Posting.objects.count() == sound


def assert_holds_back(paths):
    sweep()
    assert all(path.exists() for path in paths)
    assert "Orphans are not being removed" in Alert.objects.get().message
    assert orphans.check(trust_database=False)[0].repair is None


def test_nothing_goes_while_the_database_is_empty(orphan):
    assert_holds_back([orphan(5), written(temporary_folder() / "old", 5)])


def test_nothing_goes_that_is_older_than_the_database(originals, orphan):
    originals(3)
    assert_holds_back([orphan(DATABASE_DAYS + 1), orphan(2)])


def test_nothing_goes_if_the_databases_originals_are_elsewhere(originals, orphan):
    for path in originals(3)[1:]:
        path.unlink()
    assert_holds_back([orphan(2)])


def test_nothing_goes_after_an_older_database_was_restored(originals):
    paths = originals(2 * MOST_ORPHANS + 3)
    Version.objects.filter(id__in=[path.name for path in paths[: MOST_ORPHANS + 1]]).delete()
    assert_holds_back(paths)


def test_an_operator_who_trusts_the_database_can_have_them_removed(orphan):
    path = orphan(5)
    sweep()
    orphans.check(trust_database=True)[0].repair()
    assert not path.exists()
    assert not Alert.objects.exists()


def test_an_orphan_is_set_aside_for_30_days_and_comes_back_with_its_row(originals, orphan, settings):
    [*_, newer], unknown = originals(4), orphan(2)
    version, name = Version.objects.get(file__endswith=newer.name), f"{newer.parent.name}/{newer.name}"
    Version.objects.filter(id=version.id).update(file="")  # As in a database from before its upload.
    sweep()
    aside = settings.MEDIA_ROOT / "set-aside"
    assert {path.name for path in aside.iterdir()} == {newer.name, unknown.name} and not newer.exists()
    aged(aside / unknown.name, 29)
    Version.objects.filter(id=version.id).update(file=name)
    sweep()
    assert newer.read_text() == "Note 3" and (aside / unknown.name).exists()
    aged(aside / unknown.name, 31)
    sweep()
    assert not any(aside.iterdir())
