"""The overview, the queue and the dead letters, in the admin and the API."""

import json
import re

import pytest
from django.contrib.auth.models import Permission

from benchmarks.stress.faults import OTHER_EMBEDDER
from foundation import jobs
from ingestion.corpus.deleting import trash_document
from operations.api import router
from operations.models import DeadLetter, Rebuild
from sources.models import Source
from tests.files import locked_pdf, typed_pdf
from tests.library import queue

ADMIN = "/admin/operations"


@pytest.fixture(autouse=True)
def corpus(add, collection):
    add("ready.pdf", typed_pdf("One.", "Two."))
    add("locked&.pdf", locked_pdf("Secret."))
    trash_document(add("gone.pdf", locked_pdf("Gone.")))
    queue(collection, "waiting.txt", "Soon.")


def test_the_overview_counts_what_is_outside_the_trash(admin_api, admin, collection):
    Source.objects.create(collection=collection, error_code="unreachable")
    overview = admin_api.get("/api/v1/overview").json()
    assert overview["documents"] == {"queued": 1, "reading": 0, "searchable": 0, "ready": 1, "failed": 1}
    assert overview["queues"]["reading"] == {"running": 0, "waiting": 1}
    assert (overview["last_hour"]["files"], overview["last_hour"]["pages"]) == (1, 2)
    assert (overview["dead_letters"], overview["failure_rate"]) == (1, 0.5)
    assert overview["sources"] == {"failed": 1}
    page = admin.get("/admin/").text
    assert "No worker is running" in page
    assert "locked&amp;.pdf" in page
    assert "gone.pdf" not in page
    assert "locked&amp;.pdf" in admin.get("/admin/ingestion/document/?status=failed").text


def test_the_api_cancels_a_job_and_retries_or_dismisses_a_dead_letter(admin_api):
    [job] = admin_api.get("/api/v1/jobs").json()["items"]
    assert (job["subject"], job["stage"], job["state"]) == ("waiting.txt", "reading", "waiting")
    assert [admin_api.post(f"/api/v1/jobs/{job['id']}/cancel").status_code for _ in range(2)] == [204, 404]
    cancelled, locked = admin_api.get("/api/v1/dead-letters").json()["items"]
    assert (cancelled["code"], locked["document"]) == ("cancelled", "locked&.pdf")
    assert admin_api.post(f"/api/v1/dead-letters/{cancelled['id']}/retry").status_code == 204
    assert admin_api.delete(f"/api/v1/dead-letters/{locked['id']}").status_code == 204
    assert admin_api.get("/api/v1/dead-letters").json()["count"] == 0
    assert admin_api.get("/api/v1/jobs").json()["items"][0]["subject"] == "waiting.txt"


def test_one_button_cancels_and_one_retries(admin):
    cancel = f"{ADMIN}/job/{jobs.waiting(jobs.READING).get().id}/cancel/"
    assert cancel in admin.get(f"{ADMIN}/job/").text
    assert admin.get(cancel).status_code == 405
    admin.post(cancel)
    retry = f"{ADMIN}/deadletter/{DeadLetter.objects.get(code='cancelled').id}/retry/"
    assert retry in admin.get(f"{ADMIN}/deadletter/").text
    assert "in the queue again" in admin.post(retry, follow=True).text
    assert "retried already" in admin.post(retry, follow=True).text
    assert jobs.waiting(jobs.READING).count() == 1


def test_a_rebuild_is_started_and_called_off_in_the_admin(admin, collection):
    form = {"collection": collection.id, "model": "a folder"}
    assert "as Hugging Face does" in admin.post(f"{ADMIN}/rebuild/add/", form).text
    page = admin.post(f"{ADMIN}/rebuild/add/", form | {"model": OTHER_EMBEDDER}, follow=True).text
    roll_back = f"{ADMIN}/rebuild/{Rebuild.objects.get().id}/roll_back/"
    assert roll_back in page
    assert "called off" in admin.post(roll_back, follow=True).text


def test_no_call_is_open_to_a_collections_owner(api, collection):
    bodies = {"embedder": {"model": OTHER_EMBEDDER}, "chunking": {"rules": []}}
    for path, view in router.path_operations.items():
        address = re.sub(r"{int:\w+}", "1", re.sub(r"{\w+:collection_id}", str(collection.id), path))
        body = json.dumps(bodies.get(path.rpartition("/")[2], {}))
        for operation in view.operations:
            reply = api.generic(operation.methods[0], f"/api/v1{address}", body, "application/json")
            assert reply.status_code == 403, address


def test_no_page_is_open_to_staff_with_every_permission(portal_as, stranger):
    stranger.is_staff = True
    stranger.save()
    stranger.user_permissions.set(Permission.objects.all())
    staff, letter = portal_as(stranger), DeadLetter.objects.first()
    assert "locked" not in staff.get("/admin/").text
    for page in ("job/", "deadletter/", "rebuild/", "rebuild/add/", "rebuild/1/change/"):
        assert staff.get(f"{ADMIN}/{page}").status_code == 403
    assert staff.post(f"{ADMIN}/deadletter/{letter.id}/retry/").status_code == 403
