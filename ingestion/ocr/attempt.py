"""One reading of a page, and how far to believe it."""

import re
from dataclasses import dataclass
from functools import cached_property

from ingestion.ocr.scan import Line, Paragraph
from ingestion.ocr.words import SURE, is_unspaced, words_in
from ingestion.text.blocks import DOUBTFUL, Word

_FIGURE = re.compile(r"[$€£(-]*\d[\d.,:/-]*\d[%).,]*")


@dataclass(frozen=True)
class Attempt:
    route: str
    angle: float
    size: tuple[int, int]  # Of the turned page.
    found: list[Paragraph]
    expected: int  # How many letters the page seems to have.

    @cached_property
    def letters(self) -> int:
        return sum(map(_letters, words_in(self.found)))

    @cached_property
    def sure_letters(self) -> int:
        """The score by which attempts are compared. Both engines can read sideways, which must not count."""
        sure = (word for word in words_in(self.found) if word.confidence >= SURE)
        return sum(_letters(word) for word in sure if not self._stands_on_end(word))

    @property
    def sure_share(self) -> float:
        return self.sure_letters / max(self.letters, 1)

    @property
    def is_good(self) -> bool:
        """Nearly everything on the page was found, and most of it is sure."""
        return self.sure_share > 0.8 and self.letters >= 0.9 * self.expected

    @property
    def is_illegible(self) -> bool:
        """As when the page is upside down, or in another script."""
        return self.letters > 5 and self.sure_share < 0.5

    @cached_property
    def paragraphs(self) -> list[Paragraph]:
        """Less the words that were imagined in pictures and dirt."""
        kept = ([_trimmed(line) for line in lines if _is_text(line)] for lines in self.found)
        return [lines for lines in kept if lines]

    @property
    def confidence(self) -> float | None:
        """The mean over letters, lowered when most of the page's text was not found at all."""
        words = list(words_in(self.paragraphs))
        if not words:
            return None
        share_found = (sum(map(_letters, words)) + 25) / (self.expected / 2 + 25)
        return round(_mean_confidence(words) * min(share_found, 1), 1)

    def _stands_on_end(self, word: Word) -> bool:
        left, top, right, bottom = word.box
        is_long = len(word.text) > 3 and not is_unspaced(word.text[0])
        return is_long and (bottom - top) * self.size[1] > 1.5 * (right - left) * self.size[0]


def _letters(word: Word) -> int:
    """An ideograph says as much as two letters, and has about as many separate marks."""
    return sum(1 + ("\u3400" <= character <= "\u9fff") for character in word.text if character.isalnum())


def _mean_confidence(words: list[Word]) -> float:
    return sum(word.confidence * len(word.text) for word in words) / sum(len(word.text) for word in words)


def _trimmed(line: Line) -> Line:
    """Less the specks in the margins, which Tesseract joins to the nearest line."""
    solid = [index for index, word in enumerate(line) if not _is_speck(word)] or [0, len(line)]
    first, last = solid[0], solid[-1]
    start = first if first and _stand_apart(line[first - 1], line[first]) else 0
    end = last + 1 if last + 1 < len(line) and _stand_apart(line[last + 1], line[last]) else len(line)
    return line[start:end]


def _is_speck(word: Word) -> bool:
    return word.confidence < DOUBTFUL and _letters(word) < 3 and not any(map(str.isdigit, word.text))


def _stand_apart(speck: Word, word: Word) -> bool:
    left, _, right, _ = word.box
    return max(speck.box[0] - right, left - speck.box[2]) > 3 * (right - left) / len(word.text)


def _is_text(line: Line) -> bool:
    """Imagined words are short and doubtful. Doubtful figures and long words stay, as hard to read."""
    longest, confidence = max(map(_letters, line)), _mean_confidence(line)
    if any(word.text in "☐☒" for word in line):
        return True
    if any(_FIGURE.fullmatch(word.text) for word in line) and confidence >= DOUBTFUL / 2:
        return True
    if longest < 3:
        is_lone_letter = len(line) == 1 and longest == 1 and line[0].text.isalpha()
        return confidence >= (95 if is_lone_letter else DOUBTFUL if line[0].text.isdigit() else SURE)
    has_sure_word = any(word.confidence >= SURE and _letters(word) > 2 for word in line)
    return has_sure_word or confidence >= DOUBTFUL * 0.75 or sum(_letters(word) > 3 for word in line) > 1
