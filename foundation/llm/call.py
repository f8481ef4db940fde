"""One call to the model server: a request that it accepts, and the text of its reply."""

import json
import time
from collections.abc import Generator, Iterator
from typing import Any

import httpx2
import openai
from django.conf import settings
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from foundation.llm import failures
from foundation.llm.connection import BoundedBody, sdk_client
from foundation.llm.errors import (
    ContextTooLong,
    ModelServerError,
    ModelServerUnavailable,
    ReplyCutOff,
    UnusableReply,
)
from foundation.llm.habits import habits
from foundation.llm.prompt import Prompt
from foundation.llm.tokens import estimate_tokens
from foundation.llm.usage import Usage, priced

CONNECT_SECONDS = 10
RETRY_PAUSES = (0.5, 2.0)
LONGEST_PAUSE = 30
# Left out in this order when a server rejects a request without saying why.
_DISPENSABLE = ("response_format", "stream_options", "temperature")


class Call:
    def __init__(self, prompt: Prompt, deadline: float) -> None:
        self._prompt, self._deadline = prompt, deadline
        self.text = ""
        self.finish_reason = ""
        self.reasoned = False  # Apart from the text.
        self._accepted = False
        self._generated: list[str] = []
        self._reported: Usage | None = None

    @property
    def usage(self) -> Usage:
        """Estimated if the server reports none, as when a stream is cut."""
        if not self._accepted:
            return Usage()
        return self._reported or priced(self._prompt.tokens, estimate_tokens("".join(self._generated)))

    def pieces(self) -> Generator[str, None, None]:
        """The reply's text as it arrives."""
        try:
            for event in self._events():
                if piece := self._take(event):
                    self.text += piece
                    yield piece
        except openai.APIError as error:
            raise self._failure(error) from None
        except (ValueError, AttributeError, TypeError, LookupError):  # The SDK does not validate replies.
            raise UnusableReply("The reply is not a chat completion. Check RAG_LLM_BASE_URL.") from None
        if self.finish_reason == "content_filter":
            raise UnusableReply(failures.FILTERED)
        if self.finish_reason in ("", "error", "abort"):
            raise ReplyCutOff()

    def _failure(self, error: openai.APIError) -> ModelServerError:
        failure = failures.explained(error)
        if isinstance(failure, ContextTooLong) and self._prompt.max_tokens:
            habits().shrink_window(failure.window, self._prompt.tokens + self._prompt.max_tokens)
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
            self._reported = priced(int(usage["prompt_tokens"]), int(usage.get("completion_tokens") or 0))
            self.reasoned |= bool((usage.get("completion_tokens_details") or {}).get("reasoning_tokens"))
        choice = (event.get("choices") or [{}])[0]
        self.finish_reason = choice.get("finish_reason") or self.finish_reason
        delta = choice.get("delta") or choice.get("message") or {}
        if delta.get("refusal"):
            raise UnusableReply("The model refused to answer. Reword the question, or use another model.")
        reasoning = delta.get("reasoning") or delta.get("reasoning_content") or ""
        self.reasoned |= bool(reasoning)
        content = delta.get("content") or ""
        if isinstance(content, list):  # Typed parts, of which reasoning is one.
            content = "".join(part["text"] for part in content if part["type"] == "text")
        self._generated.append(reasoning + content)
        return content

    def _open(self) -> openai.Stream:
        """Sends the request, again without what the server rejects, and again while it is busy."""
        rejected, pauses = set(habits().rejected), list(RETRY_PAUSES)
        while True:
            body = self._body(rejected)
            try:
                stream = self._post(body)
            except openai.APIError as error:
                if part := _part_to_drop(error, {*body, "system"} - rejected):
                    rejected.add(part)
                elif not (pauses and self._waited(error, pauses.pop(0))):
                    raise
            else:
                habits().rejected |= rejected  # Only now is it known that they were the cause.
                return stream

    def _body(self, rejected: set[str]) -> dict[str, Any]:
        prompt = self._prompt
        # Ollama ignores the newer name, and OpenAI's reasoning models reject the older one.
        limit = "max_completion_tokens" if "max_tokens" in rejected else "max_tokens"
        optional = {
            limit: None if habits().reasons_at_length else prompt.max_tokens,
            "temperature": 0,
            "stream": True,
            "stream_options": None if "stream" in rejected else {"include_usage": True},
            "response_format": prompt.response_format,
        }
        wanted = {
            name: value for name, value in optional.items() if value is not None and name not in rejected
        }
        return {"model": settings.LLM_MODEL, "messages": prompt.messages("system" not in rejected), **wanted}

    def _post(self, body: dict[str, Any]) -> openai.Stream:
        left = max(self._deadline - time.monotonic(), 0.01)
        # Unlike `chat.completions.create`, this leaves the body unread whether or not it is a stream.
        return sdk_client(settings.LLM_BASE_URL, settings.LLM_API_KEY).post(
            "/chat/completions",
            body=body,
            cast_to=ChatCompletion,
            options={"timeout": httpx2.Timeout(left, connect=min(left, CONNECT_SECONDS))},
            stream=True,
            stream_cls=openai.Stream[ChatCompletionChunk],
        )

    def _waited(self, error: openai.APIError, pause: float) -> bool:
        if not isinstance(failures.explained(error), ModelServerUnavailable):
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


def _part_to_drop(error: openai.APIError, sent: set[str]) -> str | None:
    status = failures.status_of(error)
    if status not in (400, 422, 500, 501) or isinstance(
        failures.explained(error), ContextTooLong | UnusableReply
    ):
        return None
    guess = next((part for part in _DISPENSABLE if part in sent), None) if status < 500 else None
    return failures.blamed_part(error, sent) or guess
