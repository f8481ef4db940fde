"""Walks every address of the portal as each kind of person. A new route fails until it is listed here."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from ingestion.corpus.deleting import trash_collection, trash_document
from ingestion.models import ChunkSet, Collection, Document
from ingestion.pipeline.moving import move_documents
from tests.files import typed_pdf
from tests.permissions.routes import (
    EDITORS,
    EVERYONE,
    OWNER,
    READERS,
    SECRETS,
    SHOWN_TO,
    SUPERUSERS,
    address_of,
    routes_of,
    secrets_in,
    undone,
)
from tests.portal.pages import HTMX, body

PUBLIC = {"sign_in", "admin_sign_in", "sign_out", "set_up", "accept_invitation", "healthz"}
PUBLIC |= {"forgot_password", "reset_password", "sign_on", "openid_connect_callback"}
ALLOWED = {
    **dict.fromkeys(["ask", "ask_question", "search", "filters", "mentions", "add_sample"], EVERYONE),
    **dict.fromkeys(["collections", "review_queue", "duplicates", "trash", "keys"], EVERYONE),
    **dict.fromkeys(
        ["change_password", "admin_change_password", "connect_sign_on", "wait_for_documents"], EVERYONE
    ),
    **dict.fromkeys(["collection", "document", "document_log", "download_document", "suggestions"], READERS),
    **dict.fromkeys(["viewer", "page_image", "download_viewed", "versions", "download_version"], READERS),
    **dict.fromkeys(["upload", "edit_document", "retry_document", "delete_document", "review_page"], EDITORS),
    **dict.fromkeys(["in_force", "link", "unlink", "duplicate", "question_from_selection"], EDITORS),
    **dict.fromkeys(["restore_document", "purge_document", "selection", "discard_failure"], EDITORS),
    **dict.fromkeys(
        ["golden_questions", "add_golden_question", "import_questions", "download_questions"], EDITORS
    ),
    **dict.fromkeys(["golden_question", "approve_question", "delete_question", "inspector"], EDITORS),
    **dict.fromkeys(["runs", "run", "delete_run", "compare_runs"], EDITORS),
    **dict.fromkeys(["collection_settings", "sharing", "unshare", "delete_collection", "activity"], OWNER),
    **dict.fromkeys(["restore_collection", "purge_collection", "unanswered", "revoke_key"], OWNER),
    **dict.fromkeys(["conversation", "follow_up", "rename_conversation", "delete_conversation"], OWNER),
    **dict.fromkeys(["answer_events", "answer_feedback", "answer_receipt", "report_answer"], OWNER),
    **dict.fromkeys(["retry_answer", "question_from_answer", "answer_csv"], OWNER),
    **dict.fromkeys(["check", "check_sentence"], EVERYONE),
    **dict.fromkeys(["slack_account", "slack_channel"], EVERYONE),
    **dict.fromkeys(["people", "reset_link", "withdraw_invitation"], SUPERUSERS),
}
QUERY = {"q": "head office"}


@pytest.fixture
def addresses(ids):
    return {name: address_of(pattern, ids) for pattern, name in routes_of("portal") if name not in PUBLIC}


def visit(client, address):
    """A GET as a page and as a fragment, and a POST whose effects are undone."""
    responses = [client.get(address, follow=True), client.get(address, QUERY, headers=HTMX, follow=True)]
    seen = b"".join(map(body, responses))
    form = {"question": "Where will the new head office be?", "action": "save", "text": "Zanzibar"}
    form |= {"decision": "keep_both", "title": "Plans", "file": SimpleUploadedFile("new.txt", b"New text.")}
    form["sentence"] = "The new head office will be far away."
    with undone():
        responses.append(client.post(address, form, follow=True))
        seen += body(responses[-1])
    return {response.status_code for response in responses} - {405}, seen


def test_every_route_is_listed():
    assert sorted(name for _, name in routes_of("portal")) == sorted([*ALLOWED, *PUBLIC])


def test_each_person_reaches_only_what_their_role_allows(addresses, portal_as, people):
    for role, user in people.items():
        client, everything = portal_as(user), b""
        for name, address in addresses.items():
            statuses, seen = visit(client, address)
            everything += seen
            if (role, name) == ("viewer", "versions"):
                assert statuses == {200, 403}  # The list, but not the form on it.
            elif name in ("connect_sign_on", "slack_account", "slack_channel"):
                assert statuses == {404}  # There is no provider here, and no Slack.
            elif role in ALLOWED[name]:
                assert statuses <= {200, 202}, (role, name)
            else:
                must_not_know = role == "stranger" and ALLOWED[name] != SUPERUSERS
                assert statuses in ([{404}] if must_not_know else [{403}, {404}]), (role, name)
        assert secrets_in(everything) == SHOWN_TO[role], role


def test_nothing_opens_without_signing_in(ids):
    client = Client()
    for pattern, name in routes_of("portal"):
        for send in (client.get, client.post):
            response = send(address_of(pattern, ids), follow=True)
            assert response.status_code < 500 and not secrets_in(response.content), name
            assert name in PUBLIC or response.redirect_chain[-1][0].startswith("/sign-in?next="), name
    assert (Collection.objects.count(), Document.objects.filter(trashed_at=None).count()) == (2, 3)


def test_no_route_shows_a_document_that_moved_to_a_private_collection(
    addresses, api_as, collection, ids, owner, people, portal_as
):
    move_documents(
        list(collection.documents.all()), Collection.objects.create(name="Own", owner=owner), owner
    )
    editor, api = portal_as(people["editor"]), api_as(people["editor"])
    seen = b"".join(visit(editor, address)[1] for address in addresses.values())
    seen += b"".join(body(api.get(address_of(pattern, ids))) for pattern, _ in routes_of("api"))
    assert secrets_in(seen) == [b"Boardroom"]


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
    assert viewer.get(f"/documents/{document.id}/file").status_code == 404
    assert {viewer.get(source + tail).status_code for tail in ("", "/pages/1", "/file")} == {404}
    assert viewer.get(f"/documents/{document.id}").status_code == 404
    ChunkSet.objects.update(redacted=True)
    assert viewer.get(f"/documents/{document.id}/file").status_code == 403
    assert portal_as(member("editor")).get(f"/documents/{document.id}/file").status_code == 200
