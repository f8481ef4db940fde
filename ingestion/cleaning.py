"""Repairs text without changing what it says. Readers get this through the builders in `blocks`."""

import re
import unicodedata

import ftfy

# Quotation marks, full-width forms and entities are the author's own, and a quote must show them.
_REPAIRS = ftfy.TextFixerConfig(
    unescape_html=False, uncurl_quotes=False, fix_character_width=False, explain=False
)
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
# Shapes of ordinary letters: Kangxi radicals, and Hebrew and Arabic presentation forms.
_LETTER_SHAPES = re.compile("[\u2f00-\u2fd5\ufb1d-\ufdff\ufe70-\ufefc]+")


def repair(text: str) -> str:
    """Undo mojibake and ligatures, normalize Unicode and drop control characters. Spacing is kept."""
    if not text.isascii():
        text = ftfy.fix_text(text, _REPAIRS)
        text = _LETTER_SHAPES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return _INVISIBLE.sub("", text)


def clean_line(text: str) -> str:
    """Repaired text on one line, with single spaces."""
    return " ".join(repair(text).split())


def clean_lines(text: str) -> str:
    """Repaired text with its line breaks, less the empty lines."""
    return "\n".join(filter(None, (" ".join(line.split()) for line in repair(text).splitlines())))
