import datetime

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone
from procrastinate.contrib.django import app

from foundation.jobs.declaring import load_jobs
from ingestion.corpus.deleting import purge_trash, trash_collection, trash_document
from ingestion.models import Collection, Document
from retrieval import scope
from tests.ingestion.corpus.calls import ask, call, found, notice
from tests.library import queue, run_jobs


@pytest.mark.parametrize("whole_collection", [False, True])
def test_the_trash_hides_from_every_call_and_restoring_brings_all_back(add, api, whole_collection):
    document = add("lease.txt", notice(45), tags=["rent"])
    answer = ask(api)
    own, trashed = f"/documents/{document.id}", f"/collections/{document.collection_id}"
    trashed = trashed if whole_collection else own
    before = call(api, "GET", own)
    call(api, "POST", f"{trashed}/trash")

    for tail in ("", "/text", "/chunks", "/file", "/versions", "/versions/1/file", "/links"):
        call(api, "GET", own + tail, status=404)
    assert found(api) == found(api, filters={"documents": [str(document.id)]}) == set()
    assert "lease" not in api.get(f"/api/v1/collections/{document.collection_id}/documents").text
    for tail in ("", "/receipt", "/markdown"):
        text = api.get(f"/api/v1/answers/{answer['id']}{tail}").text
        assert "45 days" not in text and "lease" not in text
    assert call(api, "GET", f"/trash/{trashed.split('/')[1]}")["count"] == 1

    call(api, "POST", f"{trashed}/restore")
    assert found(api, filters={"tags": ["rent"]}) == {"lease.txt"}
    assert call(api, "GET", own) == before
    assert call(api, "GET", f"/answers/{answer['id']}")["citations"] == answer["citations"] != []


def test_a_scope_leaves_out_what_is_trashed_or_expired(add, api, owner):
    trashed, expired, *others = (add(f"{days}.txt", notice(days)) for days in (10, 20, 30, 40))
    trash_document(trashed)
    call(api, "PATCH", f"/documents/{expired.id}", {"effective_until": "2020-01-01"})
    assert scope.scope_for(owner).extent.chunk_sets == [document.chunk_set_id for document in others]
    assert found(api) == {"30.txt", "40.txt"}
    assert found(api, as_of="2019-01-01") == {"20.txt", "30.txt", "40.txt"}


def test_only_what_has_waited_thirty_days_is_purged(collection, owner, django_capture_on_commit_callbacks):
    old, recent, kept = (queue(collection, name, name) for name in ("old", "recent", "kept"))
    archive = Collection.objects.create(name="Archive", owner=owner)
    files = [document.version.file.name for document in (old, queue(archive, "inside", "inside"))]
    for model, row, days in ((Document, old, 31), (Document, recent, 29), (Collection, archive, 31)):
        model.objects.filter(id=row.id).update(trashed_at=timezone.now() - datetime.timedelta(days))
    with django_capture_on_commit_callbacks(execute=True):
        purge_trash()
    assert set(Document.objects.all()) == {recent, kept} and list(Collection.objects.all()) == [collection]
    assert not any(map(default_storage.exists, files))


def test_the_worker_schedules_purging_and_comparing():
    load_jobs()
    scheduled = {name for name, _ in app.periodic_registry.periodic_tasks}
    assert {"ingestion.corpus_tasks.purge_trash", "ingestion.corpus_tasks.compare_new_documents"} <= scheduled


@pytest.mark.parametrize("key", ["", "lease"])
def test_uploading_it_again_restores_a_document(collection, key):
    document = queue(collection, "lease.txt", notice(45), key)
    trash_document(document)
    assert (
        queue(collection, "lease.txt", notice(45), key) == Document.objects.get(trashed_at=None) == document
    )


def test_a_document_trashed_while_it_is_read_stays_hidden_and_comes_back_ready(collection, api):
    document = queue(collection, "lease.txt", notice(45))
    trash_document(document)
    run_jobs()
    assert found(api) == set()
    assert call(api, "POST", f"/documents/{document.id}/restore")["status"] == "ready"


def test_a_trashed_collection_frees_its_name(collection, api):
    trash_collection(collection)
    call(api, "POST", "/collections", {"name": "handbook"})
    assert call(api, "POST", f"/collections/{collection.id}/restore")["name"] == "Handbook (2)"


@pytest.mark.parametrize("trashed", [False, True])
def test_only_its_owner_deletes_a_collection_for_good(collection, api, api_as, stranger, trashed):
    queue(collection, "lease.txt", notice(45))
    collection.memberships.create(user=stranger, role="editor")
    if trashed:
        trash_collection(collection)
    call(api_as(stranger), "DELETE", f"/collections/{collection.id}", status=404 if trashed else 403)
    call(api, "DELETE", f"/collections/{collection.id}")
    assert not (Collection.objects.exists() or Document.objects.exists())


def test_only_an_editor_restores_or_deletes_from_the_trash(collection, api, api_as, stranger):
    document = queue(collection, "lease.txt", notice(45))
    collection.memberships.create(user=stranger, role="viewer")
    viewer, own = api_as(stranger), f"/documents/{document.id}"
    call(viewer, "POST", f"{own}/trash", status=403)
    call(api, "POST", f"{own}/trash")
    call(viewer, "POST", f"{own}/restore", status=404)
    call(viewer, "DELETE", own, status=404)
    assert call(viewer, "GET", "/trash/documents")["count"] == 0
    call(api, "DELETE", own)
    assert not Document.objects.exists()
