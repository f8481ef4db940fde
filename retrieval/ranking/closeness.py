"""What only a passage's text can tell: how close together the question's words stand in it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ingestion.index.terms import is_unspaced, word_terms, words_of
from ingestion.index.texts import keyword_text
from ingestion.text.chunking import SECTION_SEPARATOR
from ingestion.text.function_words import FUNCTION_WORDS
from ingestion.text.sentences import sentence_spans
from retrieval.passages import Passage
from retrieval.question.query import Query

_ROW_LABEL = re.compile(r"^\| ([^|]+) \|", re.MULTILINE)


class Closeness(NamedTuple):
    pairs: float  # The weight of the question's neighbouring words that are neighbours here too.
    together: float  # The greatest share of the question's weight that one sentence or row has.
    heading: float  # How fully the question names one of its headings.
    row: float  # The same for the names of its table rows.


def closeness(query: Query, weights: dict[str, float], passage: Passage) -> Closeness:
    language, text = passage.language, keyword_text(passage.section, passage.text)
    asked = {pair for part in (query.asked, query.hints) for pair in _pairs(_words(part, language))}
    sentences = [_words(text[start:end], language) for start, end in sentence_spans(text)]
    shared = asked.intersection(pair for words in sentences for pair in _pairs(words))
    held = (weights.keys() & {term for terms in words for term in terms} for words in sentences)
    return Closeness(
        sum(weights.get(term, 0) for pair in shared for term in pair) / 2,
        max((sum(map(weights.__getitem__, terms)) for terms in held), default=0)
        / (sum(weights.values()) or 1),
        max(_named(_words(h, language), weights) for h in passage.section.split(SECTION_SEPARATOR)[-2:]),
        max((_named(_words(h, language), weights) for h in _ROW_LABEL.findall(passage.text)), default=0),
    )


def _named(heading: list[tuple[str, ...]], weights: dict[str, float]) -> float:
    """One word in common is chance, and a year says nothing of the subject."""
    shared = {terms[0] for terms in heading if terms and terms[0] in weights and not terms[0].isdigit()}
    return (len(shared) / len(heading)) ** 2 if len(shared) > 1 else 0


def has_phrase(passage: Passage, phrase: str) -> bool:
    """The same words in the same order, whatever their case and the marks between and inside them."""
    wanted = _plain(phrase)
    edge = "" if is_unspaced(wanted) or is_unspaced(wanted[-1:]) else " "
    return f"{edge}{wanted}{edge}" in f" {_plain(keyword_text(passage.section, passage.text))} "


def _plain(text: str) -> str:
    words = (word.casefold().removesuffix("'s").removesuffix("’s") for word in words_of(text))
    return " ".join(word if word.isalnum() else "".join(filter(str.isalnum, word)) for word in words)


def _words(text: str, language: str) -> list[tuple[str, ...]]:
    """Each word's terms."""
    return [word_terms(word, language) for word in words_of(text) if word.casefold() not in FUNCTION_WORDS]


def _pairs(words: list[tuple[str, ...]]) -> Iterator[tuple[str, str]]:
    return pairwise(terms[0] for terms in words if terms)
