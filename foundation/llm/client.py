"""The one way to a model server. Text is masked on its way out and restored on its way back."""

import base64
import re
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.conf import settings

from foundation.errors import SetupError
from foundation.llm.errors import ContextTooLong, ReplyCutOff, UntrustedServer, UnusableReply
from foundation.llm.habits import habits
from foundation.llm.prompt import Prompt
from foundation.llm.replies import Listing, Prose, find_listing, without_reasoning
from foundation.llm.tokens import estimate_tokens
from foundation.llm.usage import Usage
from foundation.privacy import masking
from foundation.privacy.detection import find_personal_data
from foundation.privacy.findings import WORD
from foundation.privacy.scripts import has_unreadable_prose

if TYPE_CHECKING:
    from foundation.llm.call import Call

# For the chat template, the form of the reply and the note on placeholders.
RESERVED_TOKENS = 200
MAX_REPLY_DEPTH = 20
UNMASKABLE = (
    "Names cannot be masked in this script, so the text was not sent to the model server. Set "
    "RAG_LLM_TRUSTED=true if that server may see personal data."
)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # Postgres takes neither NUL nor half a surrogate pair.
_EMPTY = "The model's reply was empty. Try again, or use another model."
_AT_LIMIT = "The model's reply reached its length limit. Ask a narrower question, or use another model."


def is_configured() -> bool:
    return bool(settings.LLM_MODEL)


def prompt_budget(max_tokens: int) -> int:
    """How many tokens the system and user text may have together, to leave this many for the reply."""
    return max(habits().window - max_tokens - RESERVED_TOKENS, 0)


def count_tokens(text: str) -> int:
    """A high estimate of the text's size as it is sent."""
    may_be_masked = 0 if settings.LLM_TRUSTED else sum(word[0].isupper() for word in WORD.findall(text))
    return estimate_tokens(text) + may_be_masked * habits().placeholder_allowance


def can_send(text: str) -> bool:
    """False for sentences in a script whose names cannot be masked, unless the server is trusted."""
    return settings.LLM_TRUSTED or not has_unreadable_prose(text)


class Chat:
    """One question's exchange with the server. A placeholder means the same in all of its calls."""

    def __init__(self) -> None:
        self.usage = Usage()
        self._masker = masking.Masker(find_personal_data)

    @property
    def model(self) -> str:
        return settings.LLM_MODEL

    def stream(self, system: str, user: str, max_tokens: int) -> Iterator[str]:
        """The reply's prose as it arrives. `ReplyCutOff`, or another error, can follow the last piece."""
        prompt = self._prompt(system, user, max_tokens)
        for call in self._calls(prompt):
            prose = Prose(habits().reasons_untagged)
            with closing(self._pieces(call)) as pieces:
                yield from (self._restored(text) for piece in pieces if (text := prose.add(piece)))
            habits().reasons_untagged |= prose.saw_lone_tag
            if text := prose.finish(cut_off=call.finish_reason == "length"):
                yield self._restored(text)
        if not prose.started:
            raise UnusableReply(_EMPTY)

    def complete(self, system: str, user: str, max_tokens: int = 500) -> str:
        return self._text(self._prompt(system, user, max_tokens))

    def objects(
        self, system: str, user: str, key: str, item_schema: dict[str, Any], max_tokens: int = 1000
    ) -> Iterator[dict[str, Any]]:
        """Each object of the reply's `{key: [...]}`, as soon as it closes.

        Not every server enforces the schema, so check each object. An error can follow the first objects.
        """
        schema = {"type": "object", "properties": {key: {"type": "array", "items": item_schema}}}
        given: set[int] = set()
        reply = ""
        for reply, finished in self._drafts(self._prompt(system, user, max_tokens, schema)):
            listing = find_listing(reply, key)
            if finished or _is_surely_the_answer(listing):
                for start in sorted(listing.objects.keys() - given):
                    given.add(start)
                    yield self._restored(listing.objects[start])
        habits().reasons_untagged |= listing.after_lone_tag
        if not listing.closed:
            raise UnusableReply()

    def read_image(self, system: str, image: bytes, media_type: str) -> str:
        if not settings.LLM_TRUSTED:
            raise UntrustedServer()
        url = f"data:{media_type};base64,{base64.b64encode(image).decode()}"
        return self._text(Prompt(system, "Here is the image.", image_url=url))

    def _prompt(
        self, system: str, user: str, max_tokens: int, schema: dict[str, Any] | None = None
    ) -> Prompt:
        system, user = _UNSTORABLE.sub("", system), _UNSTORABLE.sub("", user)
        if settings.LLM_TRUSTED:
            return Prompt(system, user, max_tokens, schema)
        if not (can_send(system) and can_send(user)):
            raise UntrustedServer(UNMASKABLE)
        rules, masked = self._masker.mask([system, user])
        if (rules, masked) != (system, user):
            rules = f"{rules}\n\n{masking.NOTE}"
        return _fitted(Prompt(rules, masked, max_tokens, schema), max_tokens)

    def _text(self, prompt: Prompt) -> str:
        reply = next(reply for reply, finished in self._drafts(prompt) if finished)
        if not (text := without_reasoning(reply)):
            raise UnusableReply(_EMPTY)
        return self._restored(text)

    def _drafts(self, prompt: Prompt) -> Iterator[tuple[str, bool]]:
        """The reply so far, each time that an object may have closed, and at last the finished reply."""
        for call in self._calls(prompt):
            with closing(self._pieces(call)) as pieces:
                yield from ((call.text, False) for piece in pieces if "}" in piece)
        yield call.text, True

    def _pieces(self, call: "Call") -> Generator[str, None, None]:
        try:
            yield from call.pieces()
        finally:
            self.usage += call.usage

    def _calls(self, prompt: Prompt) -> Iterator["Call"]:
        """A call for the caller to read, and another if reasoning used up the first one's limit."""
        if not is_configured():
            raise SetupError("This needs a language model. Set RAG_LLM_MODEL and RAG_LLM_BASE_URL.")
        from foundation.llm.call import Call  # The SDK takes a second to import.

        deadline = time.monotonic() + settings.LLM_TIMEOUT
        while True:
            call, limited = Call(prompt, deadline), not habits().reasons_at_length
            yield call
            if call.finish_reason != "length":
                return
            habits().reasons_at_length |= _spent_on_reasoning(call)
            if without_reasoning(call.text) or not limited:
                raise ReplyCutOff(_AT_LIMIT)

    def _restored(self, value: Any, depth: int = 0) -> Any:
        if depth > MAX_REPLY_DEPTH:
            raise UnusableReply()
        if isinstance(value, dict):
            return {name: self._restored(item, depth + 1) for name, item in value.items()}
        if isinstance(value, list):
            return [self._restored(item, depth + 1) for item in value]
        return self._masker.restore(_UNSTORABLE.sub("", value)) if isinstance(value, str) else value


def _fitted(prompt: Prompt, max_tokens: int) -> Prompt:
    """A list of people can outgrow the allowance for placeholders, and Ollama would silently cut it."""
    if prompt.tokens + max_tokens // 2 > habits().window:
        habits().allow_for_more_placeholders()
        raise ContextTooLong()
    return replace(prompt, max_tokens=min(max_tokens, habits().window - prompt.tokens))


def _is_surely_the_answer(listing: Listing) -> bool:
    """Reasoning often drafts the JSON, and may be marked only by the tag that ends it."""
    return listing.after_reasoning or not (listing.after_prose or habits().reasons_untagged)


def _spent_on_reasoning(call: "Call") -> bool:
    answer = without_reasoning(call.text)
    return call.reasoned or not answer or answer != call.text.strip()
