"""The two servers that the operator may name, and a call to one."""

import functools
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2
from django.conf import settings

from foundation.inference.store import ModelUnavailable

TEXTS_AT_ONCE = 32  # As many as Text Embeddings Inference takes.
SHORTEST_HALVED = 400  # Characters. No model finds that too long.
LONGEST_REPLY = 32 * 2**20
_TOO_LARGE = re.compile(rb"too large|too long|context length", re.I)  # llama.cpp and Ollama, with status 500.

Result = TypeVar("Result")


class RemoteModelFailed(ModelUnavailable):
    """No message repeats the server's words, which may quote a key or a text."""


class Rejected(RemoteModelFailed):
    """It will not take this request, though it may take a smaller one."""


@dataclass(frozen=True)
class Endpoint:
    role: str
    variables: str  # How the names of its settings start.
    url: str
    model: str
    trusted: bool
    key: str = field(repr=False)

    def post(self, body: dict[str, Any], seconds: float) -> Any:
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        request: dict[str, Any] = {
            "json": body | {"model": self.model},
            "headers": headers,
            "timeout": seconds,
        }
        reply = bytearray()
        try:
            with _client().stream("POST", self.url, **request) as response:
                for piece in response.iter_bytes():
                    reply += piece
                    if len(reply) > LONGEST_REPLY:
                        raise self.unusable()
        except httpx2.HTTPError as error:
            cause = (
                "did not answer in time"
                if isinstance(error, httpx2.TimeoutException)
                else "cannot be reached"
            )
            raise self._failure(f"{cause}. Check that it is running, and {self.variables}_URL") from error
        if not response.is_success:
            raise self._refusal(response.status_code, bytes(reply))
        try:
            return json.loads(reply)
        except ValueError as error:
            raise self.unusable() from error

    def unusable(self) -> RemoteModelFailed:
        return self._failure(
            f"gave a reply of the wrong form. Check {self.variables}_URL and {self.variables}_MODEL"
        )

    def _refusal(self, status: int, words: bytes) -> RemoteModelFailed:
        if status in (401, 403):
            return self._failure(f"refused the key. Check {self.variables}_API_KEY")
        if status == 429:
            return self._failure("has reached its rate limit. Try again in a minute")
        kind = Rejected if status in (400, 413, 422) or _TOO_LARGE.search(words) else RemoteModelFailed
        remedy = f"Check its log, {self.variables}_URL and {self.variables}_MODEL"
        return self._failure(f"answered with status {status}. {remedy}", kind)

    def _failure(self, what: str, kind: type[RemoteModelFailed] = RemoteModelFailed) -> RemoteModelFailed:
        return kind(f"The {self.role}'s server {what}.")


def embedder() -> Endpoint | None:
    if not settings.EMBED_MODEL:
        return None
    address = urlsplit(settings.EMBED_URL)
    path = address.path.rstrip("/").removesuffix("/embeddings") + "/embeddings"
    url = address._replace(path=path).geturl()
    return Endpoint(
        "embedder", "RAG_EMBED", url, settings.EMBED_MODEL, settings.EMBED_TRUSTED, settings.EMBED_API_KEY
    )


def reranker() -> Endpoint | None:
    given = settings.RERANK_URL, settings.RERANK_MODEL, settings.RERANK_TRUSTED, settings.RERANK_API_KEY
    return Endpoint("reranker", "RAG_RERANK", *given) if settings.RERANK_MODEL else None


def in_parts(
    call: Callable[[Sequence[str]], list[Result]],
    texts: Sequence[str],
    join: Callable[[list[Result]], Result],
) -> list[Result]:
    """One result for each text. Servers do not state their limits, so what one rejects is halved."""
    if len(texts) <= TEXTS_AT_ONCE:
        try:
            return call(texts) if texts else []
        except Rejected:
            if len(texts) == 1 and len(texts[0]) < SHORTEST_HALVED:
                raise
    if len(texts) == 1:
        middle = len(texts[0]) // 2
        cut = middle + texts[0][middle : middle + 40].find(" ") + 1
        return [join(in_parts(call, [texts[0][:cut], texts[0][cut:]], join))]
    half = len(texts) // 2
    return in_parts(call, texts[:half], join) + in_parts(call, texts[half:], join)


@functools.cache
def _client() -> httpx2.Client:
    """Text and the key go to the operator's address alone: through no redirect, and no proxy."""
    return httpx2.Client(follow_redirects=False, trust_env=False, headers={"User-Agent": "Footnote"})
