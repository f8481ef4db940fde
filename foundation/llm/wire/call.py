"""One call to the model server: a request that it accepts, and the text of its reply."""

import json
import re
import time
from collections.abc import Generator, Iterator
from typing import Any

import httpx2
import openai
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from foundation.llm.errors import (
    AccountRefused,
    ContextTooLong,
    ModelServerError,
    ModelServerUnavailable,
    PromptCut,
    ReplyCutOff,
    UnusableReply,
)
from foundation.llm.habits import habits_of, limits_of
from foundation.llm.prompt import Prompt
from foundation.llm.server import Server
from foundation.llm.tokens import estimate_tokens
from foundation.llm.usage import Usage
from foundation.llm.wire import failures
from foundation.llm.wire.connection import BoundedBody, sdk_client

CONNECT_SECONDS = 10
RETRY_PAUSES = (0.5, 2.0)
LONGEST_PAUSE = 30
SMALLEST_CUT = 500  # Tokens. No window is smaller, so a lower count is no count of the whole prompt.
# Left out together, once, when a server rejects a request without saying why.
_DISPENSABLE = {"reasoning_effort", "stream_options", "temperature", "top_p"}
# Reasons to finish. Any other, such as a filter's with a suffix or a new one, means that text is missing.
_WHOLE = {"stop", "eos", "eos_token", "end_turn", "stop_sequence"}
_AT_LIMIT = {"length", "max_tokens", "model_length"}
_FILTERED = re.compile("content_filter|recitation|safety|refusal")
# The makers of these warn that they repeat themselves at temperature 0, and recommend these values.
_SAMPLING: dict[str, dict[str, float]] = {
    r"qwen-?3|qwq|deepseek-r1": {"temperature": 0.7, "top_p": 0.8},
    r"gemini-[3-9]": {"temperature": 1},
}


