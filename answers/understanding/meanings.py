"""Vectors of short texts, to compare what they mean."""

import functools
from collections.abc import Sequence

import numpy as np
from django.conf import settings

from foundation.inference.memo import Memo
from foundation.inference.runtime import embed_short_texts
from retrieval.question.query import subject_words

ALIKE = 0.8  # The cosine from which two words say the same.
_NEWEST = ("current", "currently", "latest", "last", "newest", "recent")

_vectors: Memo[np.ndarray] = Memo(5000)


def vectors_of(texts: Sequence[str]) -> np.ndarray:
    return np.array(
        _vectors.get(None, texts, functools.partial(embed_short_texts, settings.SENTENCE_EMBEDDER))
    )


def asks_for_the_newest(question: str) -> bool:
    words = [word.casefold() for word in subject_words(question)[:12] if word.isalpha()]
    return bool(words) and bool((vectors_of(words) @ vectors_of(_NEWEST).T).max() > ALIKE)
