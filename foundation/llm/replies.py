"""Finds the answer in a model's text: past its reasoning, preamble and code fences."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

_TAGS = "think|thinking|thought|reasoning"
_OPEN = rf"<(?:{_TAGS})>|\[THINK\]"
_CLOSE = rf"</(?:{_TAGS})>|\[/THINK\]"
_CLOSING = re.compile(_CLOSE, re.I)
_REASONING = re.compile(rf"(?:{_OPEN}).*?(?:{_CLOSE}|\Z)", re.I | re.S)
_TAG = re.compile(rf"(?P<open>{_OPEN})|{_CLOSE}", re.I)
# The start of a tag or of a placeholder, or spaces, which are dropped if nothing follows.
_UNFINISHED = re.compile(r"\s{0,40}(?:[\[<]/?\w{0,40}|\b[A-Z]\w{0,40})?\Z", re.A)
_NO_PREAMBLE = re.compile(r"\s*(?:```\w*\s*)?(?:\{\s*)?")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder(strict=False)  # Models put real line breaks inside strings.


def without_reasoning(reply: str) -> str:
    """Drops what stands between paired tags, after an unclosed one, and before a lone closing one."""
    return _CLOSING.split(_REASONING.sub("", reply))[-1].strip()


class Prose:
    """Separates a reply from its reasoning while it arrives."""

    def __init__(self, may_start_in_reasoning: bool) -> None:
        self.saw_lone_tag = False
        self._started = False
        self._in_doubt = may_start_in_reasoning
        self._in_reasoning = False
        self._held = ""

    def add(self, piece: str) -> str:
        """The prose that this piece completes. It ends inside no tag and no placeholder."""
        unread = max(len(self._held) - 20, 0)  # A tag may have begun in the last piece.
        self._held += piece
        prose = ""
        while tag := _TAG.search(self._held, unread):
            if tag["open"] and not self._in_reasoning:
                prose += self._held[: tag.start()]
            elif not self._in_reasoning:
                self.saw_lone_tag = True
                prose = "\n\n"  # Sets the answer apart from whatever has been given out.
            self._in_reasoning, self._in_doubt = bool(tag["open"]), False
            self._held, unread = self._held[tag.end() :], 0
        if not (self._in_reasoning or self._in_doubt):
            end = _UNFINISHED.search(self._held).start()  # type: ignore[union-attr]
            prose, self._held = prose + self._held[:end], self._held[end:]
        return self._given(prose)

    def finish(self, cut_off: bool) -> str:
        """What was held back, unless it is reasoning or may be half a placeholder."""
        return "" if self._in_reasoning or cut_off else self._given(self._held.rstrip())

    def _given(self, prose: str) -> str:
        prose = prose if self._started else prose.lstrip()
        self._started |= bool(prose)
        return prose


@dataclass
class Listing:
    """The JSON array in a reply, as far as it has arrived."""

    objects: dict[int, dict[str, Any]] = field(default_factory=dict)  # By where each starts in the reply.
    closed: bool = False
    after_prose: bool = False  # If so, a closing tag may yet show that it was all reasoning.
    after_reasoning: bool = False
    after_lone_tag: bool = False


def find_listing(reply: str, key: str) -> Listing:
    """Reads `{key: [...]}` or a bare array. A tag inside one of its strings is text, such as a quote."""
    keyed, bare = rf'"{re.escape(key)}"\s*:\s*\[', r'(?<!":)(?<!": )\[(?=\s*[{\]])'
    landmarks = re.compile(rf"(?P<open>{_OPEN})|(?P<close>{_CLOSE})|{keyed}|{bare}", re.I)
    listing, answer_start, position = Listing(), 0, 0
    while landmark := landmarks.search(reply, position):
        position = landmark.end()
        if landmark["close"]:
            listing, answer_start = Listing(after_reasoning=True, after_lone_tag=True), position
        elif landmark["open"]:
            if not (closing := _CLOSING.search(reply, position)):
                break
            listing.after_reasoning = True
            answer_start = position = closing.end()
        else:
            objects, position = _read_items(reply, position)
            if not listing.objects:
                listing.objects, listing.closed = objects, reply.startswith("]", position)
                listing.after_prose = not _NO_PREAMBLE.fullmatch(reply, answer_start, landmark.start())
    return listing


def _read_items(reply: str, position: int) -> tuple[dict[int, dict[str, Any]], int]:
    objects: dict[int, dict[str, Any]] = {}
    while True:
        start = _BETWEEN_ITEMS.match(reply, position).end()  # type: ignore[union-attr]
        try:
            item, position = _DECODER.raw_decode(reply, start)
        except (ValueError, RecursionError):
            return objects, start
        # An item of another type is passed on as an empty object, so that the caller counts it as lost.
        objects[start] = item if isinstance(item, dict) else {}
