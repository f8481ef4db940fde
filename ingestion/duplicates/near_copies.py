"""MinHash signatures of texts, and the LSH keys that find similar ones without comparing every pair."""

import hashlib
import itertools
from collections.abc import Iterable, Iterator
from uuid import UUID

import numpy as np

from ingestion.index.terms import is_unspaced, words_of

SHINGLE_WORDS = 3
PERMUTATIONS = 256
# Texts that are 85% alike share a band in 99.6% of cases, and texts that are half alike in 2.4%.
BANDS, ROWS = 25, 10
_SHINGLES_AT_ONCE = 5000
_VALUE = np.dtype("<u4")


def signature(texts: Iterable[str]) -> bytes:
    """Empty for a text without words."""
    from datasketch import MinHash  # It loads SciPy, which no web process needs.

    # Stored signatures are compared with new ones, so the scheme must not follow the library's default.
    minhash = MinHash(PERMUTATIONS, scheme="affine32")
    shingles = _shingles(word for text in texts for word in words(text))
    while batch := list(itertools.islice(shingles, _SHINGLES_AT_ONCE)):
        minhash.update_batch(batch)
    return b"" if minhash.is_empty() else minhash.digest().astype(_VALUE).tobytes()


def band_keys(collection_id: UUID, minhash: bytes) -> list[int]:
    size = ROWS * _VALUE.itemsize
    bands = [minhash[number * size : (number + 1) * size] for number in range(BANDS)] if minhash else []
    digests = (hashlib.blake2b(band, digest_size=8, key=collection_id.bytes).digest() for band in bands)
    return [int.from_bytes(digest, "little", signed=True) for digest in digests]


def similarity(one: bytes, other: bytes) -> float:
    """An estimate of the share of their shingles that two texts have in common."""
    return float(np.mean(np.frombuffer(one, _VALUE) == np.frombuffer(other, _VALUE)))


def words(text: str) -> Iterator[str]:
    for word in words_of(text.casefold()):
        yield from word if is_unspaced(word) else [word]


def _shingles(sequence: Iterable[str]) -> Iterator[bytes]:
    last: list[str] = []
    for word in sequence:
        last = [*last[1 - SHINGLE_WORDS :], word]
        yield " ".join(last).encode()
