"""With no originals on the disk, everything that needs one must get it from the bucket."""

import base64
import datetime
import hashlib
import socket
import tempfile
import time
import uuid
from zipfile import ZipFile

import pytest
from asgiref.sync import async_to_sync
from botocore.config import Config
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from moto.server import ThreadedMotoServer

from foundation.storage import StorageUnavailable, bucket, store
from ingestion.corpus.deleting import delete_document
from ingestion.models import Document, Version
from ingestion.pipeline import review
from ingestion.viewer.page_images import page_image
from operations import doctor, sweep
from operations.doctor import set_up
from operations.transfer.errors import DamagedExport
from operations.transfer.exporting import export_to
from operations.transfer.importing import import_from
from tests.files import scanned_pdf, typed_pdf
from tests.library import queue

NOTE = "The ferry leaves at noon."


@pytest.fixture(scope="module")
def port():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield server.get_host_and_port()[1]
    server.stop()


@pytest.fixture(autouse=True)
def use_bucket(db, settings, port, tmp_path, monkeypatch):
    def use(name, port=port, **options):
        settings.S3_BUCKET = name
        options |= {"bucket_name": name, "location": "team", "endpoint_url": f"http://127.0.0.1:{port}"}
        options |= {"access_key": "key", "secret_key": "secret", "region_name": "us-east-1"}
        default = {"BACKEND": f"{bucket.__name__}.Bucket", "OPTIONS": options}
        settings.STORAGES = settings.STORAGES | {"default": default}

    settings.MEDIA_ROOT = tmp_path / "originals"
    monkeypatch.setattr(set_up, "_needed_models", list)
    use(uuid.uuid4().hex)
    store.bucket.create()
    yield use
    assert not settings.MEDIA_ROOT.exists()


@pytest.fixture
def copies(tmp_path, monkeypatch):
    (folder := tmp_path / "copies").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return lambda: [path for path in folder.iterdir() if path.is_file()]


def keys():
    return {item.key for item in store.bucket.objects.all()}


def key_of(document):
    return f"team/{document.current.file.name}"


@async_to_sync
async def body_of(response):
    return b"".join([piece async for piece in response.streaming_content])


def test_a_file_is_read_downloaded_and_deleted(add, api, copies, django_capture_on_commit_callbacks):
    document = add("ferry.pdf", content := typed_pdf(NOTE))
    assert keys() == {key_of(document)}
    assert NOTE in api.get(f"/api/v1/documents/{document.id}/text").text
    download = api.get(f"/api/v1/documents/{document.id}/file")
    assert (body_of(download), download["Content-Length"]) == (content, str(len(content)))
    assert copies() == []
    with django_capture_on_commit_callbacks(execute=True):
        delete_document(document)
    assert keys() == set()


def test_a_scan_is_read_again(add):
    page = add("ferry.pdf", scanned_pdf(NOTE)).version.scans.get()
    review.correct(page, "Something else.")
    review.replace_scan(page.version_id, 1, by_model=False)
    page.refresh_from_db()
    assert review.scan_text(page) == NOTE


def test_the_pages_of_a_document_share_one_copy_which_then_goes(add, copies):
    document = add("ferry.pdf", typed_pdf(NOTE, "The last one leaves at nine."))
    first = page_image(document.chunk_set, 1, True)
    [copy] = copies()
    assert first != page_image(document.chunk_set, 2, True)
    assert copies() == [copy]
    bucket._kept.expire(time.monotonic() + bucket.KEPT_SECONDS)
    assert copies() == []


def test_doctor_finds_a_missing_and_an_altered_original(api, collection):
    lost = queue(collection, "lost.txt", "The only copy.")
    altered, _ = (queue(collection, "a.txt", NOTE, key=key) for key in "ab")
    assert doctor.faults() == []
    store.bucket.Object(key_of(lost)).delete()
    store.bucket.put_object(Key=key_of(altered), Body=b"Other bytes")
    assert len(doctor.faults()) == 2
    [fault] = [finding for finding in doctor.examine(repair=True) if finding.is_fault]
    assert f"s3://{store.bucket_name}/{key_of(lost)}" in fault.remedy
    assert store.open(altered.current.file.name).read() == NOTE.encode()
    assert api.get(f"/api/v1/documents/{lost.id}/file").json()["code"] == "original_missing"


