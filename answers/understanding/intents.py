"""Tells what kind of reply is wanted, from the frame of a message: what is left without its subject.

`benchmarks/fitting/intents.py` learns the frames' words and all weights from examples.
"""

import re
from enum import StrEnum, auto
from itertools import combinations, pairwise

import numpy as np

from answers.understanding.meanings import means_what_is_at_hand, vectors_of
from foundation.inference.weights import fitted_weights
from retrieval.question.query import is_set_in_capitals

# The log-odds that a word is in the subject, `before` it or `after` it; and the others by intent.
WEIGHTS = fitted_weights(__file__)
SURE = 0.8  # To give a list or a greeting in place of an answer is worse than the reverse.
MOST_WORDS = 30
UNKNOWN_WORD = 2.0  # Its log-odds.
LEAST_OF_A_SUBJECT = 2.0
BLANK, START, END = "x", "^", "$"
_QUOTES = '"“”„«»`'
WORD = re.compile(r"\w+(?:['’]\w+|[+#]*)")
_BLANKS = re.compile(
    rf"\b(?:the |an? )?{BLANK}(?:(?: \w{{2,3}}){{0,2}} {BLANK})*\b"
)  # With the small words among them.


class Intent(StrEnum):
    ANSWER = auto()
    GREETING = auto()
    DOCUMENTS = auto()  # Which documents there are on a subject.
    SUMMARY = auto()
    TOPIC = auto()  # Whatever is said on a subject.


def intent_of(question: str) -> tuple[Intent, str]:
    """With what to search for. That is empty where "it" or "everything" is to be summarized."""
    if not 0 < len(WORD.findall(question)) <= MOST_WORDS:
        return Intent.ANSWER, question
    frame = frame_of(question)
    logits = vectors_of([" ".join(frame)])[0] @ np.array(WEIGHTS["meaning"])
    odds = np.exp(logits + sum(np.array(WEIGHTS["phrases"].get(phrase, 0)) for phrase in phrases_in(frame)))
    intent = list(Intent)[odds.argmax()] if odds.max() > SURE * odds.sum() else Intent.ANSWER
    if intent in (Intent.ANSWER, Intent.GREETING):
        return intent, question if intent is Intent.ANSWER else ""
    subject = _subject_of(question)
    if intent is Intent.SUMMARY:
        return intent, "" if means_what_is_at_hand(subject) else subject
    return (intent, subject) if subject else (Intent.ANSWER, question)


def frame_of(question: str) -> list[str]:
    """One blank stands for each run of other words, so that no subject can sway the verdict."""
    typed = (w if is_set_in_capitals(w, question) else w.casefold() for w in WORD.findall(question))
    words = (word if word in WEIGHTS["words"] else BLANK for word in typed)
    return _BLANKS.sub(BLANK, " ".join(words)).split()


def phrases_in(frame: list[str]) -> set[str]:
    """Its words and their pairs. Every frame has the marks for its start and its end."""
    marked = [START, *frame, END]
    return {*marked, *map(" ".join, pairwise(marked))}


def _subject_of(question: str) -> str:
    """The likeliest run of words, by those in it and those on either side. It keeps its quotation marks."""
    found = list(WORD.finditer(question))
    words = [START, *(word[0].casefold() for word in found), END]
    totals = np.cumsum([WEIGHTS["words"].get(word, UNKNOWN_WORD) for word in words])

    def log_odds(run: tuple[int, int]) -> float:
        before, last = run
        sides = WEIGHTS["before"].get(words[before], 0) + WEIGHTS["after"].get(words[last + 1], 0)
        return totals[last] - totals[before] + sides

    first, last = run = max(combinations(range(len(found) + 1), 2), key=log_odds)
    start = len(question[: found[first].start()].rstrip(_QUOTES))
    end = len(question) - len(question[found[last - 1].end() :].lstrip(_QUOTES))
    return question[start:end] if log_odds(run) > LEAST_OF_A_SUBJECT else ""
