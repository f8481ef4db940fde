"""Tells headings from other text by how they stand out, and ranks them."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ingestion.readers.pdf.content.phrases import BULLETS, Style
from ingestion.readers.pdf.layout import Part
from ingestion.text.blocks import Kind

_NUMBERED = re.compile(r"(?:\d{1,2}|[A-Z](?=\.\d))((?:\.\d{1,2})*)\.? \w")
_WORD = re.compile(r"[^\W\d_]{2}")


class Look(NamedTuple):
    """Sorts from the least to the most prominent."""

    size: int
    shallowness: int  # 0 for "2", and -1 for "2.1".
    bold: bool
    capitals: bool
    upright: bool


def body_style(parts: Iterable[Part]) -> Style:
    """The style that most of the text has. Tables count only where there is little else."""
    lengths: Counter[Style] = Counter()
    for part in parts:
        style = part.style._replace(size=round(part.style.size * 2) / 2)
        lengths[style] += len(part.text) // (10 if part.grid else 1)
    return lengths.most_common(1)[0][0] if lengths else Style(10)


def heading_look(part: Part, body: Style, scanned: bool) -> Look | None:
    """None for anything that is not a heading."""
    if not _is_worded_as_heading(part):
        return None
    text, style = part.text, part.style
    ratio, words = style.size / body.size, text.count(" ") + 1
    capitals = text.isupper() and len(text) > 5
    numbered = _NUMBERED.match(text)
    if ratio > (1.3 if scanned else 1.14):
        stands_out = not scanned or words < 9 or ratio > 1.7  # A smudge makes a scanned line look tall.
    elif style.bold and not body.bold:
        stands_out = ratio > 0.78 and part.lines < 3
    else:
        marked = capitals or (style.italic and not body.italic) or bool(numbered and numbered[1])
        plain = part.kind is Kind.PARAGRAPH and ":" not in text and text[-1] != "."
        stands_out = marked and plain and ratio > 0.93 and part.lines == 1 and words <= 10
    if not stands_out:
        return None
    size = round(ratio * 2) * 5 if scanned else round(ratio * 10)
    return Look(size, -numbered[1].count(".") if numbered else 0, style.bold, capitals, not style.italic)


def _is_worded_as_heading(part: Part) -> bool:
    text = part.text
    if part.aside or part.grid or part.kind is Kind.CODE or part.lines > 3 or len(text) > 160:
        return False
    if (
        part.box[1] > 0.93
        or text[0] in BULLETS
        or text[0] in "-–*$"
        or text[-1] in ",;。"
        or not _WORD.search(text)
    ):
        return False
    words = text.split(" ")
    if (text[0] == "(" and text[-1] == ")") or (words[0].islower() and words[0].isalpha() and len(words) > 3):
        return False
    if part.fills_last_line and len(words) > 8 and words[-1].islower() and len(words[-1]) < 4:
        return False  # It breaks off in the middle of a sentence.
    if text[-1] in ".:":
        lower = sum(word.islower() and len(word) > 3 for word in words)
        return len(words) <= 14 and (lower == 0 or (text[-1] == ":" and len(words) < 6))
    return True


def levels(looks: Iterable[Look]) -> dict[Look, int]:
    """From 1 for the most prominent. Beyond six, the looks that are used least share a level."""
    counts = Counter(looks)
    ranked = sorted(counts, reverse=True)
    own = {*ranked[:1], *[look for look, _ in counts.most_common() if look != ranked[0]][:5]}
    result, level = {}, 0
    for look in ranked:
        level += look in own
        result[look] = level
    return result
