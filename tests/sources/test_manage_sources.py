import errno
import shutil

import pytest
from django.contrib.auth.models import Permission
from django.db import connection
from django.test import Client
from django.utils import timezone

from foundation import jobs
from ingestion.corpus.deleting import delete_collection, trash_collection
from ingestion.models import AuditEntry, Document
from operations.transfer.exporting import export_to
from operations.transfer.importing import import_from
from sources import managing
from sources.models import Source, SourceFile
from sources.sync import following
from tests.library import run_jobs
from tests.sources.steps import JSON, names_in_use, notes, write

ADMIN = "/admin/sources/source"


@pytest.fixture
def source(folder, follow):
    write(folder, notes(3))
    return follow("folder", folder)


@pytest.fixture
def admin(administrator):
    client = Client()
    client.force_login(administrator)
    return client


def syncs_waiting():
    return jobs.waiting(jobs.LONG_RUNNING).count()


def test_only_superusers_manage_sources(source, api, owner, collection, folder, client):
    body = {"name": "Mine", "collection": collection.id, "kind": "folder", "location": str(folder)}
    assert (
        api.post("/api/v1/sources", body, JSON).status_code == api.get("/api/v1/sources").status_code == 403
    )
    calls = [api.get(source.url), api.delete(source.url), api.patch(source.url, {}, JSON)]
    calls += [api.get(f"{source.url}/files"), api.post(f"{source.url}/sync")]
    assert {response.status_code for response in calls} == {404}
    owner.is_staff = True
    owner.save()
    owner.user_permissions.set(Permission.objects.all())
    client.force_login(owner)
    calls = [client.get(f"{ADMIN}/"), client.get(f"{ADMIN}file/"), client.post(f"{ADMIN}/{source.id}/sync/")]
    assert {response.status_code for response in calls} == {403}


@pytest.mark.parametrize(
    ("kind", "location", "settings", "message"),
    [
        ("site", "example.org", {}, "starts with http"),
        ("page", "file:///notes.txt", {}, "starts with http"),
        ("page", "https://me:secret@example.org/", {}, "without a user name"),
        ("s3", "bucket/prefix", {}, "s3://bucket"),
        ("s3", "s3://bucket", {"username": "key"}, "both the access key and its secret"),
        ("s3", "s3://bucket", {"metadata_file": "../x.csv"}, "inside the source"),
        ("s3", "s3://bucket", {"metadata": {"colour": "red"}}, "inside “fields”"),
        ("s3", "s3://bucket", {"link_base": "javascript:alert(1)"}, "starts with http"),
        ("site", "https://example.org/", {"max_pages": 0}, "max_pages"),
    ],
)
def test_bad_settings_are_refused_with_the_remedy(post_source, kind, location, settings, message):
    response = post_source(kind, location, **settings)
    assert response.status_code == 422 and message in response.json()["message"]


def test_a_secret_is_never_shown_and_does_not_follow_the_source_to_another_server(site, follow, admin):
    source = follow("page", site.url, username="reader", secret="hunter2")
    assert source.change(name="Renamed")["has_secret"]
    shown = [source.api.get(source.url).text, admin.get(f"{ADMIN}/{source.id}/change/").text]
    assert "hunter2" not in f"{shown} {list(AuditEntry.objects.values())}"
    moved = source.api.patch(source.url, {"location": "https://other.test/"}, JSON)
    assert "Enter the secret again" in moved.json()["message"]
    assert not source.change(secret="")["has_secret"]


def test_a_source_is_queued_once_when_it_is_due_and_rests_with_a_trashed_collection(source, collection):
    managing.queue_due_syncs()
    assert syncs_waiting() == 0
    Source.objects.update(next_sync_at=timezone.now())
    managing.queue_due_syncs()
    managing.queue_due_syncs()
    assert source.api.post(f"{source.url}/sync").json()["state"] == "queued" and syncs_waiting() == 1
    run_jobs(jobs.LONG_RUNNING)
    assert Source.objects.get().next_sync_at > timezone.now()

    Source.objects.update(next_sync_at=timezone.now())
    trash_collection(collection)
    managing.queue_due_syncs()
    assert syncs_waiting() == 0 and source.api.get(source.url).status_code == 404
    delete_collection(collection)
    assert not Source.objects.exists() and not SourceFile.objects.exists()


