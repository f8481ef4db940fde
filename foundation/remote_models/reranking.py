"""The /rerank call, with its scores put on the scale of the local reranker's logits.

Servers give logits or probabilities, each model with its own spread, while the thresholds of search are on one
scale. So a server first scores a few fixed questions, and a line is fitted from its scores to the local ones.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.conf import settings

from foundation.inference.probes import PROBES
from foundation.inference.runtime import local_relevance
from foundation.remote_models.endpoints import Endpoint, Rejected, RemoteModelFailed, in_parts

LEAST_PROBABILITY = 1e-5
LEAST_CORRELATION = 0.5  # A model that was converted wrongly gives scores at random.
_QUESTIONS, _PASSAGES = zip(*PROBES[:5], strict=True)


class _Dialect(NamedTuple):
    texts_field: str
    gives_probabilities: bool
    slope: float
    offset: float


def rerank(endpoint: Endpoint, question: str, texts: Sequence[str], seconds: float) -> list[float]:
    dialect = _dialect(endpoint, seconds)
    call = functools.partial(_call, endpoint, seconds, dialect.texts_field, question)
    scores: list[float] = in_parts(call, texts, max)
    logits = _logits(np.array(scores), dialect.gives_probabilities)
    return (dialect.slope * logits + dialect.offset).tolist()


@functools.cache
def _dialect(endpoint: Endpoint, seconds: float) -> _Dialect:
    def probe(field: str) -> np.ndarray:
        return np.ravel([_call(endpoint, seconds, field, question, _PASSAGES) for question in _QUESTIONS])

    try:
        scores = probe(field := "documents")  # Cohere's form, which most servers follow.
    except Rejected:
        scores = probe(field := "texts")  # Text Embeddings Inference's.
    gives_probabilities = bool(scores.min() >= 0 and scores.max() <= 1)
    theirs = _logits(scores, gives_probabilities)
    ours = np.ravel([local_relevance(settings.RERANKER, question, _PASSAGES) for question in _QUESTIONS])
    if not np.ptp(theirs) or np.corrcoef(theirs, ours)[0, 1] < LEAST_CORRELATION:
        raise RemoteModelFailed(
            "The reranker on the server cannot tell an answer from an unrelated text. Check RAG_RERANK_MODEL."
        )
    slope = float(ours.std() / theirs.std())
    return _Dialect(field, gives_probabilities, slope, float(ours.mean() - slope * theirs.mean()))


def _logits(scores: np.ndarray, are_probabilities: bool) -> np.ndarray:
    if not are_probabilities:
        return scores
    clipped = np.clip(scores, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    return np.log(clipped / (1 - clipped))


def _call(endpoint: Endpoint, seconds: float, field: str, question: str, texts: Sequence[str]) -> list[float]:
    reply = endpoint.post(
        {"query": question, field: [text if text.strip() else "-" for text in texts]}, seconds
    )
    try:
        entries = (
            reply if isinstance(reply, list) else reply.get("results") or reply["data"]
        )  # Voyage has "data".
        by_index = {
            entry["index"]: float(entry.get("relevance_score", entry.get("score"))) for entry in entries
        }
        scores = [by_index[index] for index in range(len(texts))]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise endpoint.unusable() from error
    if not np.isfinite(scores).all():
        raise endpoint.unusable()
    return scores
