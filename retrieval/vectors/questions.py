"""A question's vector, for each embedder in a scope."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import numpy as np

from foundation.inference.runtime import embed_query, is_at_hand, unit
from foundation.inference.store import ModelUnavailable
from ingestion.index.embedders import check_dimensions, is_remote
from ingestion.models import Embedder
from retrieval.scope import Scope
from retrieval.trace import Trace
from retrieval.vectors.adapters import TooFewPairs, adapter
from retrieval.vectors.search import VectorSearch

BY_KEYWORD = "Passages were found by their words alone, and not by their meaning."


@lru_cache(maxsize=1000)
def query_vector(model_name: str, text: str) -> np.ndarray:
    return embed_query(model_name, text)


def vector_searches(scope: Scope, texts: list[str], is_english: bool, trace: Trace) -> Iterator[VectorSearch]:
    """For the mean of a question and its shorter forms, by each embedder that can read it. Or keywords do."""
    for embedder, following in scope.embedders.items():
        if not (embedder.multilingual or is_english):
            continue
        # Masking would not know a card's number or a date of birth that has lost a piece.
        goes_out = any(each and is_remote(each) for each in (embedder, following))
        try:
            vectors = [_vector(embedder, following, text) for text in (texts[:1] if goes_out else texts)]
            yield VectorSearch(scope, embedder, unit(np.sum(vectors, axis=0)))
        except ModelUnavailable as error:
            trace.notices.append(f"{BY_KEYWORD} {error.message}")


def _vector(embedder: Embedder, following: Embedder | None, text: str) -> np.ndarray:
    try:
        # No question waits for the download of a model that is on its way out.
        if following and not is_at_hand(embedder.name):
            raise ModelUnavailable(
                f"The embedder {embedder} is gone, and {following} has only begun to replace it."
            )
        return _checked(embedder, text)
    except ModelUnavailable:
        if following:
            with suppress(TooFewPairs):
                return unit(adapter(embedder.id, following.id) @ _checked(following, text))
        raise


def _checked(embedder: Embedder, text: str) -> np.ndarray:
    check_dimensions(embedder, vector := query_vector(embedder.name, text))
    return vector
