"""Walks every address of the portal as each kind of person. A new route fails until it is listed here."""

from importlib import import_module

import pytest
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import reverse

from answers.asking import Question, ask
from ingestion.blocks import PageRecord, Word
from ingestion.deleting import trash_collection, trash_document
from ingestion.links import link
from ingestion.models import Collection, Document, Duplicate, PageScan
from ingestion.ocr.scan import Scan
from ingestion.ocr.storage import to_json
from tests.files import typed_pdf
from tests.library import queue
from tests.portal.pages import HTMX, body

SECRETS = [b"Zanzibar", b"merger-plan", b"Boardroom", b"Quokka", b"takeover"]
EVERYONE = ["stranger", "viewer", "editor", "owner"]
READERS, EDITORS, OWNER = EVERYONE[1:], EVERYONE[2:], EVERYONE[3:]
PUBLIC = {
    "sign_in",
    "sign_out",
    "set_up",
    "admin_sign_in",
    "accept_invitation",
    "forgot_password",
    "reset_password",
}
PUBLIC |= {"sign_on", "connect_sign_on", "openid_connect_callback"}
ALLOWED = {
    "keys": EVERYONE,
    "revoke_key": OWNER,
    **dict.fromkeys(["people", "reset_link", "withdraw_invitation"], ()),
    **dict.fromkeys(["ask", "ask_question", "collections", "review_queue", "change_password"], EVERYONE),
    **dict.fromkeys(["collection", "document", "document_log", "download_document"], READERS),
    **dict.fromkeys(["source", "page_image", "download_source"], READERS),
    **dict.fromkeys(["upload", "edit_document", "retry_document", "delete_document", "review_page"], EDITORS),
    **dict.fromkeys(["duplicates", "trash"], EVERYONE),
    **dict.fromkeys(["search", "filters", "mentions", "add_sample"], EVERYONE),
    "rename_conversation": OWNER,
    **dict.fromkeys(["versions", "download_version"], READERS),
    **dict.fromkeys(
        ["in_force", "link", "unlink", "duplicate", "restore_document", "purge_document"], EDITORS
    ),
    **dict.fromkeys(["collection_settings", "sharing", "unshare", "delete_collection", "activity"], OWNER),
    **dict.fromkeys(["restore_collection", "purge_collection", "unanswered"], OWNER),
    **dict.fromkeys(["conversation", "follow_up", "delete_conversation", "retry_answer"], OWNER),
    **dict.fromkeys(["answer_events", "answer_feedback", "answer_receipt", "report_answer"], OWNER),
}
ROUTES = [
    route
    for app in ("answers", "retrieval", "ingestion", "operations.insight", "rag_project.foundation.accounts")
    for route in import_module(f"{app}.urls").urlpatterns
    if route.name not in PUBLIC
]


@pytest.fixture
def addresses(add, owner, collection):
    Collection.objects.update(name="Boardroom")
    content = typed_pdf("The new head office will be in Zanzibar.")
    document = add("merger-plan.pdf", content, department="Quokka")
    scan = Scan(PageRecord(1, 1, 1, "tesseract", 1, 30), [[[Word("Zanzibar", 1, (0, 0, 1, 1))]]])
    waiting = PageScan.objects.create(
        version=document.version, number=1, data=to_json(scan), needs_review=True
    )
    answer = ask(owner, Question("Where will the new head office be after the takeover?"))
    earlier, copy, trashed = (queue(collection, f"merger-plan {n}.txt", n) for n in "abc")
    trash_document(trashed)
    archive = Collection.objects.create(name="Boardroom archive", owner=owner)
    trash_collection(archive)
    ids = {
        "key_id": owner.api_keys.create().id,
        "user_id": owner.id,
        "invitation_id": 1,
        "link_id": link(document, "amends", earlier, owner).id,
        "duplicate_id": Duplicate.objects.create(newer=copy, older=document, level="new_edition").id,
        "trashed_document_id": trashed.id,
        "trashed_collection_id": archive.id,
        "collection_id": collection.id,
        "membership_id": collection.memberships.create(group=Group.objects.create(name="Board")).id,
        "document_id": document.id,
        "chunk_set_id": document.chunk_set_id,
        "number": 1,
        "scan_id": waiting.id,
        "conversation_id": answer.conversation_id,
        "answer_id": answer.id,
    }
    return {
        route.name: reverse(route.name, kwargs={name: ids[name] for name in route.pattern.converters})
        for route in ROUTES
    }


