import datetime

import pytest
from django.contrib.auth.models import Permission
from django.utils import timezone
from procrastinate.contrib.django import app

from answers.conversations import history
from answers.models import Answer, Conversation
from foundation.jobs.declaring import load_jobs
from tests.portal.pages import HTMX, texts

EXPIRY = "/admin/answers/retention/"


@pytest.fixture
def talk(owner):
    def start(title, question="", days_ago=0, author=owner):
        when = timezone.now() - datetime.timedelta(days_ago)
        conversation = Conversation.objects.create(author=author, title=title, updated_at=when)
        conversation.answers.create(question=question or title, status="not_found")
        return conversation

    return start


def test_a_conversation_is_renamed_but_not_to_nothing(talk, portal):
    address = f"/conversations/{talk('What is the rent?').id}/title"
    assert texts(portal.post(address, {"title": " <i>Flat</i>\x00 "}, follow=True), "//h1") == ["<i>Flat</i>"]
    assert [portal.post(address, {"title": title}).status_code for title in (" ", "x" * 201)] == [422, 422]
    assert Conversation.objects.get().title == "<i>Flat</i>"


def test_search_looks_in_titles_and_questions_of_ones_own(talk, portal, stranger):
    talk("Flat", "What is the deposit?")
    talk("Deposit rules", "And the keys?", days_ago=1)
    talk("Deposit of another", author=stranger)

    def found(words):
        return texts(portal.get("/", {"history": words}, headers=HTMX), "//li/a")

    assert found("DEPOSIT") == ["Flat", "Deposit rules"]
    assert found("flat deposit") == ["Flat"] and found("%") == []


def test_conversations_stay_until_the_administrator_sets_a_period(talk, admin, portal, monkeypatch):
    monkeypatch.setattr(history, "DELETED_AT_ONCE", 1)
    load_jobs()
    expire = app.tasks["answers.tasks.delete_expired_conversations"]
    for title, age in (("Recent", 29), ("Old", 31), ("Older", 400)):
        talk(title, days_ago=age)
    assert "Older already: 2" in admin.post(EXPIRY, {"days": 30}).text
    expire(timestamp=0)
    assert Conversation.objects.count() == 3

    assert admin.post(EXPIRY, {"days": 30, "confirmed": "on"}, follow=True).status_code == 200
    expire(timestamp=0)
    assert [answer.question for answer in Answer.objects.all()] == ["Recent"]
    assert "deleted 30 days after its last question" in portal.get("/").text


def test_only_a_superuser_sets_the_period(owner, portal):
    owner.is_staff = True
    owner.save()
    owner.user_permissions.set(Permission.objects.filter(codename__endswith="_retention"))
    assert portal.post(EXPIRY, {"days": 1, "confirmed": "on"}).status_code == 403
