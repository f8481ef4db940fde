import os
import shutil

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from foundation import jobs
from ingestion.corpus.deleting import delete_document, trash_document
from ingestion.models import Document, Version
from ingestion.pipeline.uploads import replace
from sources.places import folders
from tests.library import run_jobs
from tests.sources.steps import content, found, names_in_use, notes, write


def test_after_an_edit_a_removal_and_two_syncs_only_the_new_text_is_found(folder, follow, api):
    write(folder, {"fares.txt": "A ferry ticket costs 7 euros.", "old/dogs.txt": "Dogs ride the ferry free."})
    source = follow("folder", folder)
    run_jobs()
    assert len(found(api, "ferry")) == 2

    write(folder, {"fares.txt": "A ferry ticket costs 9 euros."})
    (folder / "old/dogs.txt").unlink()
    assert source.sync()["counts"] == {"updated": 1, "withdrawn": 1}
    assert found(api, "ferry") == ["A ferry ticket costs 7 euros."]  # Until the new version has been read.
    assert source.sync()["counts"] == {"unchanged": 1}
    run_jobs()
    assert found(api, "ferry") == ["A ferry ticket costs 9 euros."]
    assert names_in_use() == ["fares.txt"] and Version.objects.count() == 3


def test_an_unchanged_sync_opens_no_file_and_makes_no_query_for_any(folder, follow, monkeypatch):
    def queries_of_unchanged_sync(count):
        write(folder, notes(count))
        source.sync()
        waiting = jobs.waiting(jobs.READING).count()
        with monkeypatch.context() as patch, CaptureQueriesContext(connection) as queries:
            patch.setattr(folders, "_open_without_links", lambda path: pytest.fail(f"{path} was opened."))
            assert source.sync()["counts"] == {"unchanged": count}
        assert jobs.waiting(jobs.READING).count() == waiting
        return len(queries)

    source = follow("folder", folder, metadata={"department": "Legal"})
    assert queries_of_unchanged_sync(2) == queries_of_unchanged_sync(12)


