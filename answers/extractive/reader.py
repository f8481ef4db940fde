"""Has the reader model point at the words that answer. It reads English only."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from django.conf import settings
from tokenizers import Encoding

from answers.extractive.statements import Statement, sentences_of
from ingestion.chunking import SECTION_SEPARATOR
from ingestion.sentences import Span
from rag_project.foundation.inference.runtime import local_model
from rag_project.foundation.inference.spec import Role
from retrieval.passages import Passage

WINDOW, OVERLAP = 384, 64  # Tokens. The model was trained on this length.
LONGEST_SPAN = 40  # Tokens.
_WORD_START = re.compile(r"[^\s(\[\"“‘—/]*\Z")
_WORD_END = re.compile(r"\w*")


class Reading(NamedTuple):
    statement: Statement
    margin: float  # The logit of its answer, less that of "no answer".


def read(question: str, passages: Sequence[Passage]) -> list[Reading]:
    """The likeliest answer in each sentence."""
    model = local_model(Role.READER, settings.READER)
    question = _unaccented(question.rstrip("?. ") + "?")
    inputs = [
        (passage, window)
        for passage in passages
        for window in model.windows(_unaccented(_heading(passage) + passage.text), question, WINDOW, OVERLAP)
    ]
    outputs = model.run([window for _, window in inputs])
    return [
        found for given, logits in zip(inputs, outputs, strict=True) for found in _readings(*given, logits)
    ]


def _heading(passage: Passage) -> str:
    """It often names the subject, which the text itself takes for granted."""
    return (passage.section or passage.title).split(SECTION_SEPARATOR)[-1].replace("_", " ") + ". "


def _unaccented(text: str) -> str:
    """Askers leave accents out, and to the model "Herve" is not "Hervé". Offsets stay as they are."""
    return "".join(unicodedata.normalize("NFD", character)[0] for character in text)


def _readings(passage: Passage, window: Encoding, logits: np.ndarray) -> Iterator[Reading]:
    starts, ends = np.array(window.offsets).T - len(_heading(passage))
    in_text = np.array(window.sequence_ids) == 1
    for start, end in sentences_of(passage):
        tokens = np.flatnonzero(in_text & (ends > start) & (ends <= end))
        if not tokens.size:
            continue
        length = tokens[None, :] - tokens[:, None]
        sums = logits[tokens, 0][:, None] + logits[tokens, 1][None, :]
        sums[(length < 0) | (length >= LONGEST_SPAN)] = -np.inf
        first, last = np.unravel_index(sums.argmax(), sums.shape)
        answer = _whole_words(
            passage.text, (int(starts[tokens[first]]), int(ends[tokens[last]])), (start, end)
        )
        yield Reading(Statement(passage, (start, end), answer), float(sums.max() - logits[0].sum()))


def _whole_words(text: str, span: Span, sentence: Span) -> Span:
    """Tokens are often pieces of words."""
    before = _WORD_START.search(text, sentence[0], max(span[0], sentence[0]))
    after = _WORD_END.match(text, span[1], sentence[1])
    assert before and after  # Both patterns match nothing, too.
    return before.start(), after.end()
