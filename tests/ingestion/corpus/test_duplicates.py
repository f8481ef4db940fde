import random

import pytest

from evaluation.models import GoldenQuestion
from ingestion.corpus.deleting import restore_document, trash_document
from ingestion.duplicates import comparing, near_copies
from ingestion.duplicates.comparing import compare_new_documents
from ingestion.duplicates.editions import name_without_edition
from ingestion.models import Collection, Document, Fingerprint
from tests.ingestion.corpus.calls import ask, call, found
from tests.library import queue, run_jobs

RULES = [
    "Staff may work from home on Fridays.",
    "A laptop is lent to everyone who asks the help desk for one.",
    "Meetings with customers take place in the office, unless the customer prefers a call.",
    "The team lead keeps a calendar that shows who is where on each day of the week.",
    "Costs for heating, furniture and the internet are not paid back by the company.",
    "Papers with personal data stay locked in the cabinets on the second floor.",
    "Whoever falls ill at home reports it before nine in the morning, as on any other day.",
]
MAY = " ".join(RULES)
MAY_NOT = MAY.replace("may work", "may not work")
REWORDED = (
    MAY.replace("everyone", "anyone")
    .replace("take place", "are held")
    .replace("that shows", "which shows")
    .replace("each day", "every day")
    .replace("stay locked", "remain locked")
    .replace("falls ill", "falls sick")
)


def pairs(api):
    compare_new_documents()
    items = call(api, "GET", "/duplicates")["items"]
    return {(pair["older"]["name"], pair["newer"]["name"]): pair for pair in items}


def levels(api):
    return {names: pair["level"] for names, pair in pairs(api).items()}


@pytest.mark.parametrize("one_at_a_time", [False, True])
@pytest.mark.parametrize(
    ("text", "level"), [(MAY, "same_bytes"), (MAY_NOT, "near_copy"), (REWORDED, "same_meaning")], ids=range(3)
)
def test_each_level_is_listed_and_both_documents_stay(add, api, text, level, one_at_a_time, monkeypatch):
    monkeypatch.setattr(comparing, "DOCUMENTS_AT_ONCE", 1 if one_at_a_time else 10)
    add("a.txt", MAY, key="a")
    add("other.txt", "The canteen serves soup on Mondays and fish on Fridays.")
    add("b.txt", text, key="b")
    assert levels(api) == {("a.txt", "b.txt"): level}
    assert Document.objects.count() == Fingerprint.objects.count() == 3


def test_collections_are_not_compared_with_each_other(add, api, owner):
    add("a.txt", MAY)
    add("b.txt", MAY, into=Collection.objects.create(name="Other", owner=owner))
    assert levels(api) == {}


def test_comparing_waits_for_ingestion_and_is_done_once(add, collection, django_assert_max_num_queries):
    add("a.txt", MAY)
    queue(collection, "b.txt", MAY_NOT)
    compare_new_documents()
    assert not Fingerprint.objects.exists()
    run_jobs()
    compare_new_documents()
    assert Fingerprint.objects.count() == 2
    with django_assert_max_num_queries(2):
        compare_new_documents()


@pytest.mark.parametrize(
    ("decision", "searched"),
    [
        ("keep_both", {"a.txt", "b.txt"}),
        ("newer_supersedes", {"b.txt"}),
        ("older_supersedes", {"a.txt"}),
    ],
)
def test_a_decision_settles_the_pair_for_good(add, api, decision, searched):
    older, _ = add("a.txt", MAY), add("b.txt", MAY_NOT)
    [pair] = pairs(api).values()
    call(api, "POST", f"/duplicates/{pair['id']}/decision", {"decision": decision})
    call(api, "POST", f"/documents/{older.id}/reread")
    run_jobs()
    assert found(api, "work from home") == searched and levels(api) == {}


def test_replacing_makes_one_document_whose_old_answers_all_open(add, api):
    older, newer = add("a.txt", MAY, tags=["home"]), add("b.txt", MAY_NOT)
    question = "Who keeps the calendar?"
    answers = [ask(api, question, filters={"documents": [str(one.id)]}) for one in (older, newer)]
    GoldenQuestion.objects.create(collection=newer.collection, text=question).evidence.create(document=newer)
    [pair] = pairs(api).values()
    call(api, "POST", f"/duplicates/{pair['id']}/decision", {"decision": "replace"})
    assert GoldenQuestion.objects.get().evidence.get().document == older
    assert found(api, question) == {"a.txt"}
    run_jobs()
    assert Document.objects.get() == older and found(api, question, filters={"tags": ["home"]}) == {"b.txt"}
    citations = [call(api, "GET", f"/answers/{answer['id']}")["citations"][0] for answer in answers]
    assert [(citation["version"], citation["outdated"]) for citation in citations] == [(1, True), (2, False)]


def test_a_pair_follows_the_trash_and_new_versions(add, api, api_as, collection, stranger):
    older, _ = add("a.txt", MAY), add("b.txt", MAY_NOT, key="b")
    collection.memberships.create(user=stranger, role="viewer")
    assert levels(api) and not levels(api_as(stranger))
    trash_document(older)
    assert not levels(api)
    restore_document(older)
    assert levels(api)
    add("b.txt", "The canteen serves soup on Mondays.", key="b")
    assert not levels(api)


@pytest.mark.parametrize(
    "alphabet", ["abcdefgh ", "製品の保証期間は二年です会社規則休暇申請書類提出部長承認"]
)
def test_bands_meet_for_a_light_edit_and_not_for_another_text(alphabet, collection):
    dice = random.Random(1)
    text, other = ("".join(dice.choices(alphabet, k=4000)) for _ in range(2))
    own, edited, unrelated = (near_copies.signature([t]) for t in (text, text[:3900] + other[:100], other))
    bands = [set(near_copies.band_keys(collection.id, one)) for one in (own, edited, unrelated)]
    assert near_copies.similarity(own, edited) > 0.85 > near_copies.similarity(own, unrelated)
    assert bands[0] & bands[1] and not bands[0] & bands[2]


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("Travel_Policy 2023.pdf", "travel-policy-v2.1 (1).docx", True),
        ("handbook2024.pdf", "Handbook FINAL.pdf", True),
        ("Preise 01.02.2024.xlsx", "preise_2025-03-01.xlsx", True),
        ("invoice 16.pdf", "invoice 17.pdf", False),
        ("X200 manual.pdf", "X300 manual.pdf", False),
    ],
)
def test_names_of_editions_differ_only_by_dates_and_version_marks(one, other, alike):
    assert (name_without_edition(one) == name_without_edition(other)) == alike
