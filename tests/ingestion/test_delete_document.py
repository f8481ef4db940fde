from pathlib import Path

from ingestion.corpus.deleting import delete_document
from ingestion.models import Chunk, ChunkSet, Embedding, Posting, StoredBlock
from ingestion.pipeline import ingesting
from tests.files import typed_pdf
from tests.library import queue, run_jobs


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
