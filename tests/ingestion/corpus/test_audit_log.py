from django.contrib.auth.models import Group, User

from ingestion.models import AuditEntry, Collection
from tests.ingestion.corpus.calls import call, found, notice
from tests.library import queue


def test_the_log_says_who_did_what_and_outlives_both(api, api_as, collection, stranger):
    members = f"/collections/{collection.id}/members"
    member = call(api, "POST", members, {"user": "stranger", "role": "editor"})
    document, editor = queue(collection, "lease.txt", notice(45)), api_as(stranger)
    own = f"/documents/{document.id}"
    call(editor, "PUT", f"{own}/metadata", {"department": "Legal"})
    editor.get(f"/api/v1{own}/file")
    call(editor, "PATCH", own, {"excluded": True})
    call(editor, "POST", f"{own}/trash")
    call(editor, "DELETE", own)
    assert call(editor, "GET", "/audit")["count"] == 0
    call(api, "DELETE", f"{members}/{member['id']}")
    stranger.delete()
    entries = reversed(call(api, "GET", "/audit")["items"])
    assert [f"{e['username']} {e['action']} {e['target_name']}" for e in entries] == [
        "owner shared Handbook",
        "owner added lease.txt",
        *(f"stranger {did} lease.txt" for did in ("changed", "downloaded", "excluded", "trashed", "deleted")),
        "owner unshared Handbook",
    ]
    assert call(api, "GET", f"/audit?target_id={document.id}&username=owner")["count"] == 1


def test_a_superusers_look_into_an_unshared_collection_is_logged_once_a_visit(add, api_as, collection, owner):
    document, root = add("lease.txt", notice(45)), User.objects.create_superuser("root")
    Collection.objects.create(name="Own", owner=root)
    Collection.objects.create(name="Shared", owner=owner).memberships.create(user=root)
    readings, api = AuditEntry.objects.filter(action="read"), api_as(root)
    for look in (lambda: found(api), lambda: api.get(f"/api/v1/documents/{document.id}/text")):
        readings.delete()
        look()
        look()
        assert list(readings.values_list("username", "collection_id")) == [("root", collection.id)]


def test_only_the_owner_shares_and_only_with_someone_who_exists(api, api_as, collection, stranger):
    members = f"/collections/{collection.id}/members"
    stranger.groups.add(Group.objects.create(name="Legal"))
    for body in ({"user": "nobody"}, {"role": "editor"}, {"user": "stranger", "group": "Legal"}):
        call(api, "POST", members, body, 422)
    call(api, "POST", members, {"group": "Legal"})
    call(api, "POST", members, {"group": "Legal", "role": "editor"})
    assert [(m["group"], m["role"]) for m in call(api, "GET", members)["items"]] == [("Legal", "editor")]
    call(api_as(stranger), "POST", members, {"user": "stranger"}, 403)
