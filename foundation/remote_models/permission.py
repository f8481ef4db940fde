"""The one way to those servers. Outside of `permitted`, the runtime sends nothing to them.

Text goes there on a prompt's terms: only from collections that allow the LLM, and masked unless the server is
trusted.
"""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

import numpy as np

from foundation.inference import runtime
from foundation.inference.store import ModelUnavailable
from foundation.privacy.known import Excerpt
from foundation.privacy.masking import Masker
from foundation.remote_models import embedding, endpoints, reranking
from foundation.remote_models.endpoints import Endpoint, Rejected, RemoteModelFailed

QUESTION_SECONDS, BACKGROUND_SECONDS = 10, 120
PAUSE_SECONDS = 30  # After a failure, so that not every question waits for a server that is down.
NOT_ALLOWED = "A collection here does not allow the LLM, so nothing was sent to the embedder's server."

logger = logging.getLogger(__name__)
_failures: dict[Endpoint, tuple[float, str]] = {}


class Permit:
    """For one search, or one job. A placeholder means the same in all of its calls."""

    def __init__(self, is_allowed: bool, in_background: bool) -> None:
        self.notices: list[str] = []
        self._is_allowed, self._in_background = is_allowed, in_background
        self._seconds = BACKGROUND_SECONDS if in_background else QUESTION_SECONDS
        self._masker = Masker()
        self._excerpts: list[Iterable[Excerpt]] = []

    def draw_on(self, excerpts: Iterable[Excerpt]) -> None:
        """As for a chat. They are loaded only if there is something to mask."""
        self._excerpts.append(excerpts)

    def embed(self, model: str, texts: Sequence[str]) -> list[np.ndarray]:
        endpoint = endpoints.embedder()
        # Some servers answer with the one model that they have, whichever is asked for.
        if not endpoint or endpoint.model != model:
            raise ModelUnavailable(f"The embedder {model} is no longer the one that RAG_EMBED_MODEL names.")
        if not self._is_allowed:
            raise ModelUnavailable(NOT_ALLOWED)
        with self._calling(endpoint):
            return embedding.embed(endpoint, self._sendable(endpoint, texts), self._seconds)

    def rerank(self, question: str, texts: Sequence[str]) -> list[float] | None:
        if not (self._is_allowed and (endpoint := endpoints.reranker())):
            return None
        try:
            with self._calling(endpoint):
                sendable = self._sendable(endpoint, [question, *texts])
                return reranking.rerank(endpoint, sendable[0], sendable[1:], self._seconds)
        except RemoteModelFailed as error:
            self.notices.append(f"The local reranker put the passages in order. {error.message}")
            return None

    def _sendable(self, endpoint: Endpoint, texts: Sequence[str]) -> list[str]:
        if endpoint.trusted:
            return list(texts)
        excerpts, self._excerpts = self._excerpts, []
        for excerpt in chain(*excerpts):
            self._masker.known.study(excerpt)
        return self._masker.mask(list(texts))

    @contextmanager
    def _calling(self, endpoint: Endpoint) -> Iterator[None]:
        until, message = _failures.get(endpoint, (0, ""))
        if time.monotonic() < until and not self._in_background:
            raise RemoteModelFailed(message)
        try:
            yield
        except RemoteModelFailed as error:
            logger.warning(error.message)
            if not isinstance(error, Rejected):  # One person's text must not pause the server for all.
                _failures[endpoint] = time.monotonic() + PAUSE_SECONDS, error.message
            raise


@contextmanager
def permitted(is_allowed: bool, in_background: bool = False) -> Iterator[Permit]:
    """`is_allowed` is whether every collection that the texts come from allows the LLM."""
    token = runtime.remote.set(permit := Permit(is_allowed, in_background))
    try:
        yield permit
    finally:
        runtime.remote.reset(token)


def draw_on(excerpts: Iterable[Excerpt]) -> None:
    """Names the origin of texts that may be sent next, so that personal data is found in its own structure."""
    if isinstance(permit := runtime.remote.get(), Permit):
        permit.draw_on(excerpts)
