import pytest

from ingestion.admin import bulk
from ingestion.models import Collection, Document
from tests.library import queue
from tests.portal.pages import find, texts

DOCUMENTS = "/admin/ingestion/document/"


@pytest.fixture
def documents(collection):
    return [
        queue(collection, "lease.txt", "One.", doc_type="Contract", tags=["rent"], fields={"site": "North"}),
        queue(collection, "menu.txt", "Two.", department="Canteen"),
    ]


def act(admin, action, documents, address=DOCUMENTS, across=0, **entered):
    """Chooses the action, and sends the page that asks for more, if one comes."""
    chosen = {
        "action": action,
        "index": 0,
        "select_across": across,
        "_selected_action": [d.id for d in documents],
    }
    response = admin.post(address, chosen, follow=True)
    if hidden := find(response, "//form[@class='bulk']//input[@type='hidden']"):
        again = {field.name: [f.value for f in hidden if f.name == field.name] for field in hidden}
        response = admin.post(address, again | entered | {"post": "yes"}, follow=True)
    return response


def listed(admin, query):
    return texts(admin.get(f"{DOCUMENTS}?{query}"), ".field-name")


def test_metadata_is_added_to_what_each_document_has(admin, documents):
    assert "valid date" in act(admin, "add_metadata", documents, date="soon").text
    act(
        admin, "add_metadata", documents, department="Legal", tags="2024", field_name="floor", field_value="2"
    )
    assert Document.objects.get(name="lease.txt").given == {
        "doc_type": "Contract",
        "department": "Legal",
        "tags": ["rent", "2024"],
        "fields": {"site": "North", "floor": "2"},
    }
    assert listed(admin, "q=legal") == ["menu.txt", "lease.txt"]


def test_select_all_takes_only_what_the_filter_shows(admin, documents, owner):
    archive = Collection.objects.create(name="Archive", owner=owner)
    act(admin, "move", documents[:1], f"{DOCUMENTS}?doc_type=Contract", across=1, collection=archive.id)
    assert [document.name for document in archive.documents.all()] == ["lease.txt"]


def test_excluding_and_dates_reach_the_filters(admin, documents):
    act(admin, "exclude_from_search", documents)
    act(admin, "include_in_search", documents[:1])
    assert listed(admin, "excluded__exact=1") == ["menu.txt"]
    admin.post(
        f"{DOCUMENTS}{documents[0].id}/change/", {"given_metadata": "{}", "effective_until": "2020-01-01"}
    )
    assert (listed(admin, "in_force=no"), listed(admin, "in_force=yes")) == (["lease.txt"], ["menu.txt"])


def test_too_many_at_once_are_refused_whole(admin, documents, monkeypatch):
    monkeypatch.setattr(bulk, "MOST_AT_ONCE", 1)
    assert "Narrow the list" in act(admin, "move_to_trash", documents).text
    assert len(listed(admin, "")) == 2
