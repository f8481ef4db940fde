"""The one way to a model server. Text is masked on its way out and restored on its way back."""

import base64
import re
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from django.conf import settings

from foundation.database.connection import briefly_connected
from foundation.errors import SetupError
from foundation.llm.errors import (
    ContextTooLong,
    EmptyReply,
    ModelServerError,
    ReplyAtLimit,
    ReplyCutOff,
    UntrustedServer,
)
from foundation.llm.habits import habits_of, limits_of
from foundation.llm.models import FailedCall
from foundation.llm.prompt import Prompt
from foundation.llm.replies import Prose, without_reasoning
from foundation.llm.server import Server, current_server, recent_server
from foundation.llm.tokens import estimate_tokens
from foundation.llm.usage import Usage
from foundation.privacy import masking
from foundation.privacy.findings import WORD
from foundation.privacy.known import Excerpt
from foundation.privacy.scripts import has_unreadable_prose

if TYPE_CHECKING:
    from foundation.llm.wire.call import Call

# For the chat template and the note on placeholders.
RESERVED_TOKENS = 200
UNMASKABLE = (
    "Names cannot be masked in this script, so the text was not sent to the model server. If that server "
    "may see personal data, say so in Administration, or set RAG_LLM_TRUSTED=true."
)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # Postgres takes neither NUL nor half a surrogate pair.


def is_configured() -> bool:
    return bool(current_server().model)


def prompt_budget(max_tokens: int) -> int:
    """How many tokens the system and user text may have together, to leave this many for the reply."""
    return max(limits_of(recent_server()).window - max_tokens - RESERVED_TOKENS, 0)


def count_tokens(text: str) -> int:
    """A high estimate of the text's size as it is sent."""
    server = recent_server()
    may_be_masked = 0 if server.trusted else sum(word[0].isupper() for word in WORD.findall(text))
    return estimate_tokens(text) + may_be_masked * habits_of(server).placeholder_allowance


def can_send(text: str) -> bool:
    """False for sentences in a script whose names cannot be masked, unless the server is trusted."""
    return recent_server().trusted or not has_unreadable_prose(text)


class Chat:
    """One question's exchange with one server. A placeholder means the same in all of its calls.

    Before a prompt holds anything from a document, even second-hand as an earlier answer or a query's
    result does, name its origin: `chat.draw_on(excerpts_behind(passages))`. Personal data is then found in
    the document's own structure, and masked wherever it occurs in this chat, in any layout.

    `system` is for Footnote's own words and is never masked, so all other text belongs in `user`. Text that
    cannot be masked (see `can_send`) raises `UntrustedServer`, and nothing is sent.
    """

    def __init__(self) -> None:
        self.usage = Usage()
        self._server = current_server()
        self._habits = habits_of(self._server)
        self._masker = masking.Masker()

    def draw_on(self, excerpts: Iterable[Excerpt]) -> None:
        """For a trusted server they are not even loaded."""
        for excerpt in () if self._server.trusted else excerpts:
            self._masker.known.study(excerpt)

    @property
    def model(self) -> str:
        return self._server.model

    def stream(self, system: str, user: str, max_tokens: int) -> Generator[str]:
        """The reply's prose as it arrives. `ReplyCutOff`, `PromptCut` or another error can follow any piece."""
        given = ""
        for call in self._calls(self._prompt(system, user, max_tokens)):
            written = ""
            for piece in self._prose(call):
                written += piece
                # A second call is of use only while it writes what the first has already given out.
                if not (written.startswith(given) or given.startswith(written)):
                    raise ReplyCutOff()
                if new := written[len(given) :]:
                    given = written
                    yield self._restored(new)
        if not given:
            raise EmptyReply()

    def complete(self, system: str, user: str, max_tokens: int = 500) -> str:
        return self._text(self._prompt(system, user, max_tokens))

    def read_image(self, system: str, image: bytes, media_type: str) -> str:
        if not self._server.trusted:
            raise UntrustedServer()
        url = f"data:{media_type};base64,{base64.b64encode(image).decode()}"
        return self._text(Prompt(system, "Here is the image.", image_url=url))

    def _prompt(self, system: str, user: str, max_tokens: int) -> Prompt:
        system, user = _UNSTORABLE.sub("", system), _UNSTORABLE.sub("", user)
        if self._server.trusted:
            return Prompt(system, user, max_tokens)
        if has_unreadable_prose(user):
            raise UntrustedServer(UNMASKABLE)
        (masked,) = self._masker.mask([user])
        rules = system if masked == user else f"{system}\n\n{masking.NOTE}"
        return _fitted(self._server, Prompt(rules, masked, max_tokens), max_tokens)

    def _text(self, prompt: Prompt) -> str:
        replies = ["".join(self._pieces(call)) for call in self._calls(prompt)]
        if not (text := without_reasoning(replies[-1])):
            raise EmptyReply()
        return self._restored(text)

    def _prose(self, call: "Call") -> Iterator[str]:
        prose = Prose(self._habits.reasons_untagged)
        with closing(self._pieces(call)) as pieces:
            yield from filter(None, map(prose.add, pieces))
        self._habits.reasons_untagged |= prose.saw_lone_tag
        yield prose.finish(cut_off=call.reached_limit)

    def _pieces(self, call: "Call") -> Generator[str, None, None]:
        try:
            yield from call.pieces()
        except ModelServerError as error:
            if error.server_words:
                with briefly_connected():
                    FailedCall.record(error.message, error.server_words)
            raise
        finally:
            self.usage += call.usage

    def _calls(self, prompt: Prompt) -> Iterator["Call"]:
        """A call for the caller to read, and another without a limit if reasoning used up the first one's."""
        if not self.model:
            raise SetupError("This needs an LLM. Choose one in Administration, or set RAG_LLM_MODEL.")
        from foundation.llm.wire.call import Call

        deadline = time.monotonic() + settings.LLM_TIMEOUT
        while True:
            yield (call := Call(self._server, prompt, deadline))
            if not call.reached_limit:
                return
            answer = without_reasoning(call.text)
            self._habits.reasons |= self._habits.reasons_untagged or not answer or answer != call.text.strip()
            if not (call.is_limited and self._habits.reasons):
                raise ReplyAtLimit()

    def _restored(self, text: str) -> str:
        return self._masker.restore(_UNSTORABLE.sub("", text))


def _fitted(server: Server, prompt: Prompt, max_tokens: int) -> Prompt:
    """A list of people can outgrow the allowance for placeholders, and Ollama would silently cut it."""
    window = limits_of(server).window
    if prompt.tokens + max_tokens // 2 > window:
        habits_of(server).allow_for_more_placeholders()
        raise ContextTooLong()
    return replace(prompt, max_tokens=min(max_tokens, window - prompt.tokens))
