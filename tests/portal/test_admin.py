import pytest
from django.contrib import admin as django_admin
from django.contrib.auth.models import Group, Permission, User
from django.core.files.storage import default_storage
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from accounts.keys import issue_key, user_with_key
from accounts.models import ApiKey
from answers.models import Answer, Conversation, Feedback
from ingestion.corpus.deleting import trash_document
from ingestion.models import AuditEntry, Collection, Document
from tests.library import queue, run_jobs
from tests.portal.pages import find, texts

KEYS, DOCUMENTS, COLLECTIONS = (
    "/admin/accounts/apikey/",
    "/admin/ingestion/document/",
    "/admin/ingestion/collection/",
)
NO_INLINES = {
    f"{name}-{count}_FORMS": 0 for name in ("memberships", "chunking_rules") for count in ("TOTAL", "INITIAL")
}


@pytest.fixture
def clerk(db):
    """Staff with every permission there is, but no superuser."""
    user = User.objects.create_user("clerk", is_staff=True)
    user.user_permissions.set(Permission.objects.all())
    return user


@pytest.fixture
def document(add):
    return add("merger-plan.txt", "The office moves to Zanzibar.")


def test_every_list_opens(admin, document):
    django_admin.autodiscover()
    for model in django_admin.site._registry:
        address = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        assert admin.get(address).status_code == 200, address


def test_a_key_is_shown_once(admin, owner):
    [key] = texts(admin.post(f"{KEYS}add/", {"user": owner.id, "name": "Bot"}), ".new-key")
    assert user_with_key(key) == owner
    assert key not in admin.get(KEYS).text + admin.get(f"{KEYS}{ApiKey.objects.get().id}/change/").text


def test_metadata_is_checked_and_reaches_the_filters(admin, document):
    address = f"{DOCUMENTS}{document.id}/change/"
    assert "metadata is not valid" in admin.post(address, {"given_metadata": '{"colour": 1}'}).text
    admin.post(address, {"given_metadata": '{"department": "Legal"}'})
    assert "department\tlegal" in Document.objects.get().facets


def test_a_new_chunking_rule_has_the_collection_read_again(admin, document, collection, stranger):
    form = NO_INLINES | {"name": "Handbook", "owner": collection.owner_id, "allow_llm": "on"}
    form |= {"chunking_rules-TOTAL_FORMS": 1, "chunking_rules-0-size": 64, "chunking_rules-0-overlap": 0}
    form |= {"memberships-TOTAL_FORMS": 1, "memberships-0-user": stranger.id, "memberships-0-role": "viewer"}
    assert admin.post(f"{COLLECTIONS}{collection.id}/change/", form).status_code == 302
    run_jobs()
    assert Document.objects.get().chunk_set_id != document.chunk_set_id
    assert collection.memberships.get().user == stranger
    by_admin = AuditEntry.objects.filter(username="admin").values_list("action", "detail")
    assert set(by_admin) > {("shared", "With stranger (viewer)"), ("changed", "chunking rules")}


@pytest.mark.parametrize("in_bulk", [False, True])
@pytest.mark.parametrize("listing", [DOCUMENTS, COLLECTIONS])
def test_deleting_goes_through_the_trash(
    admin, document, listing, in_bulk, django_capture_on_commit_callbacks
):
    original = document.version.file.name
    doomed = document.id if listing == DOCUMENTS else document.collection_id
    trash, chosen = f"{listing}?trash=yes", {"_selected_action": doomed}

    def put_in_the_trash():
        if in_bulk:
            admin.post(listing, chosen | {"action": "move_to_trash"})
        else:
            admin.post(f"{listing}{doomed}/delete/", {"post": "yes"})

    with CaptureQueriesContext(connection) as queries:
        assert "you can restore it" in admin.get(f"{listing}{doomed}/delete/").text
    assert not any('"ingestion_chunk"' in query["sql"] for query in queries)
    put_in_the_trash()
    assert str(doomed) not in admin.get(listing).text and str(doomed) in admin.get(trash).text
    admin.post(trash, chosen | {"action": "restore"})
    assert str(doomed) in admin.get(listing).text
    put_in_the_trash()
    assert "cannot be undone" in admin.post(trash, chosen | {"action": "delete_for_good"}).text
    with django_capture_on_commit_callbacks(execute=True):
        admin.post(trash, chosen | {"action": "delete_for_good", "post": "yes"})
    assert not Document.objects.exists() and not default_storage.exists(original)


