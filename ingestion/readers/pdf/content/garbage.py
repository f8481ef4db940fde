"""Tells text from what a font with a missing or wrong character map makes of it."""

import re
import unicodedata

import numpy as np

from ingestion.text.cleaning import repair

UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_GAP_IN_WORD = re.compile(rf"\w{UNMAPPED.pattern}+\w|\ufffd[a-z]{{2}}|[^\W\d]{{2}}\ufffd")
_LATIN_WORD = re.compile("[a-z]{2,}")
_SHIFTED_SPACE = re.compile(r"[a-z~]=(?=[^\s=])")
_ACCENTED = re.compile("[\u00a1-\u02ff]")
# Marks that no language puts between the letters of its words.
_JUMBLED = re.compile(r"[!\"#$%&*+;<=>?@^`|~][!#$%&'()*+,;<>?@^`~]|[^\W_][!\"#$%;<>?@^`~][^\W_]")
_SCRIPTS_THAT_MIX = {"CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH"}

# Rough shares of a to z in languages that use the Latin alphabet. Every one of them fits these
# better as it is written than with its alphabet shifted.
_SHARES = np.array(
    [
        10,
        1.5,
        3,
        4,
        12,
        1.2,
        1.8,
        2,
        8,
        0.7,
        1.6,
        5,
        3,
        7.5,
        7,
        2.4,
        0.3,
        6.4,
        6.4,
        6.6,
        4,
        1.4,
        1,
        0.3,
        1.2,
        1,
    ]
)
_FIT_BY_SHIFT = np.log([np.roll(_SHARES / _SHARES.sum(), shift) for shift in range(26)])


def is_garbage(text: str, mono: bool = False) -> bool:
    """Judges the text of one font on one page, since a character map belongs to a font."""
    words = text.split()
    if _is_unmapped(words) or _is_shifted(text) or _has_shifted_spaces(text, words):
        return True
    if not mono and _is_jumbled(words):
        return True
    return not text.isascii() and _is_in_no_script(text)


def lacks_a_letter(word: str) -> bool:
    """Often a ligature that the font's map leaves out."""
    return len(word) > 3 and _GAP_IN_WORD.search(word) is not None


def _is_unmapped(words: list[str]) -> bool:
    """A lone unmapped glyph is a bullet or a symbol, so only longer words count."""
    letters = "".join([word for word in words if len(word) > 2])
    unmapped = len(UNMAPPED.findall(letters))
    return unmapped > 2 and unmapped > 0.15 * len(letters) and len(set(words)) + len(set(letters)) > 2


def _is_shifted(text: str) -> bool:
    # Each word counts once, so that a column of one abbreviation proves nothing.
    words = set(_LATIN_WORD.findall(text[:1500].lower()))
    letters = np.frombuffer("".join(words).encode(), np.uint8)
    if len(letters) < 5:
        return False
    fits = _FIT_BY_SHIFT @ np.bincount(letters - ord("a"), minlength=26)
    # Glyph numbers taken for characters are 29 too low in most fonts: "the" reads "WKH". Being so
    # common, this case takes less proof.
    if text.isupper() and fits[29 % 26] - fits[0] > 5 + 0.5 * len(letters):
        return True
    # The best shift must look like language, and not only less unlike it, as codes and tickers do.
    gain = fits.max() - fits[0]
    return len(letters) > 14 and gain > 8 + 0.3 * len(letters) and fits.max() > -3.05 * len(letters)


def _has_shifted_spaces(text: str, words: list[str]) -> bool:
    """Shifted 29 upwards, each space reads as an equals sign."""
    return text.count("=") > len(words) and len(_SHIFTED_SPACE.findall(text)) > max(
        len(words), len(text) / 15
    )


def _is_jumbled(words: list[str]) -> bool:
    long = [word for word in words[:150] if len(word) > 3]
    jumbled = [word for word in long if len(_JUMBLED.findall(word)) > len(word) // 12]
    letters = "".join(jumbled)
    return len(letters) > 30 and len(set(letters)) > 12 and len(letters) > 0.5 * sum(map(len, long))


def _is_in_no_script(text: str) -> bool:
    """Nearly all accents, as when Cyrillic is taken for Latin, or words that mix alphabets."""
    words = [word for word in text[:600].split() if len(word) > 3]
    foreign = [word for word in words if not word.isascii()]
    if len(foreign) < max(4, len(words) / 2):
        return False
    foreign = repair(" ".join(foreign)).split()
    letters = "".join(foreign)
    if len(_ACCENTED.findall(letters)) > 0.7 * len(letters):
        return True
    return sum(len(_scripts(word)) > 1 for word in foreign) > 0.6 * len(words)


def _scripts(word: str) -> set[str]:
    names = {unicodedata.name(letter, "?").split()[0] for letter in word if letter.isalpha()}
    return set() if names & _SCRIPTS_THAT_MIX else names - {"MODIFIER", "MATHEMATICAL", "MICRO"}