def visit(client, address):
    """A GET as a page and as a fragment, and a POST whose effects are undone."""
    responses = [client.get(address), client.get(address, headers=HTMX)]
    seen = b"".join(map(body, responses))
    form = {"question": "Where will the new head office be?", "action": "save", "text": "Zanzibar"}
    form |= {"decision": "keep_both", "title": "Plans"}
    with transaction.atomic():
        posted = client.post(
            address, form | {"file": SimpleUploadedFile("new.txt", b"New text.")}, follow=True
        )
        seen += body(posted)
        transaction.set_rollback(True)
    return {response.status_code for response in [*responses, posted]} - {405}, seen


def test_every_route_is_listed():
    assert {route.name for route in ROUTES} == ALLOWED.keys()


def test_each_person_reaches_only_what_their_role_allows(addresses, portal_as, owner, stranger, member):
    people = {"stranger": stranger, "viewer": member("viewer"), "editor": member("editor"), "owner": owner}
    for role, user in people.items():
        client, everything = portal_as(user), b""
        for name, address in addresses.items():
            statuses, seen = visit(client, address)
            everything += seen
            if (role, name) == ("viewer", "versions"):
                assert statuses == {200, 403}  # The list, but not the form on it.
            elif role in ALLOWED[name]:
                assert statuses <= {200, 202}, (role, name)
            else:
                assert statuses in ([{404}] if role == "stranger" and ALLOWED[name] else [{403}, {404}]), (
                    role,
                    name,
                )
        shown = [secret for secret in SECRETS if secret in everything]
        assert shown == {"stranger": [], "owner": SECRETS}.get(role, SECRETS[:-1]), role


def test_nothing_opens_without_signing_in(addresses):
    for address in addresses.values():
        for response in (Client().get(address), Client().post(address)):
            assert response.status_code == 302 and response.url.startswith("/sign-in?next="), address
    assert (Collection.objects.count(), Document.objects.filter(trashed_at=None).count()) == (2, 3)


@pytest.mark.parametrize("whole_collection", [False, True])
def test_no_route_shows_what_is_in_the_trash(addresses, portal, collection, whole_collection):
    if whole_collection:
        trash_collection(collection)
    else:
        for document in Document.objects.all():
            trash_document(document)
    about_the_trash = {"trash", "activity", "restore_document", "purge_document"}
    for name in addresses.keys() - about_the_trash - {"restore_collection", "purge_collection"}:
        _, seen = visit(portal, addresses[name])
        assert not any(secret in seen for secret in (b"Zanzibar", b"merger-plan", b"Quokka")), name


def test_a_stranger_cannot_reach_a_collection_through_the_ask_controls(add, collection, portal_as, stranger):
    Collection.objects.update(name="Boardroom")
    document = add("merger-plan.txt", "The new head office will be in Zanzibar.")
    client, question = portal_as(stranger), {"question": "Where will the new head office be?"}
    assert client.post("/questions", question | {"collection": collection.id}).status_code == 404
    seen = client.post("/questions", question | {"document": document.id}, follow=True).content
    seen += client.get("/", {"collection": collection.id, "document": document.id}).content
    assert b"NOT FOUND" in seen and not any(secret in seen for secret in SECRETS)


def test_a_viewer_gets_no_original_and_no_earlier_reading_of_a_redacted_collection(
    add, collection, member, portal_as
):
    document = add("contacts.pdf", typed_pdf("Write to the office at post@example.org for a permit."))
    Collection.objects.update(redact=True)
    viewer, source = portal_as(member("viewer")), f"/sources/{document.chunk_set_id}"
    assert viewer.get(f"/documents/{document.id}/file").status_code == 403
    assert {viewer.get(source + tail).status_code for tail in ("", "/pages/1", "/file")} == {404}
    page = viewer.get(f"/documents/{document.id}").text
    assert "Personal data is being removed" in page and "post@example.org" not in page
    assert portal_as(member("editor")).get(f"/documents/{document.id}/file").status_code == 200
