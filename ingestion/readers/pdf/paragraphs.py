"""Groups the lines of one column into paragraphs and list items."""

from itertools import pairwise
from statistics import median

from ingestion.readers.pdf.content.phrases import BULLETS, ENUMERATOR, Phrase, ends_sentence, may_continue


def paragraphs_of(lines: list[Phrase], right: float, scanned: bool) -> list[list[Phrase]]:
    """`right` is the column's right edge."""
    leading = _leading(lines)
    paragraphs = [lines[:1]] if lines else []
    for line in lines[1:]:
        paragraph = paragraphs[-1]
        if _same_face(paragraph, line, scanned) and _continues(paragraph, line, leading, right):
            paragraph.append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def has_marker(line: Phrase) -> bool:
    first = line.tokens[0].text
    return first[0] in BULLETS or (len(line.tokens) > 1 and ENUMERATOR.fullmatch(first) is not None)


def _spacing(upper: Phrase, lower: Phrase) -> float:
    return (lower.middle - upper.middle) / max(upper.style.size, lower.style.size)


def _leading(lines: list[Phrase]) -> float:
    """The distance in ems between lines inside a sentence."""
    inside = [
        spacing
        for upper, lower in pairwise(lines)
        if may_continue(lower.text) and upper.ems > 10 and not ends_sentence(upper.text)
        if (spacing := _spacing(upper, lower)) < 3
    ]
    return median(inside) if inside else 1.3


def _same_face(paragraph: list[Phrase], line: Phrase, scanned: bool) -> bool:
    above = paragraph[-1]
    ratio = max(above.style.size, line.style.size) / min(above.style.size, line.style.size)
    if may_continue(line.text) and above.ems > 15 and not ends_sentence(above.text):
        return ratio < 1.4 or scanned
    if ratio > (1.35 if scanned else 1.08) or above.style.mono != line.style.mono:
        return False
    if line.style.mono:
        return True  # Code is highlighted line by line.
    return above.style.bold == line.style.bold and (
        above.style.italic == line.style.italic or len(paragraph) > 1 or above.ems > 35
    )


def _continues(paragraph: list[Phrase], line: Phrase, leading: float, right: float) -> bool:
    above, size = paragraph[-1], line.style.size
    spacing, ended = _spacing(above, line), ends_sentence(above.text)
    carried = may_continue(line.text) and not ended
    if spacing > max(leading + 0.3, 1.75 if carried else 1.4) or line.x0 > above.x1 or line.x1 < above.x0:
        return False
    if line.style.mono and above.style.mono and right - above.x1 > 10 * size:
        return True
    fitted = above.x1 + line.tokens[0].x1 - line.x0 + 1.5 * size < right
    if has_marker(line):
        listed = has_marker(paragraph[0]) and line.x0 < paragraph[0].x0 + size
        return not (line.text[0] in BULLETS or ended or fitted or listed or above.text.endswith(";"))
    if carried or above.text[-1] in "-\u00ad,":
        return True
    if abs(above.centre - line.centre) < 0.3 * size < abs(above.x0 - line.x0) and above.x1 < right - size:
        return not ended and (line.style.bold or size > 13 or above.ems > 20)
    if len(paragraph) == 1 and above.ems < 20 and ": " in above.text and ": " in line.text:
        return False  # Two fields of a form.
    hanging = len(paragraph) == 1 and (has_marker(above) or not ended)
    if line.x0 - above.x0 > 0.7 * size and not hanging:
        return False
    if len(paragraph) > 1 and above.x0 - line.x0 > 0.7 * size:
        return False
    if fitted and not ended:
        # A narrower passage, such as a quotation or a large title, wraps before the column's edge.
        widest = max(line.x1, *(other.x1 for other in paragraph[-3:]))
        wrapped = above.x1 + line.tokens[0].x1 - line.x0 + size > widest
        return wrapped and (above.ems > 25 or size > 15) and ":" not in line.text
    return not fitted
