"""What the bot does with a direct message, a mention and a thumb."""

import datetime
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone
from slack_sdk import WebClient

from answers.asking import Question, ask
from answers.conversations.access import answers_for
from answers.conversations.feedback import give_feedback
from answers.conversations.presenting import present
from foundation.errors import FootnoteError
from ingestion.corpus.access import collections_for
from slack_bot import channels, linking
from slack_bot.formatting import answer_messages, notice, plain_text
from slack_bot.models import Message

REPEATS_END_AFTER = datetime.timedelta(days=2)  # Slack can be told to try an event again for a day.
_WRITTEN_BY_A_PERSON = (None, "file_share", "thread_broadcast")

Event = dict[str, Any]


def reply_in_private(event: Event, client: WebClient) -> None:
    if event.get("channel_type") != "im" or not (message := _claim(event)):
        return
    text, page = plain_text(event.get("text", "")), settings.PUBLIC_URL + reverse("slack_account")
    if code := linking.CODE.search(text):
        if user := linking.link(event["user"], code[0]):
            reply = notice(f"Your Slack account is now linked to {user.username}. Ask me a question.")
        else:
            reply = notice("This code is wrong, used or too old.", page, "Get a new one.")
    elif user := linking.linked_user(event["user"]):
        _answer(user, text, message, client)
        return
    else:
        reply = notice(
            "I do not know yet what you may read.", page, "Sign in to Footnote to link your account."
        )
    _post(client, message.channel, event.get("thread_ts"), reply)


def reply_in_channel(event: Event, client: WebClient) -> None:
    if not (message := _claim(event)):
        return
    # Asked each time, since a channel can be shared after collections were opened to it.
    about = client.conversations_info(channel=message.channel)["channel"]
    if about.get("is_ext_shared") or about.get("is_pending_ext_shared"):
        reply = notice("This channel is shared with another organization, so I quote no documents here.")
    else:
        channel, text = channels.channel_of(message.channel, about["name"]), plain_text(event["text"])
        names = ", ".join(collection.name for collection in collections_for(channel.user)[:50])
        if names and text:
            _answer(channel.user, text, message, client)
            return
        reply = notice(
            f"Here I answer from: {names}." if names else "No collection is open to this channel yet.",
            channels.opening_link(channel),
            "Choose which of your collections this channel may read.",
        )
    client.chat_postEphemeral(
        channel=message.channel, user=event["user"], thread_ts=event.get("thread_ts"), **reply
    )


def take_thumb(action: Event, body: Event, client: WebClient) -> None:
    """Whoever can see an answer may judge it, and the last thumb stands."""
    channel, thread_ts = body["channel"]["id"], body["message"].get("thread_ts")
    message = Message.objects.filter(channel=channel, answer=action["value"]).first()
    if message and message.answer:
        give_feedback(message.answer, action["action_id"] == "helpful")
    reply = notice("Thank you. That is noted." if message else "This answer has been deleted.")
    client.chat_postEphemeral(channel=channel, user=body["user"]["id"], thread_ts=thread_ts, **reply)


def _claim(event: Event) -> Message | None:
    """None for a bot's message, and for one that this or another process has taken already."""
    if "bot_id" in event or event.get("subtype") not in _WRITTEN_BY_A_PERSON:
        return None
    Message.objects.filter(answer=None, received_at__lt=timezone.now() - REPEATS_END_AFTER).delete()
    message, is_new = Message.objects.get_or_create(
        channel=event["channel"],
        ts=event["ts"],
        defaults={"thread_ts": event.get("thread_ts") or event["ts"]},
    )
    return message if is_new else None


def _answer(user: User, question: str, message: Message, client: WebClient) -> None:
    """A thread is a conversation."""
    earlier = Message.objects.filter(channel=message.channel, thread_ts=message.thread_ts)
    conversations = (
        answers_for(user).filter(id__in=earlier.values("answer")).values_list("conversation", flat=True)
    )
    try:
        answer = ask(user, Question(question, conversation=conversations.last()))
        Message.objects.filter(id=message.id).update(answer=answer)
        replies = answer_messages(present(user, answer))
    except FootnoteError as error:
        replies = [notice(error.message)]
    for reply in replies:
        _post(client, message.channel, message.thread_ts, reply)


def _post(client: WebClient, channel: str, thread_ts: str | None, reply: dict[str, Any]) -> None:
    client.chat_postMessage(
        channel=channel, thread_ts=thread_ts, mrkdwn=False, unfurl_links=False, unfurl_media=False, **reply
    )
