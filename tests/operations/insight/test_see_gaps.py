import pytest
from django.contrib.auth.models import User

from answers.models import Answer
from ingestion.corpus.deleting import trash_collection
from ingestion.models import Collection
from operations.insight.gaps import gaps
from operations.insight.models import Unanswered
from operations.insight.wording import shared_wording
from tests.portal.pages import find, texts

DASHBOARD = "/admin/insight/dashboard/"
PARKING = {
    "annika": "How do I get a parking permit?",
    "bertil": "Where can I apply for a parking permit?",
    "cecily": "Who issues permits for parking?",
}


@pytest.fixture
def tab(collection):
    return f"/collections/{collection.id}/unanswered"


def test_questions_are_grouped_by_meaning_and_shown_from_the_third_person(asks, portal, admin, tab):
    asks("annika", "When does the ferry leave?")
    asks("annika", "Is chemotherapy covered by our insurance?")
    for name in ("annika", "annika", "annika", "bertil"):
        asks(name, PARKING[name])
    for page in (portal.get(tab), admin.get(DASHBOARD)):
        assert "5 questions stay private" in page.text and "parking" not in page.text

    asks("cecily", PARKING["cecily"])
    [gap] = gaps(30).items
    assert (gap.people, gap.questions, gap.collection) == (3, 5, "Handbook")
    for page in (portal.get(tab), admin.get(DASHBOARD)):
        assert "parking" in page.text and "1 question stays private" in page.text
        assert not any(secret in page.text for secret in ["chemotherapy", *PARKING])


def test_deleting_a_conversation_deletes_its_wording_and_its_voice(asks, portal, portal_as, tab):
    answers = [asks(name, question) for name, question in PARKING.items()]
    assert "parking" in portal.get(tab).text
    portal_as(User.objects.get(username="cecily")).post(f"/conversations/{answers[2].conversation_id}/delete")
    assert "parking" not in portal.get(tab).text
    assert Unanswered.objects.count() == 2


def test_an_asker_can_report_a_question_and_take_that_back(asks, portal, portal_as, api, tab):
    answer = asks("annika", "Are <b>llamas</b> allowed in the canteen?")
    asker, address = portal_as(answer.conversation.author), f"/answers/{answer.id}/report"
    assert address in asker.get(f"/conversations/{answer.conversation_id}").text
    assert portal.post(address, {"reported": "yes"}).status_code == 404

    assert "Take back" in asker.post(address, {"reported": "yes"}).text
    assert texts(portal.get(tab), "//td[@class='main']") == [f"{answer.question} Reported Ask again"]
    assert api.get(f"/api/v1{tab}").json()["items"][0]["reported"] == [answer.question]
    asker.post(address, {"reported": "no"})
    assert "llamas" not in portal.get(tab).text + api.get(f"/api/v1{tab}").text


def test_a_report_does_not_show_the_like_question_of_someone_else(asks, api_as):
    asks("annika", PARKING["annika"])
    answered, missed = (asks("bertil", text) for text in ("When does the ferry leave?", PARKING["bertil"]))
    bot = api_as(missed.conversation.author)
    statuses = [
        bot.post(f"/api/v1/answers/{answer.id}/report", {"reported": True}, "application/json").status_code
        for answer in (answered, missed)
    ]
    [gap] = gaps(30).items
    assert (statuses, gap.wording, gap.reported, gap.people) == ([409, 200], "", [PARKING["bertil"]], 2)


def test_a_report_goes_where_the_asker_says_and_not_to_their_own_notes(
    asks, add, handbook, stranger, portal_as
):
    notes = Collection.objects.create(name="Notes", owner=stranger)
    add("todo.txt", "Ask somebody about the parking permit.", into=notes)
    answer = asks("stranger", "What does a parking permit cost?")
    handbook.memberships.create(user=stranger)
    asker, address = portal_as(stranger), f"/answers/{answer.id}/report"
    assert gaps(30, notes).private_questions == 1
    assert texts(asker.get(address), "//option") == ["Handbook (owned by owner)", "Notes (your own)"]
    for chosen, other, form in ((handbook, notes, {}), (notes, handbook, {"collection": notes.id})):
        assert f"who owns {chosen}" in texts(asker.post(address, form | {"reported": "yes"}), ".hint")[0]
        assert ([gap.reported for gap in gaps(30, chosen).items], gaps(30, other).items) == (
            [[answer.question]],
            [],
        )
    hidden = Collection.objects.create(name="Hidden", owner=handbook.owner)
    assert asker.post(address, {"reported": "yes", "collection": hidden.id}).status_code == 422


def test_a_question_leaves_once_it_is_answered_or_dismissed(asks, add, handbook, portal, tab):
    sauna, parking = asks("annika", "When does the sauna open?"), asks("annika", PARKING["annika"])
    private = asks("bertil", PARKING["bertil"])
    Answer.objects.filter(id__in=[sauna.id, parking.id]).update(reported=True)
    add("sauna.txt", "The sauna opens at six in the evening.")
    assert asks("cecily", sauna.question).status == "answered"
    [key] = find(portal.get(tab), "//button[@name='gap']/@value")
    assert "No gaps to show" in portal.post(tab, {"gap": key}, follow=True).text
    assert "nothing was dismissed" in portal.post(tab, {"gap": key}, follow=True).text
    Answer.objects.filter(id=private.id).update(reported=True)
    assert [gap.reported for gap in gaps(30, handbook).items] == [[private.question]]


def test_an_owner_sees_only_what_was_asked_of_their_collection(asks, handbook, stranger, admin):
    other = Collection.objects.create(name="Empty", owner=stranger)
    asks("annika", PARKING["annika"])
    asks("stranger", "Where is the sauna?", [other.id])
    Answer.objects.update(reported=True)
    assert [gap.reported for gap in gaps(30, handbook).items] == [[PARKING["annika"]]]
    assert [gap.reported for gap in gaps(30, other).items] == [["Where is the sauna?"]]
    trash_collection(other)
    assert "sauna" not in admin.get(DASHBOARD).text


def test_only_the_owner_sees_the_gaps(tab, member, stranger, portal_as, api_as):
    for user, status in ((member("editor"), 403), (stranger, 404)):
        assert portal_as(user).get(tab).status_code == api_as(user).get(f"/api/v1{tab}").status_code == status


@pytest.mark.parametrize(
    ("questions", "shown"),
    [
        (
            [f"What is the salary of {name}?" for name in ("Ann Lee", "Bo Wu", "Will Ng")],
            "What is the salary of …?",
        ),
        ([f"Is case {number} closed?" for number in ("7-1", "7-2", "1-7")], "Is case … closed?"),
        ([f"Who is {name}@example.org" for name in "abc"], "Who is …"),
        (
            ["Can I expense taxis?", "can i expense a taxi after my biopsy", "Expense taxi?"],
            "Can I expense taxis?",
        ),
        (["张的工资是多少", "李的工资是多少", "王的工资是多少"], "…的工资是多少"),
    ],
)
def test_words_that_only_one_person_used_are_left_out(questions, shown):
    assert shared_wording(enumerate(questions)) == shown
    assert shared_wording(zip([1, 2, 2], questions, strict=True)) == ""