def test_not_even_a_superuser_sees_anothers_questions(admin, stranger):
    conversation = Conversation.objects.create(author=stranger, title="Private matter")
    answer = Answer.objects.create(conversation=conversation, question="Private matter")
    Feedback.objects.create(answer=answer, helpful=False, comment="Too slow")
    feedback = admin.get(f"/admin/answers/feedback/{answer.id}/change/").text
    assert "Too slow" in feedback and "stranger" not in feedback
    assert "Private matter" not in feedback + admin.get(f"/admin/auth/user/{stranger.id}/delete/").text
    assert admin.get(f"/conversations/{conversation.id}").status_code == 404
    admin.post(f"/admin/auth/user/{stranger.id}/delete/", {"post": "yes"})
    assert not Answer.objects.exists()


def test_staff_see_nothing_that_is_not_shared_with_them(portal_as, clerk, document, owner):
    issue_key(ApiKey(user=owner, name="Owner's bot"))
    for name in ("One", "Two"):
        Collection.objects.create(name=name, owner=clerk)
    addresses = ["/admin/ingestion/auditentry/", f"{DOCUMENTS}?trash=yes", f"{COLLECTIONS}?trash=yes"]
    trash_document(queue(document.collection, "merger-plan, draft.txt", "Draft."))
    addresses += [KEYS, DOCUMENTS, COLLECTIONS, f"{KEYS}{ApiKey.objects.get().id}/change/"]
    for address in (f"{DOCUMENTS}{document.id}", f"{COLLECTIONS}{document.collection_id}"):
        addresses += [f"{address}/{view}/" for view in ("change", "history", "delete")]
    addresses.append("/admin/autocomplete/?app_label=ingestion&model_name=document&field_name=collection")
    client = portal_as(clerk)
    seen = "".join(client.get(address, follow=True).text for address in addresses)
    assert "Two" in seen and not any(secret in seen for secret in ("merger-plan", "Handbook", "s bot"))


def test_staff_who_may_only_read_change_nothing(portal_as, clerk, document, collection):
    collection.memberships.create(user=clerk, role="viewer")
    client = portal_as(clerk)
    for listing, item in ((DOCUMENTS, document), (COLLECTIONS, collection)):
        page = client.get(f"{listing}{item.id}/change/")
        assert item.name in page.text and not find(page, "//*[@name='_save']")
        assert client.post(f"{listing}{item.id}/change/", {"given_metadata": "{}"}).status_code == 403
        assert client.post(f"{listing}{item.id}/delete/", {"post": "yes"}).status_code == 403
        bulk = {"action": "move_to_trash", "_selected_action": item.id}
        assert "Nothing was changed" in client.post(listing, bulk, follow=True).text
    assert Document.objects.filter(trashed_at=None, collection__trashed_at=None).exists()


def test_staff_cannot_make_themselves_more_powerful(portal_as, clerk, owner):
    client, group = portal_as(clerk), Group.objects.create(name="Board")
    users = "/admin/auth/user/"
    for address in (
        f"{users}{clerk.id}/change/",
        f"{users}{owner.id}/password/",
        f"{users}add/",
        f"/admin/auth/group/{group.id}/change/",
    ):
        assert client.post(address, {"is_superuser": "on"}).status_code == 403, address
    [key] = texts(client.post(f"{KEYS}add/", {"user": owner.id}), ".new-key")
    client.post(f"{KEYS}{ApiKey.objects.get().id}/change/", {"user": owner.id})
    assert user_with_key(key) == clerk
