"""Slack's exports, as conversations: who said what and when, with each reply under the message that it answers."""

import datetime
import html
import re
from collections import defaultdict
from typing import Any

from ingestion.readers.common.outline import Outline
from ingestion.text.blocks import Kind
from ingestion.text.caveats import STRUCK_OUT, marked

Message = dict[str, Any]

_REFERENCE = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
_STRUCK = re.compile(r"(?<!\S)~(\S(?:[^~\n]*\S)?)~(?!\w)")
_NOT_SAID = (
    "channel_join",
    "channel_leave",
    "group_join",
    "group_leave",
    "message_changed",
    "message_deleted",
)


def are_messages(value: object) -> bool:
    records = value if isinstance(value, list) else []
    return bool(records) and all(
        isinstance(each, dict)
        and each.get("type") == "message"
        and re.fullmatch(r"\d{9,10}\.\d+", str(each.get("ts")))
        for each in records
    )


def name_of(user: dict[str, Any]) -> str:
    return str(user.get("real_name") or user.get("profile", {}).get("real_name") or user.get("name", ""))


def conversation(messages: list[Message], names: dict[str, str]) -> Outline:
    """`names` are those of users and channels, by their ids."""
    names = {
        each.get("user", ""): name_of(each["user_profile"]) for each in messages if "user_profile" in each
    } | names
    threads = defaultdict(list)
    for message in sorted(messages, key=lambda message: float(message["ts"])):
        if message.get("subtype") not in _NOT_SAID:
            threads[message.get("thread_ts") or message["ts"]].append(message)
    outline, day = Outline(), None
    for first, *replies in threads.values():
        if day != (day := _moment(first).date()):
            outline.add(f"{day}", Kind.HEADING, 2)
        answering = f", replying to {_author(first, names)}"
        outline.add("\n".join([_said(first, names), *(_said(each, names, answering) for each in replies)]))
    return outline


def _said(message: Message, names: dict[str, str], remark: str = "") -> str:
    def named(reference: re.Match[str]) -> str:
        sign, target, label = reference.groups("")
        return ("#" if sign == "#" else "") + (names.get(target) or label or target)

    pieces = [message.get("text"), *(each.get("text") for each in message.get("attachments", ()))]
    pieces += (f"File: {each['name']}" for each in message.get("files", ()) if each.get("name"))
    text = html.unescape(_REFERENCE.sub(named, "\n".join(filter(None, pieces))))
    text = _STRUCK.sub(lambda struck: marked(struck[1], STRUCK_OUT), text)
    return text and f"{_author(message, names)} ({_moment(message):%Y-%m-%d %H:%M} UTC{remark}): {text}"


def _author(message: Message, names: dict[str, str]) -> str:
    return str(names.get(message.get("user", "")) or message.get("username") or message.get("user", "An app"))


def _moment(message: Message) -> datetime.datetime:
    return datetime.datetime.fromtimestamp(float(message["ts"]), datetime.UTC)
