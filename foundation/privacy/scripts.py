"""Scripts without capitals, such as Chinese, Arabic and Hindi, in which the tagger cannot find names."""

from collections.abc import Iterator

import regex

from foundation.privacy.findings import NAME, WORD, Finding

# ª and º are caseless too, but belong to Latin text.
_LETTER = r"[\p{Lo}--\p{Latin}]"
_RUN = regex.compile(rf"{_LETTER}(?:[ ·・\u200c\u200d]?[{_LETTER}\p{{M}}\p{{Lm}}])*", regex.V1)
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_SENTENCE_ENDS = tuple("。？！؟।?")
LONGEST_NAME = 24  # In letters. A character of Chinese, Japanese or Korean counts as three.


def has_unreadable_prose(text: str) -> bool:
    """Whether it has sentences in such a script. Names in them cannot be told from other words."""
    return any(unreadable_prose(text))


def unreadable_prose(text: str) -> Iterator[Finding]:
    return _runs(text, in_prose=True)


def possible_names(text: str) -> Iterator[Finding]:
    """Every phrase in such a script, where it stands alone or inside other text."""
    return _runs(text, in_prose=False)


def _runs(text: str, in_prose: bool) -> Iterator[Finding]:
    start = 0
    for line in text.split("\n"):
        if not line.isascii() and _is_prose(line) == in_prose:
            yield from (Finding(start + run.start(), start + run.end(), NAME) for run in _RUN.finditer(line))
        start += len(line) + 1


def _is_prose(line: str) -> bool:
    runs = list(_RUN.finditer(line))
    sizes = [len(run[0]) + 2 * len(_UNSPACED.findall(run[0])) for run in runs]
    if sum(sizes) <= sum(map(len, WORD.findall(line))):
        return False
    return max(sizes) > LONGEST_NAME or any(line.startswith(_SENTENCE_ENDS, run.end()) for run in runs)
