"""Has the reader model point at the words that answer. It reads English only."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from django.conf import settings

from foundation.inference.memo import Memo
from foundation.inference.runtime import local_model
from foundation.inference.spec import Role

LONGEST_SPAN = 40  # Tokens.
LOWEST_MARGIN = -10.0  # Further down, the reader is as often put off by the wording as by the facts.
_WORD_START = re.compile(r"[^\s(\[\"“‘—/]*\Z")
_WORD_END = re.compile(r"\w*")


class Pointed(NamedTuple):
    margin: float  # The logit of this answer, less that of "no answer".
    words: str = ""


memo: Memo[tuple[np.ndarray, np.ndarray]] = Memo(1000)


def answers_in(question: str, texts: Sequence[Sequence[str]]) -> list[list[Pointed]]:
    """The likeliest answer in each sentence of each text."""
    question = _unaccented(as_question(question))
    tokens = memo.get(question, [_unaccented(" ".join(text)) for text in texts], partial(_run, question))
    return [list(_pointed(text, *own)) for text, own in zip(texts, tokens, strict=True)]


def as_question(text: str) -> str:
    """The models learned on questions that end in a question mark."""
    return text.rstrip("?. ") + "?"


def _run(question: str, texts: list[str]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each token's offsets, and its logits of starting and ending an answer, less those of "no answer"."""
    model = local_model(Role.READER, settings.READER)
    inputs = [model.windows(text, question)[0] for text in texts]
    return [
        (np.array(window.offsets, np.int32)[in_text], (logits - logits[0])[in_text])
        for window, logits in zip(inputs, model.run(inputs), strict=True)
        for in_text in [np.array(window.sequence_ids) == 1]
    ]


def _pointed(sentences: Sequence[str], offsets: np.ndarray, logits: np.ndarray) -> Iterator[Pointed]:
    starts = accumulate((len(sentence) + 1 for sentence in sentences), initial=0)
    for sentence, start in zip(sentences, starts, strict=False):
        tokens = np.flatnonzero((offsets[:, 1] > start) & (offsets[:, 1] <= start + len(sentence)))
        if not tokens.size:
            yield Pointed(LOWEST_MARGIN)
            continue
        length = tokens[None, :] - tokens[:, None]
        sums = logits[tokens, 0][:, None] + logits[tokens, 1][None, :]
        sums[(length < 0) | (length >= LONGEST_SPAN)] = -np.inf
        first, last = tokens[list(np.unravel_index(sums.argmax(), sums.shape))]
        words = _whole_words(sentence, max(offsets[first, 0] - start, 0), offsets[last, 1] - start)
        yield Pointed(max(float(sums.max()), LOWEST_MARGIN), words)


def _unaccented(text: str) -> str:
    """Askers leave accents out, and to the model "Herve" is not "Hervé". Offsets stay as they are."""
    return "".join(unicodedata.normalize("NFD", character)[0] for character in text)


def _whole_words(text: str, start: int, end: int) -> str:
    """Tokens are often pieces of words."""
    before, after = _WORD_START.search(text, 0, start), _WORD_END.match(text, end)
    assert before and after  # Both patterns match nothing, too.
    return text[before.start() : after.end()]
