from pathlib import Path

from foundation import jobs
from ingestion.corpus.deleting import delete_document
from ingestion.models import Chunk, ChunkSet, Embedding, Posting, StoredBlock
from ingestion.pipeline import ingesting
from operations.models import DeadLetter
from tests.files import typed_pdf
from tests.library import queue, run_job, run_jobs, take


def test_text_vectors_and_the_original_all_go(add, api, django_capture_on_commit_callbacks):
    add("terms.txt", "Notice is 30 days.", key="terms")
    document = add("terms.txt", "Notice is 45 days.", key="terms")
    originals = [Path(version.file.path) for version in document.versions.all()]
    with django_capture_on_commit_callbacks(execute=True):
        assert api.delete(f"/api/v1/documents/{document.id}").status_code == 204
    assert [path.exists() for path in originals] == [False, False]
    assert not any(model.objects.exists() for model in (Chunk, ChunkSet, Embedding, Posting, StoredBlock))


def test_a_document_deleted_while_it_is_read_leaves_nothing_and_holds_up_nothing(collection, monkeypatch):
    slow, small = queue(collection, "slow.pdf", typed_pdf("One.")), queue(collection, "small.txt", "Small.")
    read = ingesting.read

    def read_then_delete(request, children):
        reading = read(request, children)
        delete_document(slow)
        return reading

    monkeypatch.setattr(ingesting, "read", read_then_delete)
    run_jobs()
    small.refresh_from_db()
    assert small.current.status == "ready"
    assert list(Chunk.objects.values_list("text", flat=True)) == ["Small."]


def test_a_document_deleted_before_a_reader_opens_it_is_no_error(
    collection, monkeypatch, caplog, django_capture_on_commit_callbacks
):
    document, read = queue(collection, "late.txt", "Late."), ingesting.read

    def delete_then_read(request, children):
        with django_capture_on_commit_callbacks(execute=True):
            delete_document(document)
        return read(request, children)

    monkeypatch.setattr(ingesting, "read", delete_then_read)
    run_job(take(jobs.waiting(jobs.READING).get()))
    assert not [record for record in caplog.records if record.levelname == "ERROR"]
    assert not (jobs.waiting(jobs.READING).exists() or DeadLetter.objects.exists())
