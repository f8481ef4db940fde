"""The terms by which a question may name a document: its file name, title, metadata and opening."""

import re
from collections.abc import Iterator
from enum import IntEnum
from pathlib import PurePath
from typing import Any

from ingestion.index.terms import word_terms, words_of
from ingestion.text.dates import YEAR

OPENING_CHARACTERS = 3000  # About a first page.
_YEAR = re.compile(rf"(?<!\d){YEAR}(?!\d)")


class NamedIn(IntEnum):
    """Where a name stands. It is stored as a posting's position."""

    LABEL = 0  # The file name, the title, or metadata that someone gave.
    OPENING = 1


def name_term(term: str) -> str:
    """No word has a space, so these never meet the terms of the text."""
    return f"name {term}"


def period_term(year: str) -> str:
    return f"period {year}"


def years_in(text: str) -> list[str]:
    return _YEAR.findall(text)


def joined_words(words: list[str]) -> Iterator[tuple[int, int, str]]:
    """Runs of two or three words as one, with their range. "Blue Ridge" then meets BLUERIDGE.pdf."""
    for length in (2, 3):
        for start in range(len(words) - length + 1):
            yield start, start + length, "".join(words[start : start + length])


def name_terms(name: str, metadata: dict[str, Any], opening: str, language: str) -> list[list[str]]:
    """The terms of each `NamedIn`."""
    fields = metadata.get("fields", {}).values()
    values = [*(metadata.get(key, "") for key in ("title", "doc_type", "department", "date")), *fields]
    labels = [re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])", " ", PurePath(name).stem), PurePath(name).stem]
    labels += [
        " ".join(value) if isinstance(value, list) else value for value in [*values, metadata.get("tags", [])]
    ]
    return [[term for label in labels for term in _terms(label, language)], _terms(opening, language)]


def _terms(text: str, language: str) -> list[str]:
    words = words_of(text)
    terms = [term for word in words for term in word_terms(word, language)]
    names = [
        joined for start, end, joined in joined_words(words) if all(w[0].isupper() for w in words[start:end])
    ]
    terms += [term for joined in names for term in word_terms(joined, language)[:1]]
    return [name_term(term) for term in terms]
