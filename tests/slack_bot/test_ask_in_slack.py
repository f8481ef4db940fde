"""The real Bolt, connected to a fake Slack. Its threads see only what is committed."""

import datetime
import runpy
import sys
from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.test import Client
from django.utils import timezone
from slack_sdk import WebClient

from accounts.keys import DAYS_WITHOUT_SIGN_ON
from answers.models import Answer, Conversation, Feedback
from foundation.alerts.models import Alert
from foundation.errors import SetupError
from ingestion.models import Collection
from rag_project import environment
from slack_bot import connection, formatting, linking
from slack_bot.models import SlackAccount
from tests.portal.pages import find, texts
from tests.slack_bot.fake_slack import APP_TOKEN, BOT_TOKEN, FakeSlack, Posted

SITE = "https://footnote.example.org"
QUESTION = "How many days of leave do staff get?"


@pytest.fixture
def fake(settings, monkeypatch):
    settings.SLACK_BOT_TOKEN, settings.SLACK_APP_TOKEN, settings.PUBLIC_URL = BOT_TOKEN, APP_TOKEN, SITE
    monkeypatch.setattr(WebClient, "BASE_URL", (fake := FakeSlack()).url)
    for name in ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"):
        monkeypatch.delenv(name, raising=False)
    yield fake
    fake.close()


@pytest.fixture
def slack(fake, transactional_db):
    handler = connection.connect()
    yield fake
    handler.app.listener_runner.listener_executor.shutdown()
    handler.close()
    assert fake.posted.empty() and not Alert.objects.filter(key=connection.ALERT)


def link(slack, slack_id, portal):
    [code] = texts(portal.post("/slack"), "//*[@class='secret']/code")
    slack.write(slack_id, f"`{code}`")
    assert "now linked" in slack.reply().words
    return code


def test_a_direct_message_is_answered_with_the_linked_users_rights(slack, add, owner, stranger, portal_as):
    add("leave.md", "# Leave\n\nStaff get 27 days of leave a year.")
    slack.write("U1", QUESTION)
    assert slack.reply().links == [f"{SITE}/slack"] and not Answer.objects.exists()

    code = link(slack, "U1", portal := portal_as(owner))
    slack.write("U2", code)
    assert "wrong, used or too old" in slack.reply().words
    link(slack, "U2", portal_as(stranger))
    slack.write("U2", QUESTION)
    assert slack.reply().words.startswith("NOT FOUND")
    slack.write("U2", "Hello!")
    assert slack.reply().words.startswith("Ask about your documents")

    slack.throttled = 1
    asked = slack.write("U1", QUESTION)
    slack.deliver(asked)  # As Slack does when it misses the acknowledgement.
    slack.write("U1", "A bot's message", bot_id="B2")
    slack.write("U1", "An edit", subtype="message_changed")
    answer = slack.reply()
    assert (answer["channel"], answer["thread_ts"]) == ("DU1", asked["ts"])
    assert "27 days" in answer.words and answer.links[0].startswith(f"{SITE}/sources/")
    assert (answer["unfurl_links"], answer["unfurl_media"], answer["mrkdwn"]) == (False, False, False)

    slack.write("U1", "And per year?", thread_ts=asked["ts"])
    assert slack.reply()["thread_ts"] == asked["ts"]
    assert Conversation.objects.get(author=owner).answers.count() == 2

    slack.press(answer, 0, channel="DU2")
    assert slack.reply()["method"] == "chat.postEphemeral" and not Feedback.objects.exists()
    slack.press(answer, 1)
    assert "noted" in slack.reply().words
    assert (Feedback.objects.get().helpful, Feedback.objects.get().answer.question) == (False, QUESTION)

    slack.write("U1", "?" * 5000)
    assert "4,000 characters" in slack.reply().words
    portal.post("/slack", {"unlink": "1"})
    slack.write("U1", QUESTION)
    assert slack.reply().links == [f"{SITE}/slack"]


