"""Text that is printed twice, piece by piece, to look bold or to cast a shadow.

MuPDF starts a new line at each step back, so such a title comes as "The", "The Old", "Old Mill", "Mill".
"""

from collections.abc import Iterable, Sequence

from ingestion.readers.pdf.content.direction import Glyph
from ingestion.text.blocks import Box

_SAME_PLACE = 0.12  # Of a line's height.


def overprinted_runs(lines: Sequence[Box]) -> list[range]:
    """The runs of lines of which each starts on top of the one before."""
    runs: list[range] = []
    for index in range(1, len(lines)):
        (left, top, right, bottom), box = lines[index - 1], lines[index]
        near = _SAME_PLACE * (bottom - top)
        if left - near < box[0] < right - near and abs(box[3] - bottom) < 2 * near:
            start = runs.pop().start if runs and runs[-1].stop == index else index - 1
            runs.append(range(start, index + 1))
    return runs


def printed_once(glyphs: Iterable[Glyph]) -> list[Glyph]:
    kept: list[Glyph] = []
    for glyph in sorted(glyphs, key=lambda glyph: glyph.box[0]):
        near = _SAME_PLACE * (glyph.box[3] - glyph.box[1])
        # Two narrow letters in a row, as in "ll", stand a whole width apart.
        near = min(near, 0.6 * (glyph.box[2] - glyph.box[0]))
        if not any(other.text == glyph.text and glyph.box[0] - other.box[0] < near for other in kept[-3:]):
            kept.append(glyph)
    return kept
