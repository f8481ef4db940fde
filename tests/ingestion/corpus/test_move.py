import pytest

from ingestion.corpus.deleting import trash_document
from ingestion.models import Collection, Document, Embedding
from tests.ingestion.corpus.calls import call, found, link, notice
from tests.library import queue, run_jobs


@pytest.fixture
def archive(owner):
    return Collection.objects.create(name="Archive", owner=owner)


def move(api, documents, target, status=204):
    body = {"documents": [str(document.id) for document in documents], "collection": str(target.id)}
    return call(api, "POST", "/documents/move", body, status)


def test_a_moved_document_is_found_at_once_in_its_new_collection_alone(
    add, api, api_as, collection, archive, stranger
):
    document = add("lease.txt", notice(45))
    collection.memberships.create(user=stranger, role="viewer")
    move(api, [document], archive)
    assert found(api, collections=[str(archive.id)]) == {"lease.txt"}
    assert found(api_as(stranger)) == set()
    run_jobs()
    assert call(api, "GET", f"/documents/{document.id}")["status"] == "ready"
    assert [row.collection_id for row in Embedding.objects.all()] == [archive.id]
    call(api, "PUT", f"/documents/{document.id}/metadata", {"tags": ["rent"]})
    assert found(api, "quitting time", filters={"tags": ["rent"]}) == {"lease.txt"}


def test_moved_into_a_redacted_collection_it_waits_until_it_is_redacted(add, api, archive):
    document = add("contacts.txt", "Write to post@example.org for a permit.")
    Collection.objects.filter(id=archive.id).update(redact=True)
    move(api, [document], archive)
    assert found(api, "permit") == set()
    run_jobs()
    [passage] = call(api, "POST", "/search", {"query": "permit"})["passages"]
    assert "post@example.org" not in passage["text"]


def test_linked_documents_move_together_or_not_at_all(api, collection, archive):
    first, second, third = (queue(collection, name, name) for name in "abc")
    link(api, second, "supersedes", first)
    link(api, third, "supersedes", second)
    assert "Move both" in move(api, [first, third], archive, 409)["message"]
    trash_document(second)
    move(api, [first, third], archive)
    run_jobs()
    assert [document.name for document in archive.documents.all() if document.in_force] == ["c"]


def test_a_move_needs_a_free_key_and_an_editor_of_both(api, api_as, collection, archive, stranger):
    document = queue(collection, "a.txt", "One.", key="a")
    queue(archive, "a.txt", "Two.", key="a")
    move(api, [document], archive, 409)
    own = Collection.objects.create(name="Own", owner=stranger)
    move(api, [document], own, 404)
    move(api_as(stranger), [document], own, 404)
    collection.memberships.create(user=stranger, role="viewer")
    move(api_as(stranger), [document], own, 403)
    assert Document.objects.get(id=document.id).collection == collection
