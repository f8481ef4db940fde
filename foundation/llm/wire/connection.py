"""The SDK's client, held to Footnote's settings and nothing else."""

import functools
import time
from collections.abc import Iterator
from urllib.parse import parse_qsl, urlsplit

import httpx2
import openai

from foundation.llm.errors import ModelServerTimeout, UnusableReply
from foundation.llm.server import Server
from foundation.secrets import usable

MAX_REPLY_BYTES = 32 * 2**20  # About 100,000 streamed tokens, each in its envelope.


class _Client(openai.OpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The SDK would add an organization, a project and any other header that OPENAI_* variables name."""
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "Footnote"}


def sdk_client(server: Server) -> openai.OpenAI:
    return _client_for(server.address, usable(server.key))


@functools.lru_cache(maxsize=16)
def _client_for(base_url: str, api_key: str) -> openai.OpenAI:
    address = urlsplit(base_url)
    return _Client(
        base_url=address._replace(query="").geturl(),
        default_query=dict(parse_qsl(address.query)),  # Azure's older addresses carry an api-version.
        api_key=api_key or "none",  # The SDK insists on one, and servers without keys ignore it.
        admin_api_key="",
        max_retries=0,  # Its retries know no overall deadline, and would repeat a call that timed out.
        http_client=httpx2.Client(follow_redirects=False, trust_env=False),
    )


class BoundedBody(httpx2.SyncByteStream):
    """Ends a reply that never does. A read time-out cannot, because keep-alive comments reset it."""

    def __init__(self, body: httpx2.SyncByteStream, deadline: float) -> None:
        self._body, self._deadline = body, deadline

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for piece in self._body:
            size += len(piece)
            if time.monotonic() > self._deadline:
                raise ModelServerTimeout()
            if size > MAX_REPLY_BYTES:
                raise UnusableReply("The model's reply did not end. Try again, or use another model.")
            yield piece

    def close(self) -> None:
        self._body.close()
