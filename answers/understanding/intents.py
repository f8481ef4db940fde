"""Tells what kind of reply is wanted, by how near in meaning the question's opening is to a few examples."""

import functools
from collections.abc import Sequence
from enum import Enum, auto

import numpy as np
from django.conf import settings

from foundation.inference.memo import Memo
from foundation.inference.runtime import embed_short_texts
from retrieval.question.query import subject_words

ALIKE, LOOSELY_ALIKE = 0.8, 0.7  # The cosines from which two short phrases say the same.
LONGEST_OPENING = 7  # Words.


class Intent(Enum):
    ANSWER = auto()
    GREETING = auto()
    DOCUMENTS = auto()  # Which documents there are on a subject.
    SUMMARY = auto()
    TOPIC = auto()  # Whatever is said on a subject. It is answered as if just the subject had been typed.


_OPENINGS = {
    Intent.DOCUMENTS: (
        "what documents do we have about",
        "which documents mention",
        "which files are about",
        "in which files is it mentioned",
        "list the documents on",
        "do we have any documents about",
        "find documents about",
    ),
    Intent.SUMMARY: (
        "summarize",
        "can you summarize",
        "give me a summary of",
        "give me an overview of",
        "what are the main points of",
        "what is this document about",
        "what are these documents about",
    ),
    Intent.TOPIC: ("what does it say about", "what do the documents say about", "tell me about"),
    # These sound like the above, and ask for a fact.
    Intent.ANSWER: ("what documents do I need", "which documents are required", "what documents must be"),
}
_GREETINGS = (
    "hello",
    "hi",
    "hey there",
    "good morning",
    "thanks",
    "thank you",
    "what can you do",
    "who are you",
)
_AT_HAND = ("it", "this", "this document", "this file", "these documents", "this collection", "everything")
_NEWEST = ("current", "currently", "latest", "last", "newest", "recent")

_vectors: Memo[np.ndarray] = Memo(5000)


def intent_of(question: str) -> tuple[Intent, str]:
    """With the rest of the question, which is the subject of a list or a summary."""
    words = question.split()
    plain = [word.casefold().strip("?!.,:;") for word in words[:LONGEST_OPENING]]
    if len(words) <= 4 and _likeness([" ".join(plain)], _GREETINGS)[0] > LOOSELY_ALIKE:
        return Intent.GREETING, ""
    # The first word may be a mere "please".
    spans = [(start, end) for start in (0, 1) for end in range(start + 1, len(plain) + 1)]
    # An opening that runs up to "about" is whole, so it goes before its own first words.
    whole = [(start, end) for start, end in spans if plain[end - 1] == "about" and words[end:]]
    for tried in (whole, spans):
        openings = [" ".join(plain[start:end]) for start, end in tried]
        likeness = {intent: _likeness(openings, examples) for intent, examples in _OPENINGS.items()}
        intent = max(likeness, key=lambda each: likeness[each].max(initial=0))
        is_told = intent is not Intent.ANSWER and (tried is whole or intent is not Intent.TOPIC)
        if is_told and likeness[intent].max(initial=0) >= ALIKE:
            return intent, " ".join(words[tried[likeness[intent].argmax()][1] :])
    return Intent.ANSWER, question


def means_what_is_at_hand(subject: str) -> bool:
    """Whether the subject of a summary is "this document" or the like, and names nothing."""
    return not subject or bool(_likeness([subject.casefold().strip("?!. ")], _AT_HAND)[0] > LOOSELY_ALIKE)


def asks_for_the_newest(question: str) -> bool:
    words = [word.casefold() for word in subject_words(question)[:12] if word.isalpha()]
    return bool(_likeness(words, _NEWEST).max(initial=0) > ALIKE)


def vectors_of(texts: Sequence[str]) -> np.ndarray:
    return np.array(
        _vectors.get(None, texts, functools.partial(embed_short_texts, settings.SENTENCE_EMBEDDER))
    )


def _likeness(texts: list[str], examples: tuple[str, ...]) -> np.ndarray:
    """Each text's cosine with its nearest example."""
    if not texts:
        return np.empty(0)
    return (vectors_of(texts) @ vectors_of(examples).T).max(axis=1)
