"""A question's vector, for each embedder in a scope."""

from functools import lru_cache

import numpy as np

from foundation.inference.runtime import embed_query


@lru_cache(maxsize=1000)
def query_vector(model_name: str, text: str) -> np.ndarray:
    return embed_query(model_name, text)
