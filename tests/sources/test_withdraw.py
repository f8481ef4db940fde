import datetime

import pytest
from django.utils import timezone

from foundation.alerts.models import Alert
from ingestion.corpus.deleting import purge_trash, restore_document
from ingestion.models import Document
from tests.sources.steps import JSON, names_in_use, notes, write


@pytest.fixture
def source(folder, follow):
    write(folder, notes(6))
    return follow("folder", folder)


def remove(folder, count):
    for name in notes(count):
        (folder / name).unlink()


def purge_after(days, monkeypatch):
    later = timezone.now() + datetime.timedelta(days=days)
    with monkeypatch.context() as patch:
        patch.setattr(timezone, "now", lambda: later)
        purge_trash()


def test_a_missing_file_is_withdrawn_at_once_and_purged_after_30_days(folder, source, monkeypatch):
    remove(folder, 1)
    source.sync()
    assert "0.txt" not in names_in_use() and source.files()["0.txt"]["state"] == "withdrawn"
    purge_after(29, monkeypatch)
    assert Document.objects.count() == 6
    purge_after(31, monkeypatch)
    source.sync()
    assert Document.objects.count() == 5 and "0.txt" not in source.files()
    write(folder, notes(1))
    assert source.sync()["counts"]["added"] == 1


@pytest.mark.parametrize("path", ["0.txt", "elsewhere/zero.txt"])
def test_a_file_that_comes_back_gets_its_document_back(folder, source, path):
    document = source.document("0.txt")
    remove(folder, 1)
    source.sync()
    write(folder, {path: "Note 0"})
    assert source.sync()["counts"] == {"returned": 1, "unchanged": 5}
    assert source.document(path) == document and len(names_in_use()) == 6
    (folder / path).unlink()
    assert source.sync()["counts"]["withdrawn"] == 1


def test_a_document_that_a_person_restored_stays(folder, source, owner):
    remove(folder, 1)
    source.sync()
    restore_document(source.document("0.txt"), owner)
    source.sync()
    assert "0.txt" in names_in_use() and source.files()["0.txt"]["state"] == "restored"


@pytest.mark.parametrize("lost", [4, 6])
def test_a_source_that_lists_far_less_or_nothing_withdraws_only_after_confirmation(folder, source, lost):
    remove(folder, lost)
    for _ in range(2):
        assert (source.sync()["state"], source.last["held_count"]) == ("needs_confirmation", lost)
    assert len(names_in_use()) == 6 and f"lacks {lost} of its files" in Alert.objects.get().message
    assert source.api.post(f"{source.url}/confirm", {"count": 1}, JSON).status_code == 409
    write(folder, notes(1))  # Back in time.
    assert source.confirm()["state"] == "synced"
    assert len(names_in_use()) == 7 - lost and not Alert.objects.exists()


def test_other_files_in_the_same_place_do_not_hide_the_loss(folder, source):
    remove(folder, 6)
    write(folder, {f"other/{number}.txt": f"Other {number}" for number in range(8)})
    assert source.sync()["held_count"] == source.sync()["held_count"] == 6


def test_an_unreachable_source_withdraws_nothing_and_recovers_by_itself(folder, source):
    away = folder.rename(folder.with_name("unmounted"))
    assert (source.sync()["state"], source.last["error"]["code"]) == ("failed", "unreachable")
    assert len(names_in_use()) == 6 and Alert.objects.exists()
    away.rename(folder)
    assert (source.sync()["state"], source.last["held_count"]) == ("synced", 0)
    assert len(names_in_use()) == 6 and not Alert.objects.exists()


def test_an_administrator_can_confirm_that_an_unreachable_source_is_gone(folder, source):
    folder.rename(folder.with_name("gone"))
    source.sync()
    source.confirm()
    assert names_in_use() == []
