"""A question's words, which of them are accounted for, and what they mean."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from django.conf import settings

from answers.gate.entailment import judge
from foundation.inference.memo import Memo
from foundation.inference.runtime import embed_query
from ingestion.index.terms import word_terms
from ingestion.text.function_words import FUNCTION_WORDS

_WORD = re.compile(r"[^\W_]+(?:(?<=\d)[.,]\d+)*")
# Verbs and nouns that say nothing of their own about a table.
_LIGHT = """get got gets receive received earn earned make made take took hold held come came belong belongs list listed
show shown give tell find name named called contain contains include includes included located based appear appears
table sheet spreadsheet file chart all every overall altogether ever only currently just know need want use used"""
# These change what is asked, so a question that has one must account for it.
_WEIGHTY = "between both but than each why out if or"
_EMPTY = (FUNCTION_WORDS | set(_LIGHT.split())) - set(_WEIGHTY.split())
NEAR = 0.35  # In meaning, on a scale from unrelated words, at 0, to the same word, at 1.
IMPLIED = 0.85

_vectors: Memo[np.ndarray] = Memo(20_000)


class AskedWord(NamedTuple):
    text: str  # In lower case.
    term: str
    start: int
    end: int

    @property
    def is_content(self) -> bool:
        return self.text not in _EMPTY


class Question:
    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language
        self.words = words_in(text, language)
        self.rest = text  # With blanks in place of what is accounted for.

    def take(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + " " * (end - start) + self.rest[end:]

    def take_before(self, start: int, pattern: str) -> bool:
        """Takes such a word if only small ones stand between it and this place."""
        small = r"(?: +(?:in|on|at|of|for|from|by|to|an?|the|have|be|been))* +$"
        if found := re.search(rf"(?i)\b{pattern}{small}", self.rest[:start]):
            self.take(found.start(), start)
        return bool(found)

    def take_or_beside(self, start: int, end: int) -> None:
        """Any other "or" stays unaccounted for: it offers a choice, or joins unlike conditions."""
        if not self.take_before(start, "or") and (found := re.match(r" +or\b", self.rest[end:])):
            self.take(end, end + found.end())

    def with_word(self, word: AskedWord, other: str) -> str:
        return self.text[: word.start] + other + self.text[word.end :]

    def is_grouping(self, start: int) -> bool:
        return bool(re.search(r"(?i)\b(?:by|per|each) $", self.text[:start]))

    def is_free(self, word: AskedWord) -> bool:
        return self.rest[word.start] != " "

    def free_words(self) -> list[AskedWord]:
        return [word for word in self.words if word.is_content and self.is_free(word)]

    def find(self, pattern: str) -> Iterator[re.Match[str]]:
        return re.finditer(rf"(?i)\b(?:{pattern})(?!\w)", self.rest)

    def terms(self, *texts: str) -> set[str]:
        return {word.term for text in texts for word in words_in(text, self.language) if word.is_content}


def words_in(text: str, language: str) -> list[AskedWord]:
    found = ((match, word_terms(match[0], language)) for match in _WORD.finditer(text))
    return [AskedWord(match[0].lower(), terms[0], *match.span()) for match, terms in found if terms]


def likeness(text: str, others: Sequence[str]) -> np.ndarray:
    """How near in meaning each of the others is. Embedders differ in what they give to unrelated words."""
    model = settings.EMBEDDER
    texts = [each.lower()[:200] for each in (text, "invoice", "glacier", *others)]
    vector, first, second, *rest = _vectors.get(
        model, texts, lambda new: [embed_query(model, each) for each in new]
    )
    floor = first @ second
    return (np.array(rest).reshape(len(rest), len(vector)) @ vector - floor) / (1 - floor)


def nearest(word: str, names: Sequence[str]) -> int | None:
    """An embedder puts "tax" as near to "revenue" as "sales", so what it finds is only a candidate."""
    near = likeness(word, names)
    return int(near.argmax()) if near.max(initial=0) >= NEAR else None


def implies(text: str, other: str) -> bool:
    """Of two questions: whether the answer to the first also answers the other."""
    return judge(settings.JUDGE, " ".join(text.split()), other).entailment >= IMPLIED
