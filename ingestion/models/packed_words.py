"""Words' places as they are stored. They would be half of the database, and pack to a third without loss."""

import zlib

import numpy as np

from ingestion.text.blocks import PLACED_WORD


def pack_words(words: np.ndarray) -> bytes:
    """Each byte of the record in a row of its own, as its change from the word before, which is mostly 0."""
    if not len(words):
        return b""
    planes = np.frombuffer(words.tobytes(), np.uint8).reshape(len(words), -1).T
    return zlib.compress(np.diff(planes, prepend=np.uint8(0)).tobytes())


def unpack_words(packed: bytes | memoryview) -> np.ndarray:
    changes = np.frombuffer(zlib.decompress(packed) if packed else b"", np.uint8)
    planes = changes.reshape(PLACED_WORD.itemsize, -1).cumsum(axis=1, dtype=np.uint8)
    return np.frombuffer(planes.T.tobytes(), PLACED_WORD)
