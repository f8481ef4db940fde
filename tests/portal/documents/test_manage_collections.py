import pytest
from django.contrib.auth.models import Group

from foundation.jobs import READING, waiting
from ingestion.models import Collection, Document
from tests.library import run_jobs
from tests.portal.pages import texts

PROSE = " ".join(f"Valve {number} is checked on day {number} of each quarter." for number in range(40))


def settings_form(*rules, **fields):
    form = {"name": "Handbook", "allow_llm": "on", "chunking_rules-TOTAL_FORMS": len(rules)}
    form["chunking_rules-INITIAL_FORMS"] = sum("id" in rule for rule in rules)
    for index, rule in enumerate(rules):
        form |= {f"chunking_rules-{index}-{name}": value for name, value in rule.items()}
    return form | fields


@pytest.fixture
def save(portal, collection):
    address = f"/collections/{collection.id}/settings"
    return lambda *rules, **fields: portal.post(address, settings_form(*rules, **fields))


def test_a_new_collection_is_its_creators_and_a_name_is_used_once(portal, owner):
    assert texts(portal.post("/collections", {"name": "Contracts"}, follow=True), "//h1") == ["Contracts"]
    assert "already have a collection" in portal.post("/collections", {"name": "contracts"}).text
    assert "needs a name" in portal.post("/collections", {"name": " \x00"}).text
    assert Collection.objects.get().owner == owner


def test_renaming_and_switches_are_saved_without_reading_again(save, add, collection):
    document = add("valves.txt", "Valves are checked each quarter.")
    save(name="Manuals", allow_llm="", ocr_languages="DE, fr")
    run_jobs()
    collection.refresh_from_db()
    assert (collection.name, collection.allow_llm, collection.ocr_languages) == (
        "Manuals",
        False,
        ["de", "fr"],
    )
    assert Document.objects.get().chunk_set_id == document.chunk_set_id


def test_bad_settings_are_explained_and_nothing_is_saved(save, owner, collection):
    Collection.objects.create(name="Taken", owner=owner)
    rule = {"doc_type": "Lease", "size": 100, "overlap": 10}
    assert "already has a collection" in save(name="TAKEN").text
    assert "two-letter codes" in save(ocr_languages="d3").text
    assert "less than or equal to 512" in save(rule | {"size": 9000}, name="New").text
    assert "only one rule" in save(rule, rule | {"doc_type": "lease"}, name="New").text
    collection.refresh_from_db()
    assert collection.name == "Handbook" and not collection.chunking_rules.exists()


def test_a_chunking_rule_applies_to_the_documents_that_are_there(save, add, collection):
    before = add("valves.txt", PROSE, doc_type="manual").chunk_set.chunk_count
    save({"doc_type": "Manual", "size": 64, "overlap": 0})
    run_jobs()
    assert Document.objects.get().chunk_set.chunk_count > before
    save({"id": collection.chunking_rules.get().id, "size": 64, "overlap": 0, "DELETE": "on"})
    run_jobs()
    assert Document.objects.get().chunk_set.chunk_count == before


@pytest.mark.parametrize("switch", ["redact", "write_context"])
def test_a_switch_that_changes_the_index_has_the_documents_read_again(save, add, switch):
    add("contacts.txt", "Write to post@example.org for a permit.")
    save(**{switch: "on"})
    assert getattr(Collection.objects.get(), switch)
    assert waiting(READING).count() == 1


def test_sharing_gives_changes_and_takes_away_a_role(portal, portal_as, collection, stranger):
    group = Group.objects.create(name="Finance")
    stranger.groups.add(group)
    address, guest = f"/collections/{collection.id}", portal_as(stranger)
    portal.post(f"{address}/sharing", {"member": f"group:{group.id}", "role": "viewer"})
    assert "No documents yet" in guest.get(address).text and "Drop files" not in guest.get(address).text
    portal.post(f"{address}/sharing", {"member": f"group:{group.id}", "role": "editor"})
    assert "Drop files" in guest.get(address).text
    portal.post(f"{address}/sharing/{collection.memberships.get().id}")
    assert guest.get(address).status_code == 404
    portal.post(f"{address}/sharing", {"member": f"user:{stranger.id}", "role": "viewer"})
    assert guest.get(address).status_code == 200


def test_an_owner_cannot_remove_a_member_of_another_collection(member, collection, portal_as, stranger):
    member("viewer")
    own = Collection.objects.create(name="Own", owner=stranger)
    portal_as(stranger).post(f"/collections/{own.id}/sharing/{collection.memberships.get().id}")
    assert collection.memberships.exists()


def test_deleting_asks_first(portal, collection):
    address = f"/collections/{collection.id}/delete"
    assert "you can restore it" in portal.get(address).text and not Collection.objects.get().trashed_at
    portal.post(address)
    assert portal.get(f"/collections/{collection.id}").status_code == 404
    for_good = f"/trash/collections/{collection.id}/delete"
    assert "cannot be undone" in portal.get(for_good).text and Collection.objects.exists()
    portal.post(for_good)
    assert not Collection.objects.exists()
