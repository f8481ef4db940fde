"""Has the reader model point at the words that answer. It reads English only."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from django.conf import settings

from foundation.inference.memo import Memo
from foundation.inference.runtime import local_model
from foundation.inference.spec import Role
from ingestion.index.terms import terms_of
from ingestion.text.chunking import last_heading
from ingestion.text.sentences import Span
from retrieval.passages import Passage
from retrieval.question.query import subject_words

WINDOW, OVERLAP = 512, 64  # Tokens.
LONGEST_SPAN = 40  # Tokens.
_WORD_START = re.compile(r"[^\s(\[\"“‘—/]*\Z")
_WORD_END = re.compile(r"\w*")
_MARKER = re.compile(r"^(?:[-*•] |\d{1,2}(?:\.\d{1,2})*[.)]? (?=[A-Z]))")  # A bullet, or a clause's number.
_PUNCTUATED = re.compile(r"[.!?:;,]\W*(?:\[\d+\])*\Z")


class Reading(NamedTuple):
    passage: Passage
    sentence: Span
    answer: Span
    margin: float  # The logit of this answer, less that of "no answer".


class _Tokens(NamedTuple):
    """Those of the text in one window."""

    offsets: np.ndarray
    logits: np.ndarray  # Of an answer's start and end, less those of "no answer".


class _Prose(NamedTuple):
    """A passage as the model reads it."""

    text: str
    shifts: dict[Span, int]  # For each sentence, from offsets in this text to those in the passage.


memo: Memo[list[_Tokens]] = Memo(1000)


def read(question: str, passages: Sequence[Passage]) -> list[Reading]:
    """The likeliest answer in each sentence."""
    question = _unaccented(question.rstrip("?. ") + "?")
    proses = [_prose_of(passage, question) for passage in passages]
    windows = memo.get(question, [_unaccented(prose.text) for prose in proses], partial(_run, question))
    return [
        reading
        for passage, prose, own in zip(passages, proses, windows, strict=True)
        for tokens in own
        for reading in _readings(passage, prose, tokens)
    ]


def _prose_of(passage: Passage, question: str) -> _Prose:
    """The model learned on running text. Line breaks, bullets and tables make it doubt plain answers."""
    text = heading_of(passage, question)
    shifts: dict[Span, int] = {}
    for start, end in passage.sentences:
        sentence = _MARKER.sub("", passage.text[start:end])
        if f". {sentence}. " not in f". {text}" or shifts:  # Else it is the heading again.
            shifts[start, end] = end - len(sentence) - len(text)
            text += f"{sentence} " if _PUNCTUATED.search(sentence) else f"{sentence}. "
    return _Prose(text.rstrip(), shifts)


def _run(question: str, texts: list[str]) -> list[list[_Tokens]]:
    model = local_model(Role.READER, settings.READER)
    windows = [model.windows(text, question, WINDOW, OVERLAP) for text in texts]
    outputs = iter(model.run([window for own in windows for window in own]))
    return [
        [
            _Tokens(np.array(window.offsets, np.int32)[in_text], (logits - logits[0])[in_text])
            for window, logits in zip(own, outputs, strict=False)
            for in_text in [np.array(window.sequence_ids) == 1]
        ]
        for own in windows
    ]


def heading_of(passage: Passage, question: str) -> str:
    """It often names the subject, which the text takes for granted. So may the title, if the question has it."""
    names = [last_heading(passage.section or passage.title)]
    asked = set(terms_of(" ".join(subject_words(question)), "en"))
    if asked.intersection(terms_of(passage.title, "en")).difference(terms_of(passage.text, "en")):
        names.insert(0, passage.title)
    return "".join(f"{_MARKER.sub('', name).replace('_', ' ')}. " for name in dict.fromkeys(names) if name)


def _unaccented(text: str) -> str:
    """Askers leave accents out, and to the model "Herve" is not "Hervé". Offsets stay as they are."""
    return "".join(unicodedata.normalize("NFD", character)[0] for character in text)


def _readings(passage: Passage, prose: _Prose, window: _Tokens) -> Iterator[Reading]:
    for sentence, shift in prose.shifts.items():
        starts, ends = window.offsets.T + shift
        first_word = sentence[1] - len(_MARKER.sub("", passage.text[slice(*sentence)]))
        tokens = np.flatnonzero((ends > first_word) & (ends <= sentence[1]))
        if not tokens.size:
            continue
        length = tokens[None, :] - tokens[:, None]
        sums = window.logits[tokens, 0][:, None] + window.logits[tokens, 1][None, :]
        sums[(length < 0) | (length >= LONGEST_SPAN)] = -np.inf
        first, last = np.unravel_index(sums.argmax(), sums.shape)
        span = int(starts[tokens[first]]), int(ends[tokens[last]])
        yield Reading(passage, sentence, _whole_words(passage.text, span, sentence), float(sums.max()))


def _whole_words(text: str, span: Span, sentence: Span) -> Span:
    """Tokens are often pieces of words."""
    before = _WORD_START.search(text, sentence[0], max(span[0], sentence[0]))
    after = _WORD_END.match(text, span[1], sentence[1])
    assert before and after  # Both patterns match nothing, too.
    return before.start(), after.end()