def test_only_other_bytes_make_a_version_even_with_the_same_size_and_date(folder, follow):
    write(folder, {"a.txt": "one", "b.txt": "two"})
    source, before = follow("folder", folder), (folder / "b.txt").stat()
    write(folder, {"a.txt": "one", "b.txt": "TWO"})
    os.utime(folder / "b.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert source.sync()["counts"] == {"unchanged": 1, "updated": 1}
    assert content(source.document("b.txt")) == "TWO"


def test_the_same_bytes_at_a_new_path_are_a_rename(folder, follow):
    write(folder, {f"old/{name}": text for name, text in notes(4).items()})
    source = follow("folder", folder, folder_fields=["department"])
    document = source.document("old/0.txt")
    (folder / "old").rename(folder / "new")
    (folder / "new/0.txt").rename(folder / "new/Q3 plan #2.txt")
    assert source.sync()["counts"] == {"renamed": 4}
    document.refresh_from_db()
    assert (document.name, document.given) == ("Q3 plan #2.txt", {"department": "new"})
    assert document.origin == f"{folder.as_uri()}/new/Q3%20plan%20%232.txt"
    assert Version.objects.count() == 4


def test_a_copy_is_a_document_of_its_own(folder, follow):
    write(folder, {"a.txt": "same", "b.txt": "same"})
    source = follow("folder", folder)
    (folder / "a.txt").unlink()
    source.sync()
    assert names_in_use() == ["b.txt"]


def test_documents_link_to_where_people_open_them(folder, follow):
    write(folder, {"a b/c#.txt": "text"})
    source = follow("folder", folder)
    source.change(link_base="https://files.example.org/share/")
    assert source.document("a b/c#.txt").origin == "https://files.example.org/share/a%20b/c%23.txt"


def test_clutter_and_excluded_names_are_left_out(folder, follow):
    paths = ["kept.txt", ".git/config", "~$kept.docx", "big.pdf.part", "x/Drafts/a.txt", "x/film.MP4"]
    write(folder, {path: path for path in paths})
    assert list(follow("folder", folder, exclude=["drafts", "*.mp4"]).files()) == ["kept.txt"]


def test_a_file_that_cannot_be_taken_fails_alone_and_keeps_its_document(folder, follow, settings):
    write(folder, notes(3))
    source = follow("folder", folder)
    settings.MAX_FILE_BYTES = 100
    write(folder, {"0.txt": "", "1.txt": "x" * 101, os.fsdecode(b"caf\xe9.txt"): "Named in Latin-1"})
    os.mkfifo(folder / "pipe")
    assert source.sync()["counts"] == {"added": 1, "unchanged": 1, "failed": 2}
    assert source.errors() == {"0.txt": "empty_file", "1.txt": "file_too_large"}
    assert len(names_in_use()) == 4
    write(folder, notes(3))
    assert source.sync()["failed_count"] == 0


def test_a_file_that_is_still_being_written_waits(folder, follow, monkeypatch):
    write(folder, {"done.txt": "whole", "growing.txt": "first half"})
    with monkeypatch.context() as patch:
        patch.setattr(folders, "QUIET_SECONDS", 3600)
        patch.setattr(folders, "sleep", lambda _: write(folder, {"growing.txt": "first half, second half"}))
        source = follow("folder", folder, every_minutes=None)
    assert source.last["counts"] == {"added": 1, "waiting": 1} and source.last["next_sync_at"]
    assert names_in_use() == ["done.txt"]
    assert source.sync()["next_sync_at"] is None
    assert content(source.document("growing.txt")) == "first half, second half"


def test_a_file_that_changes_while_it_is_copied_waits(folder, follow, monkeypatch):
    write(folder, {"a.txt": "first"})
    copy = shutil.copyfileobj
    monkeypatch.setattr(
        shutil, "copyfileobj", lambda *ends: (copy(*ends), write(folder, {"a.txt": "second"}))
    )
    assert follow("folder", folder).last["counts"] == {"waiting": 1}
    assert not Document.objects.exists()


def test_only_folders_under_the_roots_can_be_sources(folder, post_source, settings, tmp_path):
    (sibling := tmp_path / "root-private").mkdir()
    (folder / "link").symlink_to(sibling)
    for location in (sibling, folder / "../../root-private", folder / "link", "files"):
        assert "RAG_SOURCE_ROOTS" in post_source("folder", location).json()["message"]
    assert "Check its path" in post_source("folder", folder / "mistyped").json()["message"]
    settings.SOURCE_ROOTS = [settings.DATA_DIR.parent]
    assert "own data folder" in post_source("folder", settings.DATA_DIR).json()["message"]
    settings.SOURCE_ROOTS = []
    assert "No folders are open" in post_source("folder", folder).json()["message"]


def test_links_do_not_lead_out_of_the_folder_or_in_circles(folder, follow, settings):
    write(folder.parent, {"files/a.txt": "public", "other/salaries.txt": "private"})
    (folder / "file.txt").symlink_to(folder.parent / "other/salaries.txt")
    (folder / "folder").symlink_to(folder.parent / "other")
    (folder / "loop").symlink_to(folder)
    source = follow("folder", folder)
    assert names_in_use() == ["a.txt"]
    assert source.errors() == {"file.txt": "not_allowed", "folder": "not_allowed"}
    settings.SOURCE_ROOTS = [folder.parent / "other"]
    assert source.sync()["error"]["code"] == "not_allowed"


def test_a_sync_does_not_undo_what_people_did_until_it_is_told_to(folder, follow, owner):
    write(folder, notes(3))
    source = follow("folder", folder)
    trash_document(source.document("0.txt"), owner)
    delete_document(source.document("1.txt"), owner)
    replace(source.document("2.txt"), ContentFile(b"By hand", "2.txt"), owner)
    write(folder, {name: f"Edited {name}" for name in notes(3)})
    assert source.sync()["counts"] == {"unchanged": 3}
    assert [file["state"] for file in source.files().values()] == ["removed", "removed", "replaced"]
    assert names_in_use() == ["2.txt"] and content(source.document("2.txt")) == "By hand"

    for name in notes(3):
        source.take_again(name)
        assert content(source.document(name)) == f"Edited {name}"
    assert names_in_use() == list(notes(3))
    assert {file["state"] for file in source.files().values()} == {"synced"}
