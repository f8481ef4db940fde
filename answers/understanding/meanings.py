"""Vectors of short texts, to compare what they mean."""

import functools
from collections.abc import Sequence

import numpy as np
from django.conf import settings

from foundation.inference.memo import Memo
from foundation.inference.runtime import embed_short_texts
from ingestion.text.function_words import FUNCTION_WORDS
from retrieval.question.query import subject_words

ALIKE = 0.8  # The cosine from which two short phrases say the same.
_AT_HAND = ("this document", "the document", "this file", "these documents", "this collection", "everything")
_NEWEST = ("current", "currently", "latest", "last", "newest", "recent")

_vectors: Memo[np.ndarray] = Memo(5000)


def vectors_of(texts: Sequence[str]) -> np.ndarray:
    return np.array(
        _vectors.get(None, texts, functools.partial(embed_short_texts, settings.SENTENCE_EMBEDDER))
    )


def asks_for_the_newest(question: str) -> bool:
    words = [word.casefold() for word in subject_words(question)[:12] if word.isalpha()]
    return _any_is_like(words, _NEWEST)


def means_what_is_at_hand(subject: str) -> bool:
    """Whether the subject of a summary is "it", "this document" or the like, and names nothing."""
    return set(subject.casefold().split()) <= FUNCTION_WORDS or _any_is_like([subject], _AT_HAND)


def _any_is_like(texts: list[str], examples: tuple[str, ...]) -> bool:
    return bool(texts) and bool((vectors_of(texts) @ vectors_of(examples).T).max() > ALIKE)