def test_a_channel_reads_only_what_owners_have_opened_to_it(
    slack, add, collection, owner, stranger, portal_as
):
    add("leave.md", "# Leave\n\nStaff get 27 days of leave a year.")
    add(
        "gate.md",
        "The code for the side gate is 4471.",
        into=Collection.objects.create(name="Site", owner=owner),
    )
    collection.memberships.create(user=stranger, role="editor")
    slack.channels = {"C1": {"name": "hr"}, "C2": {"name": "random"}}
    slack.mention("C1", QUESTION)
    notice = slack.reply()
    assert notice["method"] == "chat.postEphemeral" and "No collection" in notice.words

    page, portal = notice.links[0].removeprefix(SITE), portal_as(owner)
    assert portal_as(stranger).post(page, {"collections": collection.id}).status_code == 200
    assert portal.get(f"{page}x").status_code == 404 and Client().get(page).status_code == 302
    assert collection.memberships.count() == 1
    assert portal.post(page, {"collections": collection.id}).status_code == 302
    assert find(portal.get(page), "//input[@checked]/@value") == [str(collection.id)]
    sharing = portal.get(f"/collections/{collection.id}/sharing")
    assert "Slack: #hr (C1)" in texts(sharing, "//td") and "Slack" not in " ".join(texts(sharing, "//option"))

    slack.mention("C1", QUESTION)
    assert "27 days" in slack.reply().words
    slack.mention("C1", "What is the code for the side gate?")
    assert "4471" not in slack.reply().words
    slack.mention("C2", QUESTION)
    assert "No collection" in slack.reply().words
    for sharing in ("is_ext_shared", "is_pending_ext_shared"):
        slack.channels["C1"] = {"name": "hr", sharing: True}
        slack.mention("C1", QUESTION)
        assert "another organization" in slack.reply().words

    slack.channels["C1"] = {"name": "hr"}
    portal.post(page)
    slack.mention("C1", QUESTION)
    assert "No collection" in slack.reply().words and Answer.objects.count() == 2


def test_an_old_code_and_a_deactivated_user_give_no_rights(owner):
    code = linking.new_code(owner)
    SlackAccount.objects.update(code_made_at=timezone.now() - datetime.timedelta(minutes=11))
    assert linking.link("U1", code) is None
    assert linking.link("U1", linking.new_code(owner)) == linking.linked_user("U1") == owner
    owner.is_active = False
    owner.save()
    assert linking.linked_user("U1") is None


def test_a_link_rests_while_its_users_sign_on_has_lapsed(owner, settings):
    settings.OIDC_URL = "https://id.example.org"
    owner.socialaccount_set.create(provider="sso", uid="1001")
    assert linking.link("U1", linking.new_code(owner)) == linking.linked_user("U1") == owner
    owner.socialaccount_set.update(
        last_login=timezone.now() - datetime.timedelta(days=DAYS_WITHOUT_SIGN_ON + 1)
    )
    assert linking.linked_user("U1") is None


def test_a_documents_text_stays_text_and_a_long_answer_comes_whole():
    words = "Tell <!channel> and <@U1>, @here, *now* at <https://example.org|this> & more."
    citation = SimpleNamespace(
        number=1, source="<!here>.md", url="/sources/1", quote=words, cell="", remarks=[]
    )
    answer = SimpleNamespace(id=uuid4(), text="\n".join([words] * 200), notices=[], citations=[citation])
    messages = [Posted(message) for message in formatting.answer_messages(answer)]
    assert {element["type"] for message in messages for element in message.elements} == {"text", "link"}
    assert [link for message in messages for link in message.links] == ["/sources/1"]
    assert all("<" not in message["text"] and len(message.words) <= 4000 for message in messages)
    assert " ".join(message.words for message in messages).count("<!channel>") == 201
    assert [len(message["blocks"]) for message in messages][-2:] == [1, 2]


def test_a_question_is_read_without_slacks_markup():
    message = (
        "<@UBOT> Is R&amp;D &lt;5% at <http://example.org|example.org> or <https://a.example/b> in <#C1|hr>?"
    )
    assert formatting.plain_text(message) == "Is R&D <5% at example.org or https://a.example/b in hr?"


def test_a_wrong_token_raises_an_alert(fake, settings, db):
    settings.SLACK_APP_TOKEN = "xapp-revoked"
    assert connection.connect() is None and "invalid_auth" in Alert.objects.get().message


def test_what_slack_needs_is_named_at_the_start(monkeypatch):
    monkeypatch.setenv("RAG_SLACK_BOT_TOKEN", BOT_TOKEN)
    monkeypatch.setenv("RAG_SLACK_APP_TOKEN", APP_TOKEN)
    with pytest.raises(SetupError, match="RAG_PUBLIC_URL"):
        runpy.run_path(environment.__file__)
    monkeypatch.setenv("RAG_PUBLIC_URL", SITE)
    monkeypatch.setitem(sys.modules, "slack_bolt", None)
    with pytest.raises(SetupError, match=r"\[slack]"):
        runpy.run_path(environment.__file__)
