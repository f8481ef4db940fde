"""Finds people's names with a tagger that was trained on English news."""

import functools
from collections.abc import Iterator

import numpy as np
import regex
from anyascii import anyascii
from django.conf import settings

from rag_project.foundation.inference.runtime import LocalModel, local_model
from rag_project.foundation.inference.spec import Role
from rag_project.foundation.privacy.findings import NAME, WORD, Finding

WINDOW_TOKENS = 128
OVERLAP_TOKENS = 16
THRESHOLD = 0.5
_LATIN = regex.compile(r"\p{Latin}")
_CASUAL_QUESTION = regex.compile(r"(?:^|(?<=[:>.] ?))\p{Lu}?[^\p{Lu}.:>?\n]{1,200}\?", regex.M)
_TABLE_FILLER = regex.compile(r"\|[^\p{L}\n]*")  # Figures would cost most of the time that a table takes.


def tagger() -> LocalModel:
    return local_model(Role.TAGGER, settings.NAME_TAGGER)


def find_names(texts: list[str]) -> list[list[Finding]]:
    """One finding for each word of a name."""
    model = tagger()
    views = [_View(text) for text in texts]
    windows = [
        model.windows(view.text, None, WINDOW_TOKENS, OVERLAP_TOKENS) if view.may_name else []
        for view in views
    ]
    outputs = iter(model.run([window for group in windows for window in group]))
    person = np.array([label.endswith("PER") for label in model.spec.labels])
    found = []
    for view, group in zip(views, windows, strict=True):
        scores = np.zeros(len(view.text) + 1)
        for window in group:
            odds = np.exp(next(outputs)[1:-1])
            starts = [start for start, _ in window.offsets[1:-1]]
            np.maximum.at(scores, starts, odds[:, person].sum(axis=1) / odds.sum(axis=1))
        found.append(list(view.names(scores)))
    return found


class _View:
    """A text as the tagger reads best: in Latin letters, with capitals where a newspaper would put them."""

    def __init__(self, source: str) -> None:
        self._words = list(WORD.finditer(source))
        self._spans: list[tuple[int, int]] = []
        casual = {word.start() for question in _casual_questions(source) for word in question}
        pieces: list[str] = []
        position = length = 0
        for index, word in enumerate(self._words):
            gap = _TABLE_FILLER.sub(", ", source[position : word.start()])
            shown = self._recased(index, word.start() in casual)
            pieces += (gap, shown)
            position, length = word.end(), length + len(gap) + len(shown)
            self._spans.append((length - len(shown), length))
        self.text = "".join(pieces) + _TABLE_FILLER.sub(", ", source[position:])
        self.may_name = not self.text.islower() and bool(self._words)

    def _recased(self, index: int, casual: bool) -> str:
        word = self._words[index][0]
        if not (word.isascii() or _LATIN.match(word)):
            word = anyascii(word)
        if word.islower():
            proper = not is_common(word) and (casual or (len(word) > 2 and _is_one_token(word.capitalize())))
            return word.capitalize() if proper else word
        neighbours = self._words[max(index - 1, 0) : index] + self._words[index + 1 : index + 2]
        # A word in capitals that stands alone is an abbreviation.
        return word.capitalize() if word.isupper() and any(w[0][0].isupper() for w in neighbours) else word

    def names(self, scores: np.ndarray) -> Iterator[Finding]:
        """The tagger was trained to label the first piece of each word."""
        tagged = [False, *(scores[start] > THRESHOLD for start, _ in self._spans), False]
        for index, (word, (start, _)) in enumerate(zip(self._words, self._spans, strict=True), 1):
            beside_name = tagged[index - 1] or tagged[index + 1]
            if tagged[index] and (
                beside_name or (self.text[start : start + 1].isupper() and len(word[0]) > 1)
            ):
                yield Finding(*word.span(), NAME, is_common(word[0]))


def _casual_questions(text: str) -> Iterator[list[regex.Match]]:
    """The words of each English question that was typed without capitals."""
    for question in _CASUAL_QUESTION.finditer(text) if "?" in text else ():
        words = list(WORD.finditer(text, *question.span()))
        if sum(len(word[0]) for word in words if is_common(word[0])) * 3 >= sum(
            len(word[0]) for word in words
        ):
            yield words


def is_common(word: str) -> bool:
    """The tagger's vocabulary keeps case, so its lower-case entries are a list of ordinary English words."""
    return _is_one_token(word.lower())


@functools.lru_cache(50_000)
def _is_one_token(word: str) -> bool:
    return word.isascii() and len(tagger().windows(word)[0]) == 3  # With the two that frame every input.
