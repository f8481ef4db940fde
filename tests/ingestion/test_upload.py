import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from foundation.files import disk
from ingestion.models import Chunk, Document
from ingestion.viewer.locations import locate
from tests.files import locked_pdf, scanned_pdf, typed_pdf
from tests.library import run_jobs


@pytest.fixture
def send(api, collection):
    def send(name, content, **fields):
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        return api.post(f"/api/v1/collections/{collection.id}/documents", {"file": file, **fields})

    return send


def state(api, reply):
    return api.get(f"/api/v1/documents/{reply.json()['id']}").json()


def text(api, reply):
    return api.get(f"/api/v1/documents/{reply.json()['id']}/text").text


def test_a_document_is_searchable_before_it_has_vectors_and_ready_after(send, api):
    reply = send("notes.md", "# Gate\n\nThe gate code is 4471.")
    assert (reply.status_code, reply.json()["status"]) == (202, "queued")
    run_jobs("reading")
    assert state(api, reply)["status"] == "searchable"
    found = api.post("/api/v1/search", {"query": "gate code"}, "application/json").json()["passages"]
    assert found[0]["text"] == "Gate\n\nThe gate code is 4471."
    run_jobs()
    assert state(api, reply)["status"] == "ready"
    assert text(api, reply) == "# Gate\n\nThe gate code is 4471."


def test_the_same_bytes_give_the_existing_document_and_a_name_alone_replaces_nothing(send):
    first, again, other = send("a.txt", "One."), send("b.txt", "One."), send("a.txt", "Two.")
    assert (again.status_code, again.json()["id"]) == (200, first.json()["id"])
    assert other.status_code == 202
    assert Document.objects.count() == 2


def test_the_old_version_answers_until_the_new_one_is_published(send, api):
    reply = send("terms.txt", "Notice is 30 days.", key="terms")
    run_jobs()
    assert send("terms.txt", "Notice is 30 days.", key="terms").status_code == 200
    newer = send("terms.txt", "Notice is 45 days.", key="terms").json()
    assert (newer["version"], newer["pending"]["status"]) == (1, "queued")
    assert text(api, reply) == "Notice is 30 days."
    run_jobs()
    assert (state(api, reply)["version"], state(api, reply)["pending"]) == (2, None)
    assert list(Chunk.objects.values_list("text", flat=True)) == ["Notice is 45 days."]


def test_a_new_version_that_fails_leaves_the_old_one_live(send, api):
    reply = send("terms.txt", "Notice is 30 days.", key="terms")
    run_jobs()
    send("terms.pdf", locked_pdf("Secret"), key="terms")
    run_jobs()
    document = state(api, reply)
    assert (document["status"], document["pending"]["error"]["code"]) == ("ready", "password_protected")
    assert text(api, reply) == "Notice is 30 days."


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("locked.pdf", locked_pdf("Secret"), "password_protected"),
        ("broken.pdf", b"%PDF-1.7\n" + bytes(range(256)) * 20, "corrupt_file"),
        ("blank.pdf", typed_pdf(""), "no_text"),
        ("program.exe", b"MZ\x90\x00" + bytes(range(256)) * 20, "unsupported_format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_fails_alone_with_a_code_and_a_remedy(send, api, name, content, code):
    bad, good = send(name, content), send("good.txt", "All is well.")
    run_jobs()
    error = state(api, bad)["error"]
    assert (state(api, bad)["status"], error["code"]) == ("failed", code)
    assert "upload" in error["message"].lower()
    assert state(api, good)["status"] == "ready"
    assert send(name, content).json()["status"] == "queued"


def test_empty_and_oversized_files_are_refused_at_once(send, settings):
    settings.MAX_FILE_BYTES = 100
    replies = send("empty.txt", ""), send("large.txt", "x" * 101)
    assert [(r.status_code, r.json()["code"]) for r in replies] == [
        (422, "empty_file"),
        (413, "file_too_large"),
    ]
    assert not Document.objects.exists()


def test_given_metadata_wins_over_the_files_own(send, api):
    given = {"title": "Given", "date": "2024-05-01", "fields": {"product": "X200"}}
    content = typed_pdf(
        "The pump must be serviced once a year.", title="From the file", author="Service team"
    )
    reply = send("a.pdf", content, metadata=json.dumps(given))
    run_jobs()
    assert state(api, reply)["metadata"] == given | {"author": "Service team", "language": "en"}


@pytest.mark.parametrize("metadata", ['{"colour": "red"}', '{"date": "01/02/2024"}', "[1]", "not json"])
def test_bad_metadata_is_refused_with_its_cause(send, metadata):
    reply = send("a.txt", "Text.", metadata=metadata)
    assert (reply.status_code, reply.json()["code"]) == (422, "invalid_request")


def test_nul_in_a_pdfs_properties_and_text_does_no_harm(add):
    document = add(
        "nul\x00.pdf", typed_pdf("Gate\x00 code 4471", title="A\x00title", producer="Some\x00thing")
    )
    assert document.current.status == "ready"
    assert "4471" in Chunk.objects.get().text


def test_only_the_scanned_page_of_a_mixed_pdf_goes_to_ocr(add):
    document = add("mixed.pdf", scanned_pdf("The depot opens at six.", "The gate code is 4471.", typed=[1]))
    assert [page.route for page in document.chunk_set.pages.all()] == ["native", "tesseract"]
    assert Chunk.objects.get(text__contains="4471").pages == [2]


def test_a_fact_near_the_end_of_a_long_pdf_is_found_on_its_page(send, api):
    pages = [f"Routine entry {n} of the log." for n in range(1, 801)]
    pages[789] = "The spare turbine is stored in hangar nine."
    reply = send("log.pdf", typed_pdf(*pages))
    run_jobs("reading")
    assert state(api, reply)["page_count"] == 800
    found = api.post("/api/v1/search", {"query": "Where is the spare turbine?"}, "application/json").json()
    assert found["passages"][0]["pages"] == [790]


def test_a_full_disk_refuses_an_upload_and_says_so(send, monkeypatch):
    monkeypatch.setattr(disk, "free_bytes", lambda: disk.RESERVE_BYTES)
    reply = send("notes.txt", "The gate code is 4471.")
    assert (reply.status_code, reply.json()["code"]) == (507, "disk_full")
    assert not Document.objects.exists()


def test_a_transcript_is_cited_by_time(add):
    document = add("call.vtt", "WEBVTT\n\n12:04.000 --> 12:06.000\n<v Ana>The van costs 90 euros.")
    assert locate(document.chunk_set_id, 5, 12).label == "at 0:12:04"
