"""Slack's markup, in and out. Footnote writes rich text, whose words Slack never reads as mentions or links."""

import html
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.utils.text import Truncator

from answers.conversations.shown import ShownAnswer, ShownCitation

# A message's blocks may have 12,000 characters or so, and Slack advises 4,000.
MESSAGE_CHARACTERS = 3500
QUOTE_CHARACTERS = 500  # Its link opens the whole of it.
THUMBS = {"helpful": "👍 Helpful", "not_helpful": "👎 Not helpful"}
_MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")

Element = dict[str, Any]


def plain_text(message: str) -> str:
    """A link gives its words, and a mention nothing."""
    words = _MARKUP.sub(
        lambda found: found[2] or ("" if found[1].startswith(("@", "!", "#")) else found[1]), message
    )
    return words.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def notice(text: str, link: str = "", label: str = "") -> dict[str, Any]:
    """The arguments for a message of Footnote's own."""
    return _message([_part(_text(f"{text} "), *[{"type": "link", "url": link, "text": label}] * bool(link))])


def answer_messages(answer: ShownAnswer) -> list[dict[str, Any]]:
    """The arguments for each message. A long answer takes several, and the last has the thumbs."""
    batches: list[list[Element]] = [[]]
    for part in _parts(answer):
        if batches[-1] and sum(map(_length, [*batches[-1], part])) > MESSAGE_CHARACTERS:
            batches.append([])
        batches[-1].append(part)
    messages = [_message(batch) for batch in batches]
    buttons = [
        {
            "type": "button",
            "action_id": action,
            "value": str(answer.id),
            "text": {"type": "plain_text", "text": label},
        }
        for action, label in THUMBS.items()
    ]
    messages[-1]["blocks"].append({"type": "actions", "elements": buttons})
    return messages


def _parts(answer: ShownAnswer) -> Iterator[Element]:
    for piece in textwrap.wrap(answer.text, MESSAGE_CHARACTERS, replace_whitespace=False):
        yield _part(_text(piece))
    for remark in answer.notices:
        yield _part(_text(remark) | {"style": {"italic": True}})
    yield from map(_citation, answer.citations)


def _citation(citation: ShownCitation) -> Element:
    asides = "".join(f" ({aside})" for aside in (citation.cell, *citation.remarks) if aside)
    quote = Truncator(" ".join(citation.quote.split())).chars(QUOTE_CHARACTERS)
    link = {"type": "link", "url": settings.PUBLIC_URL + citation.url, "text": citation.source}
    words = _text(f": “{quote}”{asides[:QUOTE_CHARACTERS]}")
    return _part(_text(f"[{citation.number}] "), link, words) | {"type": "rich_text_quote"}


def _text(text: str) -> Element:
    return {"type": "text", "text": text}


def _part(*elements: Element) -> Element:
    return {"type": "rich_text_section", "elements": list(elements)}


def _length(part: Element) -> int:
    return sum(len(element["text"]) + len(element.get("url", "")) for element in part["elements"])


def _message(parts: list[Element]) -> dict[str, Any]:
    """`text` is what notifications and screen readers give, and Slack would parse it."""
    words = "".join(element["text"] for element in parts[0]["elements"])
    return {
        "blocks": [{"type": "rich_text", "elements": parts}],
        "text": html.escape(words, quote=False),
        "parse": "none",
    }