def test_a_full_disk_fails_the_sync_and_the_next_one_catches_up(folder, source, monkeypatch):
    def fill_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write(folder, {"new.txt": "new"})
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfileobj", fill_disk)
        assert source.sync()["state"] == "failed"
    assert source.sync()["counts"] == {"added": 1, "unchanged": 3}


def test_a_sync_stops_when_its_source_is_deleted(folder, follow, administrator, monkeypatch):
    read = following.Follower._read

    def delete_before_second(self, entry):
        if entry.path == "1.txt":
            managing.delete_source(Source.objects.get(), administrator)
        return read(self, entry)

    write(folder, notes(3))
    monkeypatch.setattr(following.Follower, "_read", delete_before_second)
    follow("folder", folder)
    assert names_in_use() == ["0.txt"]


def test_a_deleted_source_leaves_its_documents_for_the_next_or_takes_them_along(folder, source, follow):
    assert source.api.delete(source.url).status_code == 204
    again = follow("folder", folder)
    assert again.last["counts"] == {"unchanged": 3} and Document.objects.count() == 3
    again.api.delete(f"{again.url}?trash_documents=true")
    assert names_in_use() == []


def test_sources_go_on_after_export_and_import(folder, follow, site, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "old"
    write(folder, {"a.txt": "a", "index.csv": "file,title\na.txt,First"})
    site.put("/b.txt", "b", content_type="text/plain")
    sources = (
        follow("folder", folder, metadata_file="index.csv"),
        follow("page", f"{site.url}/b.txt", secret="s"),
    )
    export_to(tmp_path / "export.zip")
    connection.check_constraints()
    with connection.cursor() as cursor:
        cursor.execute("TRUNCATE auth_user, auth_group, procrastinate_jobs RESTART IDENTITY CASCADE")
    assert not Source.objects.exists()
    settings.MEDIA_ROOT = tmp_path / "new"
    import_from(tmp_path / "export.zip")
    assert [bool(source.sync()["counts"]) for source in sources] == [True, False]
    assert Source.objects.get(kind="page").error_code == "secret_lost"
    shutil.copy(tmp_path / "old" / "secrets.key", tmp_path / "new")
    assert [source.sync()["counts"] for source in sources] == [{"unchanged": 1}] * 2
    assert (site.requests[-1].status, site.requests[-1].headers["Authorization"]) == (304, "Bearer s")


def test_the_admin_adds_syncs_confirms_and_deletes(admin, folder, collection):
    write(folder, {"<b>.txt": "text"})
    form = {"name": "Share", "collection": collection.id, "kind": "folder", "location": folder}
    form |= {"depth": 3, "max_pages": 10, "pause_seconds": 1, "exclude": "drafts, *.mp4"}
    assert admin.post(f"{ADMIN}/add/", form).status_code == 302
    run_jobs(jobs.LONG_RUNNING)
    url = f"{ADMIN}/{Source.objects.get().id}"
    assert "1 added" in admin.get(f"{url}/change/").text and "Synced" in admin.get(f"{ADMIN}/").text

    (folder / "<b>.txt").unlink()
    admin.post(f"{url}/sync/")
    run_jobs(jobs.LONG_RUNNING)
    assert "Withdraw 1 document" in admin.get(f"{url}/change/").text
    assert "&lt;b&gt;.txt" in admin.get(f"{ADMIN}file/?state=missing").text
    admin.post(f"{url}/confirm/", {"count": 1})
    run_jobs(jobs.LONG_RUNNING)
    assert names_in_use() == []

    assert "Delete the source" in admin.get(f"{url}/delete/").text
    admin.post(f"{url}/delete/", {"post": "yes"})
    actions = AuditEntry.objects.filter(target_type="source").values_list("action", flat=True)
    assert sorted(actions) == ["added", "confirmed", "deleted"]
