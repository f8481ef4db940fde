"""What an editor does in a collection's list, without the admin."""

import pytest

from ingestion.corpus.links import link
from ingestion.models import Collection, Document
from tests import library
from tests.files import locked_pdf
from tests.portal.pages import find, texts


@pytest.fixture
def editor(portal_as, member):
    return portal_as(member("editor"))


@pytest.fixture
def address(collection):
    return f"/collections/{collection.id}"


def names(page):
    return texts(page, "//td[@class='main']/a")


def test_any_value_of_a_detail_finds_a_document_but_no_details_name(editor, admin, address, collection):
    details = {"author": 'Ö "Bo" Ek', "doc_type": "Memo", "tags": ["urgent"], "fields": {"site": ["Leeds"]}}
    library.queue(collection, "a.txt", "A.", **details)
    library.queue(collection, "B.txt", "B.", key="crm/77", department="Legal")
    Document.objects.filter(name="B.txt").update(guessed={"author": "Quill"})
    found = {'ö "bo"': ["a.txt"], "memo URGENT leeds": ["a.txt"], "quill legal crm/77": ["B.txt"]}
    for search, expected in (found | {"author": [], "site": [], "%": []}).items():
        assert names(editor.get(address, {"q": search})) == expected, search
    assert texts(admin.get("/admin/ingestion/document/?q=quill"), ".field-name") == ["B.txt"]
    assert [names(editor.get(address, {"order": order}))[0] for order in ("name", "-name", "added", "?")] == [
        "a.txt",
        "B.txt",
        "a.txt",
        "B.txt",
    ]


def test_a_renamed_document_keeps_its_extension_and_its_name_when_read_again(editor, add):
    document = add("export-17.csv", "Room,Seats\nAttic,4\n")
    page = f"/documents/{document.id}"
    assert "Use a dash" in editor.post(f"{page}/metadata", {"name": "Rooms 1/2"}).text
    editor.post(f"{page}/metadata", {"name": "Rooms v1.2"})
    editor.post(f"{page}/retry")
    library.run_jobs()
    assert texts(editor.get(page), "//h1") == ["Rooms v1.2.csv"]
    assert "Rooms v1.2.csv" in editor.get(f"{page}/file")["Content-Disposition"]


def test_a_selection_reaches_only_this_list_and_moves_whole_or_not_at_all(
    portal, address, collection, owner, stranger
):
    new, old, other = (library.queue(collection, f"{name}.txt", name) for name in ("new", "old", "other"))
    private = library.queue(Collection.objects.create(name="Private", owner=stranger), "secret.txt", "x")
    target = Collection.objects.create(name="Archive", owner=owner)
    link(new, "supersedes", old, owner)

    def act(action, *documents, **form):
        form |= {"action": action, "document": [one.id for one in documents], "confirmed": ""}
        return portal.post(f"{address}/selection", form, follow=True).text

    assert "Nothing was changed" in act("trash", private)
    assert "errorlist" in act("move", other, collection=private.collection_id)
    assert "Move both" in act("move", new, other, collection=target.id) and not target.documents.exists()
    assert "Moved 2 documents" in act("move", new, old, collection=target.id)
    assert "Nothing was changed" in act("move", new, old, collection=target.id)
    assert not Document.objects.exclude(trashed_at=None).exists()


def test_all_of_a_narrowed_list_is_what_it_was_when_the_editor_was_asked(editor, address, collection):
    for name in ("draft-1", "draft-2", "final"):
        library.queue(collection, f"{name}.txt", name)
    asked = editor.post(f"{address}/selection?q=draft", {"action": "trash", "all": "on"})
    library.queue(collection, "draft-3.txt", "late")
    form = {"action": "trash", "document": find(asked, "//input[@name='document']/@value"), "confirmed": ""}
    assert names(editor.post(f"{address}/selection?q=draft", form, follow=True)) == ["draft-3.txt"]


def test_a_failed_replacement_shows_alike_everywhere_until_it_is_discarded(editor, admin, address, add):
    add("lease.txt", "The rent is 900.", key="lease")
    document = add("lease.pdf", locked_pdf("Secret"), key="lease")
    assert texts(editor.get(address), ".status") == ["Failed"]
    listing = "/admin/ingestion/document/"
    assert texts(admin.get(f"{listing}?status=failed"), ".field-status") == ["Version 2: Failed"]
    assert "1 failed" in texts(admin.get("/admin/"), "//a")
    assert texts(admin.get("/admin/operations/deadletter/"), ".field-collection") == ["Handbook (owner)"]
    warning = editor.post(f"{address}/selection", {"action": "trash", "document": document.id})
    assert "answers today goes too" in warning.text

    for _ in range(2):
        assert editor.post(f"/documents/{document.id}/discard").status_code == 302
    assert texts(editor.get(address), ".status") == texts(admin.get(listing), ".field-status") == ["Ready"]
    assert not find(admin.get("/admin/operations/deadletter/"), ".field-collection")


def test_trashing_warns_only_of_an_edition_that_would_return(editor, address, add, owner):
    first, second, third = (add(f"{name}.txt", f"The {name} rules.") for name in ("first", "second", "third"))
    link(second, "supersedes", first, owner)
    link(third, "supersedes", second, owner)

    def returning(page):
        return texts(page, "//p[contains(., 'comes back into force')]/bdi")

    assert returning(editor.get(f"/documents/{third.id}/delete")) == ["second.txt"]
    assert returning(editor.get(f"/documents/{second.id}/delete")) == []
    both = {"action": "trash", "document": [second.id, third.id]}
    assert returning(editor.post(f"{address}/selection", both)) == ["first.txt"]


@pytest.mark.parametrize("typed", ["de, fr,", "DE fr", "german, french"])
def test_languages_are_taken_as_typed_or_refused_in_plain_words(portal, address, typed):
    form = {"name": "Handbook", "ocr_languages": typed}
    form |= {"chunking_rules-TOTAL_FORMS": 0, "chunking_rules-INITIAL_FORMS": 0}
    errors = texts(portal.post(f"{address}/settings", form, follow=True), ".errorlist")
    assert (errors, Collection.objects.get().ocr_languages) == (
        (["Give two-letter codes with commas between them, such as de,fr."], [])
        if "german" in typed
        else ([], ["de", "fr"])
    )
