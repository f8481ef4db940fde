"""Finds people's names with a tagger that was trained on English news."""

from collections.abc import Iterator

import numpy as np
import regex
from anyascii import anyascii

from foundation.privacy.findings import NAME, WORD, Finding
from foundation.privacy.vocabulary import ENGLISH, is_common, is_proper_noun, language_of, stop_words, tagger

WINDOW_TOKENS = 128
OVERLAP_TOKENS = 16
LIKELY = 0.3  # Low, because a missed name costs more than a masked word.
SURE = 0.9  # For an ordinary word, or a lone one in another language: there a capital misleads the tagger.
_LATIN = regex.compile(r"\p{Latin}")
_CASUAL_QUESTION = regex.compile(r"(?:^|(?<=[:>.] ?))\p{Lu}?[^\p{Lu}.:>?\n]{1,200}\?", regex.M)
_CELL_FILLER = regex.compile(r"\|[^\n]*")  # Figures would cost most of the time that a table takes.
# German gives every noun a capital. One of these before it shows that it is not a name.
_DETERMINER = regex.compile(
    r"d(?:e[mnrs]|ie|as)|(?:k?ein|sein|ihr|dies|jed|welch|viel|all)(?:e[mnrs]?)?|[iav]o?m|zu[mr]|beim",
    regex.I,
)


def find_names(texts: list[str]) -> list[list[Finding]]:
    """One finding for each word of a name."""
    model = tagger()
    views = [_View(text) for text in texts]
    windows = [
        model.windows(v.text, None, WINDOW_TOKENS, OVERLAP_TOKENS) if v.may_name else [] for v in views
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
        self._source = source
        self._words = list(WORD.finditer(source))
        self._language = language_of([word[0] for word in self._words])
        self._casual = _casual_words(source) if self._language == ENGLISH else set()
        self._shown = [self._recased(index) for index in range(len(self._words))]
        self._starts: list[int] = []
        pieces: list[str] = []
        position = length = 0
        for word, shown in zip(self._words, self._shown, strict=True):
            gap = _gap(source[position : word.start()], shown)
            pieces += (gap, shown)
            self._starts.append(length + len(gap))
            position, length = word.end(), length + len(gap) + len(shown)
        self.text = "".join(pieces) + _gap(source[position:], "")
        self.may_name = any(shown[:1].isupper() for shown in self._shown)

    def _recased(self, index: int) -> str:
        word = self._words[index][0]
        if self._is_foreign_function_word(index) or self._is_german_noun(index):
            word = word.lower()
        elif word.islower() and self._language == ENGLISH and _LATIN.match(word) and not is_common(word):
            if self._words[index].start() in self._casual or is_proper_noun(word):
                word = word.capitalize()
        elif word.isupper() and any(other[0][0].isupper() for other in self._around(index)):
            word = word.capitalize()  # Alone, it would be an abbreviation.
        return word if word.isascii() or _LATIN.match(word) else anyascii(word)

    def _is_foreign_function_word(self, index: int) -> bool:
        word = self._words[index][0]
        return self._language != ENGLISH and len(word) > 1 and word.lower() in stop_words()[self._language]

    def _is_german_noun(self, index: int) -> bool:
        if self._language != "de" or not self._joined(index - 1):
            return False
        first_name = self._joined(index) and self._words[index + 1][0][0].isupper()
        return bool(_DETERMINER.fullmatch(self._words[index - 1][0])) and not first_name

    def _around(self, index: int) -> list[regex.Match]:
        return self._words[max(index - 1, 0) : index] + self._words[index + 1 : index + 2]

    def _joined(self, index: int) -> bool:
        """Whether this word and the next could be parts of one name."""
        if not 0 <= index < len(self._words) - 1:
            return False
        gap = self._source[self._words[index].end() : self._words[index + 1].start()]
        return gap in (" ", "-", "_", "'", "’") or (gap in (".", ". ") and len(self._words[index][0]) == 1)

    def names(self, scores: np.ndarray) -> Iterator[Finding]:
        """The tagger was trained to label the first piece of each word."""
        first = 0
        for index in range(len(self._words)):
            if scores[self._starts[index]] < LIKELY:
                first = index + 1
            elif not (self._joined(index) and scores[self._starts[index + 1]] >= LIKELY):
                for word in self._name(first, index, scores):
                    yield Finding(word.start(), word.end(), NAME, is_common(word[0]))
                first = index + 1

    def _name(self, first: int, last: int, scores: np.ndarray) -> list[regex.Match]:
        """A run of tagged words, from its first capital to its last, and a surname that the tagger left off."""
        capitals = [index for index in range(first, last + 1) if self._shown[index][:1].isupper()]
        sure = {index for index in capitals if scores[self._starts[index]] > SURE}
        if (
            capitals
            and len(capitals) != 2
            and capitals[0] not in sure
            and is_common(self._shown[capitals[0]])
        ):
            del capitals[0]  # A heading by itself, or the "Ask" of "Ask Ann Lind".
        if all(len(self._shown[index]) == 1 for index in capitals):
            return []
        first, last = capitals[0], capitals[-1]
        if self._language != ENGLISH:
            proper_noun = self._language != "de" and self._joined(first - 1)  # A capital inside a sentence.
            return self._words[first : last + 1] if last > first or sure or proper_noun else []
        if self._joined(last) and self._shown[last + 1].istitle() and not is_common(self._shown[last + 1]):
            last += 1
        return self._words[first : last + 1]


def _gap(between: str, next_word: str) -> str:
    """The tokenizer drops line breaks, which would run a name into the label on the next line."""
    if between == "_":
        return " "  # As in a file's name.
    if "|" in between:
        return _CELL_FILLER.sub(" | ", between)
    return between.replace("\n", ". ") if between.isspace() and next_word[:1].isupper() else between


def _casual_words(text: str) -> set[int]:
    """Where the words start in questions that were typed without capitals."""
    questions = _CASUAL_QUESTION.finditer(text) if "?" in text else ()
    return {word.start() for question in questions for word in WORD.finditer(text, *question.span())}
