"""Japanese and Chinese that are set from top to bottom. Most programs place each character by itself."""

import re
import unicodedata
from itertools import pairwise
from statistics import median

from ingestion.readers.pdf.content.lines import TextLine
from ingestion.readers.pdf.content.phrases import Token

_DOWNWARDS = 3  # The quarter turns that make such a line level.
_IDEOGRAPH = re.compile("[\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\ufe10-\ufe4f\uff00-\uffef]")
_VERTICAL_FORMS = re.compile("[\ufe10-\ufe19\ufe30-\ufe48]")
_PROSE = re.compile("[、。，\u3041-\u309f]")
_SHORTEST = 3


def with_columns_joined(lines: list[TextLine]) -> list[TextLine]:
    """Each column of characters becomes one line that runs downwards."""
    stacks: list[list[TextLine]] = []
    for line in lines:
        if stacks and _is_stacked(stacks[-1], line):
            stacks[-1].append(line)
        else:
            stacks.append([line])
    counts = [*map(_count, stacks)]
    stacked = sum(count for count in counts if count >= _SHORTEST)
    is_vertical = 2 * stacked > sum(len(token.text) for line in lines for token in line.tokens)
    return [
        line
        for stack, count in zip(stacks, counts, strict=True)
        for line in ([_column(stack)] if count >= (1 if is_vertical else _SHORTEST) else stack)
    ]


def _count(stack: list[TextLine]) -> int:
    """Its characters. A table's column of single characters has more space between them, and no punctuation."""
    cells = [line.tokens[0] for line in stack if _is_one_cell(line) and _IDEOGRAPH.match(line.tokens[0].text)]
    steps = [lower.y0 - upper.y0 for upper, lower in pairwise(cells)]
    is_close = not steps or median(steps) < 1.18 * stack[0].spans[0]["size"]
    return len(cells) if is_close or any(_PROSE.match(cell.text) for cell in cells) else 0


def _is_one_cell(line: TextLine) -> bool:
    """One character, or a short number that is set level."""
    if line.quarters != 0 or len(line.tokens) != 1:
        return False
    return line.tokens[0].x1 - line.tokens[0].x0 < 1.3 * line.spans[0]["size"]


def _is_stacked(stack: list[TextLine], line: TextLine) -> bool:
    if not all(
        each.tokens and (_is_one_cell(each) or each.quarters == _DOWNWARDS) for each in (line, stack[-1])
    ):
        return False
    top, upper, lower, size = stack[0].tokens[0], stack[-1].tokens[-1], line.tokens[0], line.spans[0]["size"]
    is_in_line = (
        abs(lower.x0 + lower.x1 - top.x0 - top.x1) < 1.5 * size
    )  # A comma moves to its cell's corner.
    return is_in_line and upper.y0 < lower.y0 < upper.y1 + 0.7 * size


def _column(stack: list[TextLine]) -> TextLine:
    first, last, span = stack[0].tokens[0], stack[-1].tokens[-1], stack[0].spans[0]
    text = "".join(" ".join(token.text for token in line.tokens) for line in stack)
    text = _VERTICAL_FORMS.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text)
    left = (first.x0 + first.x1 - span["size"]) / 2
    box = left, first.y0, left + span["size"], last.y1
    whole = span | {"text": text, "bbox": box, "origin": (left + 0.2 * span["size"], first.y0)}
    return TextLine([whole], [Token(*box, text)], _DOWNWARDS)
