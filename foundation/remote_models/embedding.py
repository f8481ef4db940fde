"""OpenAI's /embeddings call."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from foundation.inference.runtime import unit
from foundation.remote_models.endpoints import Endpoint, in_parts


def embed(endpoint: Endpoint, texts: Sequence[str], seconds: float) -> list[np.ndarray]:
    """Unit vectors."""
    return in_parts(partial(_call, endpoint, seconds), texts, lambda halves: unit(np.sum(halves, axis=0)))


def _call(endpoint: Endpoint, seconds: float, texts: Sequence[str]) -> list[np.ndarray]:
    # OpenAI refuses an empty text.
    reply = endpoint.post({"input": [text if text.strip() else "-" for text in texts]}, seconds)
    try:
        # Gemini leaves out an index of 0.
        entries = sorted(reply["data"], key=lambda entry: entry.get("index", 0))
        vectors = np.array([entry["embedding"] for entry in entries], np.float32)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise endpoint.unusable() from error
    if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
        raise endpoint.unusable()
    return list(map(unit, vectors))
