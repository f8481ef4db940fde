import datetime
import random
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models.deletion import Collector

from answers.asking import Question, ask
from answers.errors import SourceDeleted
from ingestion.corpus.editing import add_metadata
from ingestion.corpus.metadata import Metadata
from ingestion.models import Collection, Document
from tests.ingestion.corpus.calls import call, found
from tests.library import queue, run_jobs
from tests.portal.conftest import portal, portal_as  # noqa: F401
from tests.portal.pages import find, texts

BROKEN = b"%PDF-1.7 broken"
NOTICE = "The notice period is {} days. Notice is given in writing to the office."


@pytest.mark.parametrize("has_earlier", [False, True])
def test_a_good_upload_is_read_though_a_broken_one_follows_at_once(add, api, collection, has_earlier):
    if has_earlier:
        add("first.txt", NOTICE.format(10), key="lease")
    for name, content in (("good.txt", NOTICE.format(30)), ("bad.pdf", BROKEN), ("worse.pdf", BROKEN * 2)):
        document = queue(collection, name, content, key="lease")
    run_jobs()
    shown = call(api, "GET", f"/documents/{document.id}")
    assert (shown["name"], shown["status"], shown["pending"]["status"]) == ("good.txt", "ready", "failed")
    assert found(api) == {"good.txt"}


def test_a_version_that_was_taken_back_does_not_stand_in(add, api, collection):
    add("first.txt", NOTICE.format(10), key="lease")
    for name, content in (("oops.txt", "Oops."), ("first.txt", NOTICE.format(10)), ("bad.pdf", BROKEN)):
        queue(collection, name, content, key="lease")
    run_jobs()
    assert found(api) == {"first.txt"}


def test_details_sent_with_a_known_file_or_to_many_erase_nothing(collection, owner):
    queue(collection, "a.txt", "a", doc_type="Policy", tags=["hr"], fields={"Site": "North"})
    document = queue(collection, "b.txt", "a", doc_type="Memo", tags=["new"], department="Legal")
    add_metadata([document], Metadata(fields={"Site": "South"}), owner)
    kept = {"doc_type": "Policy", "tags": ["hr", "new"], "fields": {"Site": ["North", "South"]}}
    assert Document.objects.get().given == kept | {"department": "Legal"}


def test_the_longest_field_is_stored_and_filtered_by(add, api):
    key, value = ("".join(map(chr, random.Random(n).sample(range(0x4E00, 0x9FA0), 500))) for n in (1, 2))
    add("lease.txt", NOTICE.format(30), fields={key: value})
    assert found(api, filters={"fields": {key: value}}) == {"lease.txt"}
    assert found(api, filters={"fields": {key: value[:-1]}}) == set()


def test_superseding_takes_the_date_that_was_typed_above(add, api, portal):  # noqa: F811
    _, new = add("old.txt", NOTICE.format(30)), add("new.txt", NOTICE.format(60))
    page = portal.get(f"/documents/{new.id}/in-force")
    [address] = find(
        page, "//button[@value='supersedes'][@form=//form[.//*[@name='effective_from']]/@id]/@formaction"
    )
    portal.post(address, {"kind": "supersedes", "effective_from": "2024-03-01"})
    assert (found(api, as_of="2024-02-29"), found(api, as_of="2024-03-01")) == ({"old.txt"}, {"new.txt"})


def offers(portal, collection, name, text, **details):  # noqa: F811
    portal.post(
        f"/collections/{collection.id}/upload", {"file": SimpleUploadedFile(name, text.encode())} | details
    )
    run_jobs()
    return find(portal.get(f"/collections/{collection.id}"), "//button[@value='replace']/@hx-post")


def test_the_next_of_a_series_is_not_offered_as_a_replacement(add, collection, portal):  # noqa: F811
    add("Minutes 2026-03-02.txt", "Minutes of the board. The roof will be mended in spring, for 9,000 euros.")
    later = "Minutes of the board. Two apprentices start in the autumn, and the canteen gets a new cook."
    assert offers(portal, collection, "Minutes 2026-04-06.txt", later) == []


@pytest.mark.parametrize("is_read", [False, True])
def test_a_replacement_can_be_undone(add, api, collection, portal, is_read):  # noqa: F811
    old = add("Lease 2023.txt", NOTICE.format(30), doc_type="Lease")
    call(api, "PATCH", f"/documents/{old.id}", {"effective_from": "2023-01-01"})
    [address] = offers(portal, collection, "Lease 2024.txt", NOTICE.format(60), doc_type="Draft")
    portal.post(address, {"decision": "replace"})
    if is_read:
        run_jobs()
    assert "Undo that" in portal.get(f"/documents/{old.id}/versions").text
    portal.post(f"/documents/{old.id}/versions", {"separate": ""})
    run_jobs()
    assert [
        (d.name, d.given, d.effective_from, d.current.number) for d in Document.objects.order_by("name")
    ] == [
        ("Lease 2023.txt", {"doc_type": "Lease"}, datetime.date(2023, 1, 1), 1),
        ("Lease 2024.txt", {"doc_type": "Draft"}, None, 1),
    ]
    assert found(api) == {"Lease 2023.txt", "Lease 2024.txt"}


@pytest.mark.parametrize("what", ["collections", "documents", "conversations"])
def test_deleting_succeeds_while_a_question_is_answered(transactional_db, add, api, monkeypatch, owner, what):
    document = add("lease.txt", NOTICE.format(30))
    conversation = ask(owner, Question("How long is the notice period?")).conversation_id
    target = {"collections": document.collection_id, "documents": document.id, "conversations": conversation}[
        what
    ]

    def ask_again():
        try:
            return ask(owner, Question("How long is the notice period?", conversation=conversation))
        except SourceDeleted:
            return None
        finally:
            connection.close()

    def delete_after_a_question(collector, delete=Collector.delete):
        """Between Django's look at what refers to the rows, and their deletion."""
        if not racing and any(model.__name__ == "Citation" for model in involved(collector)):
            racing.append(thread.submit(ask_again))
            wait(racing, timeout=1)
        return delete(collector)

    def involved(collector):
        return [*collector.data, *(rows.model for rows in collector.fast_deletes)]

    racing = []
    monkeypatch.setattr(Collector, "delete", delete_after_a_question)
    with ThreadPoolExecutor(1) as thread:
        call(api, "DELETE", f"/{what}/{target}", status=204)
        assert racing[0].result() is None
    call(api, "DELETE", f"/{what}/{target}", status=404)


def test_pickers_tell_two_collections_of_one_name_apart(add, owner, portal, stranger):  # noqa: F811
    Collection.objects.create(name="Handbook", owner=stranger).memberships.create(user=owner)
    add("lease.txt", NOTICE.format(30))
    owner.is_superuser = True
    owner.save()
    for address in ("/", "/keys", "/admin/sources/source/add/"):
        labels = " ".join(texts(portal.get(address), "//label | //option"))
        assert "Handbook (of owner)" in labels and "Handbook (of stranger)" in labels, address
