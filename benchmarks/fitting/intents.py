"""Fits the weights that tell a message's intent, writes them, and scores them on other messages.

python -m benchmarks.fitting.intents SHARED

The examples beside this file are model-written and model-labelled. Each has its subject in square brackets.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

import benchmarks.in_process  # isort: skip  # noqa: F401 - it sets Django up
from answers.understanding import intents
from answers.understanding.intents import END, START, WORD, Intent, frame_of, intent_of, phrases_in
from answers.understanding.meanings import vectors_of
from benchmarks.fitting.cases import save
from benchmarks.shared import HANDBOOKS, OWN_HANDBOOKS, Shared, argument_parser, print_header, print_row
from ingestion.text.function_words import FUNCTION_WORDS

PENALTY = 0.025  # On the squares of the weights.
PHRASE_SCALE = 0.25  # Beside the unit vector of a frame's meaning.
FEWEST_USES = 3  # Of a phrase.
COMMON_WORD = 5  # Uses. If it is in no subject, it is a frame's word.
FRAME_SHARE = 0.4  # So is a word with this share of its uses in frames.
BENEFIT_OF_DOUBT = 1.8  # Uses in a subject. A word that was in one frame by chance is still a subject's.
SHORT_FRAME = 4  # Words.
LEAST_LOG_ODDS = -1.5  # So that one small word does not cut "code of conduct" in two.
SUBJECT = re.compile(r"\[(.*)\]")


class Example(NamedTuple):
    intent: Intent
    marked: str

    @property
    def text(self) -> str:
        return SUBJECT.sub(r"\1", self.marked)

    @property
    def subject(self) -> str:
        return "".join(SUBJECT.findall(self.marked))


def examples_in(name: str) -> list[Example]:
    rows = (line.split("\t") for line in Path(__file__).with_name(name).read_text("utf-8").splitlines())
    return [Example(Intent(intent), marked) for intent, marked in rows]


def questions_of(shared: Shared, names: list[str]) -> list[Example]:
    files = (shared.folder_of(name) / "questions.jsonl" for name in names)
    questions = (each for file in files for each in shared.tool("metrics").read_questions(file))
    return [Example(Intent.ANSWER, each["question"]) for each in questions]


def fit_words(examples: list[Example]) -> None:
    def counts(texts: Iterable[str]) -> Counter[str]:
        return Counter(WORD.findall(" ".join(texts).casefold()))

    frames = [SUBJECT.sub("", each.marked) for each in examples if each.intent is not Intent.ANSWER]
    in_frames, in_subjects = counts(frames), counts(each.subject for each in examples)
    # A word that is in just one long frame is mostly chatter.
    in_short_frames = counts(frame for frame in frames if len(frame.split()) <= SHORT_FRAME)

    def is_of_frames(word: str, count: int) -> bool:
        is_no_chance = in_frames[word] > 1 or word in in_short_frames
        is_mostly_there = is_no_chance and in_frames[word] > max(in_subjects[word], FRAME_SHARE * count)
        return word in FUNCTION_WORDS or is_mostly_there or (count >= COMMON_WORD and not in_subjects[word])

    def log_odds(word: str) -> float:
        odds = (in_subjects[word] + BENEFIT_OF_DOUBT) / (in_frames[word] + 0.3)
        return round(max(math.log(odds), LEAST_LOG_ODDS), 1)

    every = sorted(counts(each.text for each in examples).items())
    intents.WEIGHTS["words"] = {word: log_odds(word) for word, count in every if is_of_frames(word, count)}


def fit_sides(examples: list[Example]) -> None:
    """How much likelier than others a word is to stand right before a subject, and right after one."""
    framed = [
        [WORD.findall(part) for part in SUBJECT.split(each.marked.casefold())]
        for each in examples
        if each.subject
    ]
    uses = Counter(word for parts in framed for word in (START, *chain(*parts), END))
    sides = {
        "before": Counter([START, *before][-1] for before, _, _ in framed),
        "after": Counter([*after, END][0] for _, _, after in framed),
    }
    for side, counts in sides.items():
        intents.WEIGHTS[side] = {
            word: round(math.log((counts[word] + 0.1) / (uses[word] + 1) / 0.1), 1)
            for word in sorted(uses)
            if uses[word] >= FEWEST_USES and word in {START, END, *intents.WEIGHTS["words"]}
        }


def fit_intents(examples: list[Example]) -> None:
    """A softmax regression."""
    frames = [frame_of(each.text) for each in examples]
    held = list(map(phrases_in, frames))
    uses = Counter(phrase for own in held for phrase in own)
    phrases = sorted(phrase for phrase, count in uses.items() if count >= FEWEST_USES)
    has_phrase = np.array([[phrase in own for phrase in phrases] for own in held])
    table = np.hstack([PHRASE_SCALE * has_phrase, vectors_of([" ".join(frame) for frame in frames])])
    truth = np.array([[each.intent is intent for intent in Intent] for each in examples])

    def loss_and_slope(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(table @ flat.reshape(-1, len(Intent)), axis=1)
        slope = (table.T @ (np.exp(logs) - truth)).ravel() + 2 * PENALTY * flat
        return PENALTY * flat @ flat - logs[truth].sum(), slope

    start = np.zeros(table.shape[1] * len(Intent))
    weights = minimize(loss_and_slope, start, jac=True, method="L-BFGS-B").x.reshape(-1, len(Intent))
    of_phrases = (PHRASE_SCALE * weights[: len(phrases)]).round(2).tolist()
    intents.WEIGHTS["phrases"] = dict(zip(phrases, of_phrases, strict=True))
    intents.WEIGHTS["meaning"] = weights[len(phrases) :].round(2).tolist()


def report(name: str, examples: list[Example]) -> None:
    told = [(each, *intent_of(each.text)) for each in examples]
    right = [(each, subject) for each, intent, subject in told if intent is each.intent]
    alike = sum(each.subject.casefold() in subject.casefold() for each, subject in right)
    print_row([name, len(examples), len(right), alike])


def main() -> None:
    shared = argument_parser(__doc__).parse_args().shared
    examples = examples_in("intents.tsv")
    fit_words(examples)  # Not on the handbooks, whose subjects are common enough to pass for frames.
    fit_sides(examples)
    keywords = [Example(Intent.ANSWER, each.subject) for each in examples if each.subject]
    fit_intents(examples + keywords + questions_of(shared, OWN_HANDBOOKS[:-1]))
    save(intents)
    print_header("Messages", "Number", "Told rightly", "With the whole subject")
    for intent in Intent:
        report(intent, [each for each in examples_in("intents_held_back.tsv") if each.intent is intent])
    for name in [*HANDBOOKS, "conversations", "wiki", "reports", "filings"]:
        report(name, questions_of(shared, [name]))


if __name__ == "__main__":
    main()
