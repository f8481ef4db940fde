"""Repairs text without changing what it says. Readers get this through the builders in `blocks`."""

import re
import unicodedata
from collections import Counter

import ftfy
from ftfy.badness import is_bad

# Quotation marks, full-width forms and entities are the author's own, and a quote must show them.
_REPAIRS = ftfy.TextFixerConfig(
    unescape_html=False, uncurl_quotes=False, fix_character_width=False, explain=False
)
# What ftfy changes besides mojibake: controls, odd line breaks, surrogates and ligatures.
_REPAIRABLE = re.compile(
    "[\r\x80-\x9f\u0132\u0133\u0149\u01c4-\u01cc\u01f1-\u01f3"
    "\u2028\u2029\u206a-\u206f\ud800-\udfff\ufb00-\ufb06\ufff9-\ufffc]"
)
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*[a-zA-Z]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
# Shapes of ordinary letters: Kangxi radicals, and Hebrew and Arabic presentation forms.
_LETTER_SHAPES = re.compile("[\u2f00-\u2fd5\ufb1d-\ufdff\ufe70-\ufefc]+")
_GARBLE_SAMPLE = 200_000
_JUNK_SHARE = 0.15
_STRAY_JUNK = 3  # Symbol fonts put their bullets and ticks in the private use area.


def repair(text: str) -> str:
    """Undo mojibake and ligatures, normalize Unicode and drop control characters. Spacing is kept."""
    if text.isascii() and text.isprintable():
        return text
    text = _TERMINAL_COLOUR.sub("", text)
    if not text.isascii():
        # ftfy takes many times longer than asking whether it is needed.
        if _REPAIRABLE.search(text) or is_bad(text):
            text = ftfy.fix_text(text, _REPAIRS)
        text = unicodedata.normalize("NFC", text)
        text = _LETTER_SHAPES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return _INVISIBLE.sub("", text)


def clean_line(text: str) -> str:
    """Repaired text on one line, with single spaces."""
    return " ".join(repair(text).split())


def clean_lines(text: str) -> str:
    """Repaired text with its line breaks, less the empty lines."""
    return "\n".join(filter(None, (" ".join(line.split()) for line in repair(text).splitlines())))


def looks_garbled(text: str) -> bool:
    """Whether a whole extraction is binary junk or undecodable characters, whatever its language."""
    counts = Counter(text[:: len(text) // _GARBLE_SAMPLE + 1])
    visible = {character: count for character, count in counts.items() if not character.isspace()}
    junk = sum(count for character, count in visible.items() if _is_junk(character))
    return junk > max(_STRAY_JUNK, _JUNK_SHARE * sum(visible.values()))


def _is_junk(character: str) -> bool:
    # Controls, private use, surrogates and unassigned code points.
    return character == "\ufffd" or unicodedata.category(character) in ("Cc", "Co", "Cs", "Cn")
