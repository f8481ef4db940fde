"""Undoes line breaks. The document's own spelling says whether a hyphen before one is real."""

import re
from collections.abc import Sequence

import numpy as np

from ingestion.readers.pdf.layout import PageLayout
from ingestion.text.blocks import Word

_HYPHENS = "-\u2010\u00ac"
_PUNCTUATION = ".,;:!?()[]\"'“”‘’«»"
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uff9f]")
_CONJUNCTIONS = frozenset(("and", "or", "und", "oder"))  # As in "short- and long-term".


class LineBreaks:
    def __init__(self, layouts: Sequence[PageLayout]) -> None:
        self._vocabulary: set[str] = set()
        broken: list[tuple[str, str]] = []
        for layout in layouts:
            words = " ".join([part.text for part in layout.parts]).lower().split(" ")
            for index in np.flatnonzero(layout.places["ends_line"][:-1]).tolist():
                if words[index].endswith(tuple(_HYPHENS)):
                    broken.append(
                        (words[index][:-1].strip(_PUNCTUATION), words[index + 1].strip(_PUNCTUATION))
                    )
                    words[index] = words[index + 1] = ""
            self._vocabulary.update(word.strip(_PUNCTUATION) for word in set(words))
        soft = sum(head + tail in self._vocabulary for head, tail in broken)
        real = sum(f"{head}-{tail}" in self._vocabulary for head, tail in broken)
        # Browsers and most word processors break lines only at hyphens that were typed.
        self._hyphenates = real < 2 * soft + 3

    def undone(self, words: list[Word]) -> list[Word]:
        """The same words, as one line."""
        for index, word in enumerate(words[:-1]):
            if word.after == "\n":
                text, after = self._joint(word.text, words[index + 1].text)
                words[index] = word._replace(text=text, after=after)
        return words

    def _joint(self, head: str, tail: str) -> tuple[str, str]:
        last = head[-1]
        if last == "\u00ad" or (_UNSPACED.match(last) and _UNSPACED.match(tail)):
            return head, ""
        if len(head) < 2 or not head[-2].isalnum() or not tail[0].isalnum():
            return head, " "
        if last in _HYPHENS and self._is_soft(head[:-1], tail):
            return head[:-1], ""
        return head, "" if last in "-\u2010–—/" and tail not in _CONJUNCTIONS else " "

    def _is_soft(self, head: str, tail: str) -> bool:
        if not (head[-1].isalpha() and tail[0].isalpha()) or (tail[0].isupper() != head.isupper()):
            return False
        head, tail = head.lower().strip(_PUNCTUATION), tail.lower().strip(_PUNCTUATION)
        known = self._vocabulary
        if f"{head}-{tail}" in known:
            return False
        if head + tail in known:
            return True
        compound = "-" in tail or (head in known and tail in known and min(len(head), len(tail)) > 3)
        return self._hyphenates and not compound and tail not in _CONJUNCTIONS
