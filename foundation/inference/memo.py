"""Remembers what a model made of a text. It keeps the text's hash, and never the text."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

Value = TypeVar("Value")

_memos: list["Memo[Any]"] = []


class Memo(Generic[Value]):
    def __init__(self, size: int) -> None:
        self._values: LRUCache[bytes, Value] = LRUCache(size)
        self._lock = threading.Lock()
        _memos.append(self)

    def get(
        self, context: object, texts: Sequence[str], compute: Callable[[list[str]], list[Value]]
    ) -> list[Value]:
        """One value for each text. `compute` gets all those that are new in this context, in one call."""
        hashes = [hashlib.sha256(repr((context, text)).encode()).digest() for text in texts]
        with self._lock:
            values = {key: self._values[key] for key in hashes if key in self._values}
        new = {key: text for key, text in zip(hashes, texts, strict=True) if key not in values}
        if new:
            values |= zip(new, compute(list(new.values())), strict=True)
            with self._lock:
                self._values.update(values)
        return [values[key] for key in hashes]

    def clear(self) -> None:
        with self._lock:
            self._values.clear()


def clear_memos() -> None:
    for memo in _memos:
        memo.clear()
