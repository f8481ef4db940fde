"""Tells what kind of reply is wanted, from the frame of a message: what is left without its subject.

`benchmarks/fitting/intents.py` learns the frames' words and all weights from examples.
"""

import re
from enum import StrEnum, auto
from itertools import combinations, pairwise

import numpy as np

from answers.understanding.meanings import vectors_of
from foundation.inference.weights import fitted_weights

# "words" has the log-odds that a word belongs to the subject. The others have one weight for each intent.
WEIGHTS = fitted_weights(__file__)
SURE = 0.8  # To give a list or a greeting in place of an answer is worse than the reverse.
MOST_WORDS = 30
UNKNOWN_WORD = 2.0  # Its log-odds.
BLANK = "x"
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
    # A subject may be a frame's word too, as in "which documents mention reports".
    return intent, subject if subject or intent is Intent.SUMMARY else WORD.findall(question)[-1]


def frame_of(question: str) -> list[str]:
    """One blank stands for each run of other words, so that no subject can sway the verdict."""
    words = (word if word in WEIGHTS["words"] else BLANK for word in WORD.findall(question.casefold()))
    return _BLANKS.sub(BLANK, " ".join(words)).split()


def phrases_in(frame: list[str]) -> set[str]:
    """Its words and their pairs. Every frame has the marks for its start and its end."""
    marked = ["^", *frame, "$"]
    return {*marked, *map(" ".join, pairwise(marked))}


def _subject_of(question: str) -> str:
    """The likeliest run of words."""
    words = list(WORD.finditer(question))
    totals = np.cumsum([0, *(WEIGHTS["words"].get(word[0].casefold(), UNKNOWN_WORD) for word in words)])
    start, end = max(combinations(range(len(totals)), 2), key=lambda run: totals[run[1]] - totals[run[0]])
    return question[words[start].start() : words[end - 1].end()] if totals[end] > totals[start] else ""