class Call:
    def __init__(self, server: Server, prompt: Prompt, deadline: float) -> None:
        self._server, self._prompt, self._deadline = server, prompt, deadline
        self._habits, self._limits = habits_of(server), limits_of(server)
        self.text = ""
        self.is_limited = bool(prompt.max_tokens) and not self._habits.reasons
        self._finish_reason = ""
        self._accepted = False
        self._generated: list[str] = []
        self._reported: Usage | None = None

    @property
    def reached_limit(self) -> bool:
        return self._finish_reason in _AT_LIMIT

    @property
    def usage(self) -> Usage:
        """Estimated if the server reports none, as when a stream is cut."""
        if not self._accepted:
            return Usage()
        generated = "".join(self._generated)
        return self._reported or self._server.usage(self._prompt.tokens, estimate_tokens(generated))

    def pieces(self) -> Generator[str, None, None]:
        """The reply's text as it arrives."""
        try:
            for event in self._events():
                if piece := self._take(event):
                    self.text += piece
                    yield piece
        except openai.APIError as error:
            if not failures.is_spent_limit(error):
                raise self._failure(error) from None
            self._finish_reason, self._habits.reasons = "length", True
        except (ValueError, AttributeError, TypeError, LookupError):  # The SDK does not validate replies.
            raise UnusableReply(f"The reply is not a chat completion. Check {failures.ADDRESS}.") from None
        self._limits.note_reply()
        self._check_that_all_was_read()
        if _FILTERED.match(self._finish_reason):
            raise UnusableReply(failures.FILTERED)
        if self._finish_reason not in _WHOLE | _AT_LIMIT:
            raise ReplyCutOff()

    def _check_that_all_was_read(self) -> None:
        """Ollama drops the start of a long prompt, rules and all. Only its count of tokens shows that."""
        read = self._reported.prompt_tokens if self._reported else 0
        if SMALLEST_CUT <= read < self._prompt.fewest_tokens:
            self._limits.shrink_window(read, self._prompt.tokens)
            cut = PromptCut(read)
            cut.server_words = f"It read {read:,} tokens of about {self._prompt.tokens:,}."
            raise cut

    def _failure(self, error: openai.APIError) -> ModelServerError:
        failure = failures.explained(error, self._server, f"{self._prompt.system} {self._prompt.user}")
        if isinstance(failure, ContextTooLong) and self._prompt.max_tokens:
            self._limits.shrink_window(failure.window, self._prompt.tokens + self._prompt.max_tokens)
        dropped = self._accepted and type(error) is openai.APIConnectionError
        return ReplyCutOff() if dropped else failure

    def _events(self) -> Iterator[Any]:
        with self._open() as stream:
            self._accepted = True
            response = stream.response
            response.stream = BoundedBody(response.stream, self._deadline)  # type: ignore[arg-type]
            if "event-stream" in response.headers.get("content-type", ""):
                yield from (chunk.to_dict(warnings=False) for chunk in stream)
                return
            try:
                yield json.loads(response.read())
            except httpx2.TimeoutException:
                raise openai.APITimeoutError(response.request) from None
            except httpx2.RequestError:
                raise ReplyCutOff() from None

    def _take(self, event: dict[str, Any]) -> str:
        """Usage, and Azure's filter results, arrive without a choice or without a delta."""
        if (usage := event.get("usage")) and usage.get("prompt_tokens"):
            read, written = int(usage["prompt_tokens"]), int(usage.get("completion_tokens") or 0)
            unseen = max(int(usage.get("total_tokens") or 0) - read - written, 0)  # Gemini's thinking.
            self._reported = self._server.usage(read, written + unseen)
            details = usage.get("completion_tokens_details") or {}
            self._habits.reasons |= bool(unseen or details.get("reasoning_tokens"))
        choice = (event.get("choices") or [{}])[0]
        self._finish_reason = (choice.get("finish_reason") or self._finish_reason).lower()
        delta = choice.get("delta") or choice.get("message") or {}
        if delta.get("refusal"):
            raise UnusableReply("The model refused to answer. Reword the question, or use another model.")
        reasoning = delta.get("reasoning") or delta.get("reasoning_content") or ""
        self._habits.reasons |= bool(reasoning.strip())
        content = delta.get("content") or ""
        if isinstance(content, list):  # Typed parts, of which reasoning is one.
            content = "".join(part["text"] for part in content if part["type"] == "text")
        self._generated.append(reasoning + content)
        return content

    def _open(self) -> openai.Stream:
        """Sends the request, again without what the server rejects, and again while it is busy."""
        rejected, pauses = set(self._limits.rejected), list(RETRY_PAUSES)
        guessed: set[str] = set()  # Never remembered: the refusal may have passed by itself.
        while True:
            body = self._body(rejected | guessed)
            try:
                stream = self._post(body)
            except openai.APIError as error:
                sent = {*body, "system"} - rejected
                if _may_be_about_a_part(error) and (part := failures.blamed_part(error, sent)):
                    rejected.add(part)
                elif _may_be_about_a_part(error) and failures.status_of(error) < 500 and not guessed:
                    guessed = _DISPENSABLE
                elif not (pauses and self._waited(error, pauses.pop(0))):
                    raise
            else:
                self._limits.rejected |= rejected  # Only now is it known that they were the cause.
                return stream

    def _body(self, rejected: set[str]) -> dict[str, Any]:
        prompt, model = self._prompt, self._server.model
        # Ollama ignores the newer name, and OpenAI's reasoning models reject the older one.
        limit = "max_completion_tokens" if "max_tokens" in rejected else "max_tokens"
        optional = {
            limit: prompt.max_tokens if self.is_limited else None,
            # Told not to think, Ollama stops setting apart the thoughts of a model that must.
            "reasoning_effort": None if self._habits.reasons_untagged else "none",
            **next(
                (use for name, use in _SAMPLING.items() if re.search(name, model, re.I)), {"temperature": 0}
            ),
            "stream": True,
            "stream_options": None if "stream" in rejected else {"include_usage": True},
        }
        wanted = {
            name: value for name, value in optional.items() if value is not None and name not in rejected
        }
        return {"model": model, "messages": prompt.messages("system" not in rejected), **wanted}

    def _post(self, body: dict[str, Any]) -> openai.Stream:
        left = max(self._deadline - time.monotonic(), 0.01)
        # Unlike `chat.completions.create`, this leaves the body unread whether or not it is a stream.
        return sdk_client(self._server).post(
            "/chat/completions",
            body=body,
            cast_to=ChatCompletion,
            options={"timeout": httpx2.Timeout(left, connect=min(left, CONNECT_SECONDS))},
            stream=True,
            stream_cls=openai.Stream[ChatCompletionChunk],
        )

    def _waited(self, error: openai.APIError, pause: float) -> bool:
        if not isinstance(failures.kind_of(error), ModelServerUnavailable):
            return False
        asked = (
            error.response.headers.get("retry-after", "") if isinstance(error, openai.APIStatusError) else ""
        )
        if asked.replace(".", "", 1).isdecimal():
            pause = float(asked)
        if pause > min(LONGEST_PAUSE, self._deadline - time.monotonic()):
            return False
        time.sleep(pause)
        return True


def _may_be_about_a_part(error: openai.APIError) -> bool:
    has_another_cause = isinstance(failures.kind_of(error), AccountRefused | ContextTooLong | UnusableReply)
    return failures.status_of(error) in (400, 422, 500, 501) and not (
        has_another_cause or failures.is_spent_limit(error)
    )