def test_the_sweep_removes_only_old_orphans_under_its_prefix(collection, monkeypatch):
    MigrationRecorder.Migration.objects.update(applied=timezone.now() - datetime.timedelta(30))
    orphan = f"ab/{uuid.uuid4().hex}"
    others = {orphan, f"team-b/{orphan}", "team/ab/notes.txt"}
    for key in (f"team/{orphan}", *others):
        store.bucket.put_object(Key=key, Body=b"Left behind")
    kept = {key_of(queue(collection, "a.txt", NOTE)), *others}
    sweep.sweep()
    assert keys() == {f"team/{orphan}", *kept}
    monkeypatch.setattr(sweep, "ORPHAN_SECONDS", -60)
    sweep.sweep()
    assert keys() == {f"team/set-aside/{orphan[3:]}", *kept}


def test_an_export_moves_to_another_bucket_whole_or_not_at_all(collection, use_bucket, tmp_path):
    stored = {key_of(queue(collection, f"{n}.txt", f"{NOTE} {n}")) for n in range(2)}
    export_to(sound := tmp_path / "sound.zip")
    with ZipFile(sound) as source, ZipFile(damaged := tmp_path / "damaged.zip", "w") as target:
        last = [name for name in source.namelist() if name.startswith("originals/")][-1]
        for name in source.namelist():
            target.writestr(name, b"Other bytes" if name == last else source.read(name))
    connection.check_constraints()
    with connection.cursor() as cursor:
        cursor.execute("TRUNCATE auth_user, auth_group, procrastinate_jobs CASCADE")
    use_bucket(uuid.uuid4().hex)
    store.bucket.create()
    with pytest.raises(DamagedExport):
        import_from(damaged)
    assert keys() == set()
    import_from(sound)
    assert keys() == stored
    assert Version.objects.get(name="1.txt").file.read() == f"{NOTE} 1".encode()


def test_a_wrong_bucket_is_not_taken_for_lost_files(collection, use_bucket, tmp_path):
    queue(collection, "a.txt", NOTE)
    use_bucket("misspelled")
    [fault] = doctor.faults()
    assert "NoSuchBucket" in fault.remedy and "RAG_S3" in fault.remedy
    with pytest.raises(StorageUnavailable):
        export_to(tmp_path / "export.zip")


def test_while_the_server_is_down_an_upload_is_refused_and_a_deletion_holds(
    api, collection, use_bucket, django_capture_on_commit_callbacks
):
    document = queue(collection, "a.txt", NOTE)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        use_bucket("down", deaf.getsockname()[1], client_config=Config(retries={"total_max_attempts": 1}))
        file = SimpleUploadedFile("b.txt", b"Another note.")
        refusal = api.post(f"/api/v1/collections/{collection.id}/documents", {"file": file})
        assert (refusal.status_code, refusal.json()["code"]) == (503, "storage_unavailable")
        with django_capture_on_commit_callbacks(execute=True):
            delete_document(document)
    assert not Document.objects.exists()


@pytest.mark.parametrize("size", [10, 9 * 2**20])
def test_each_upload_carries_the_checksum_that_object_lock_needs(size):
    sent, data = [], b"x" * size

    def note(request, **_):
        if request.method == "PUT":
            sent.append(request.headers.get("Content-MD5"))

    store.connection.meta.client.meta.events.register("before-send.s3", note)
    with store.writing("aa/file") as file:
        file.write(data)
    parts = (data[start : start + 2**23] for start in range(0, size, 2**23))
    assert sorted(sent) == sorted(base64.b64encode(hashlib.md5(part).digest()) for part in parts)
    assert store.open("aa/file").read() == data
