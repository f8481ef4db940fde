from django.core.files.uploadedfile import SimpleUploadedFile

from ingestion.models import Document, Duplicate
from tests.library import run_jobs
from tests.portal.pages import HTMX, body, find, texts

QUESTION = {"question": "How long is the notice period?"}


def file(name, text):
    return {"file": SimpleUploadedFile(name, text.encode())}


def test_an_upload_that_looks_like_a_new_edition_is_offered_and_compared(add, portal, collection):
    old, listing = (
        add("Lease 2023.txt", "Rent is due monthly. Pets are allowed."),
        f"/collections/{collection.id}",
    )
    portal.post(f"{listing}/upload", file("lease_2024.txt", "Rent is due monthly. Pets are not allowed."))
    portal.post(f"{listing}/upload", file("lease_2025.txt", "One of many.") | {"batch": "large"})
    portal.post(f"{listing}/upload", file("menu.txt", "Soup."))
    run_jobs()
    [offer] = texts(portal.get(listing), ".offer")
    assert "new edition of Lease 2023.txt" in offer
    address = f"/duplicates/{Duplicate.objects.get().id}"
    assert texts(portal.get(address), "//section//li") == ["Pets are allowed.", "Pets are not allowed."]
    assert portal.post(address, {"decision": "replace"}, headers=HTMX)["HX-Redirect"] == listing
    run_jobs()
    old.refresh_from_db()
    assert (old.name, old.version.number, Document.objects.count()) == ("lease_2024.txt", 2, 3)


def test_replacing_keeps_the_version_that_an_answer_quoted(add, portal):
    versions = f"/documents/{add('lease.txt', 'The notice period is 30 days.').id}/versions"
    conversation = portal.post("/questions", QUESTION).url
    assert "This file is empty" in portal.post(versions, file("lease.txt", "")).text
    portal.post(versions, file("lease.txt", "The notice period is 60 days."))
    run_jobs()
    page = portal.get(conversation)
    source = portal.get(find(page, ".citation")[0].get("href")).text
    assert "A newer version exists" in page.text and "as it was quoted" in source and "60 days" not in source
    assert body(portal.get(f"{versions}/1/file")) == b"The notice period is 30 days."


def test_the_portal_links_documents_and_asks_about_another_day(add, portal):
    old, new = (
        add("old.txt", "The notice period is 30 days."),
        add("new.txt", "The notice period is 60 days."),
    )
    own = f"/documents/{new.id}"
    swapped = {"effective_from": "2024-01-01", "effective_until": "2023-01-01"}
    assert "Swap the two dates" in portal.post(f"{own}/in-force", swapped).text
    portal.post(f"{own}/in-force", {"effective_from": "2024-01-01"})
    portal.post(f"{own}/links", {"older": old.id, "kind": "supersedes"})
    assert "31 Dec 2023" in portal.get(f"/documents/{old.id}").text
    assert "30 days" not in portal.post("/questions", QUESTION, follow=True).text
    page = portal.post("/questions", QUESTION | {"as_of": "2023-05-01"}, follow=True)
    assert "30 days" in page.text and texts(page, ".limits") == ["As of 2023-05-01"]
    assert find(page, "//input[@name='as_of']")[0].value == "2023-05-01"


def test_a_deleted_document_waits_in_the_trash(add, portal):
    document = add("lease.txt", "The notice period is 30 days.")
    own, trashed = f"/documents/{document.id}", f"/trash/documents/{document.id}"
    assert portal.post(f"{trashed}/delete").status_code == 404
    portal.post(f"{own}/delete")
    assert texts(portal.get("/trash"), "//td[@class='main']") == ["lease.txt"]
    portal.post(f"{trashed}/restore")
    assert portal.get(own).status_code == 200
    portal.post(f"{own}/delete")
    portal.post(f"{trashed}/delete")
    assert not Document.objects.exists()
