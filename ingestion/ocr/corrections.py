"""Puts an editor's or a model's text in the place of what OCR read, keeping the words' boxes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby, islice
from statistics import median

from ingestion.ocr.scan import Line, Paragraph, Scan
from ingestion.ocr.words import TOKEN, bounds, is_unspaced, text_of, words_in
from ingestion.text.blocks import Box, Word
from ingestion.text.cleaning import repair

_MARGIN = 0.08
_NARROWEST = 0.002
_NEARBY = 15  # The words on either side that show how wide the column is.
_LINE_PITCH = 0.025
_LINE_CHARACTERS = 80
_WHOLE_PAGE: Box = (_MARGIN, _MARGIN, 1 - _MARGIN, 1 - _MARGIN)
_NO_BOX: Box = (0, 0, 0, 0)


def as_text(scan: Scan) -> str:
    """Line for line as on the page, with a blank line between paragraphs."""
    return "\n\n".join("\n".join(map(text_of, lines)) for lines in scan.paragraphs)


def corrected(scan: Scan, text: str, route: str) -> Scan:
    # Its package loads PyMuPDF, which every process would otherwise keep in memory.
    from ingestion.readers.pdf.content.direction import reads_right_to_left

    paragraphs = _parsed(text, scan.record.number)
    # Right-to-left text is placed in a mirror.
    seen = _mirrored if reads_right_to_left(text) else lambda box: box
    old = [
        piece for word in words_in(scan.paragraphs) for piece in _pieces(word._replace(box=seen(word.box)))
    ]
    new = list(words_in(paragraphs))
    # A few stray marks say nothing about where a whole page of text stands.
    boxes = map(seen, _aligned(old, new) if len(old) * 10 > len(new) else _typeset(paragraphs))
    placed = [[[word._replace(box=next(boxes)) for word in line] for line in lines] for lines in paragraphs]
    record = replace(scan.record, route=route, confidence=100.0 if new else None)
    return Scan(record, [_as_printed(lines) for lines in placed])


def _mirrored(box: Box) -> Box:
    left, top, right, bottom = box
    return 1 - right, top, 1 - left, bottom


def _parsed(text: str, page: int) -> list[Paragraph]:
    paragraphs = []
    for has_text, lines in groupby(repair(text).splitlines(), key=lambda line: bool(line.strip())):
        if has_text:
            paragraphs.append([_parsed_line(line.strip(), page) for line in lines])
    return paragraphs


def _parsed_line(line: str, page: int) -> Line:
    ended = line if is_unspaced(line[-1]) else line + " "
    return [
        Word(token[0], page, _NO_BOX, after=" " if ended[token.end() : token.end() + 1].isspace() else "")
        for token in TOKEN.finditer(line)
    ]


def _pieces(word: Word) -> list[Word]:
    """An old word cut as the new text is."""
    pieces = [word._replace(text=token, after="") for token in TOKEN.findall(word.text)]
    return [piece._replace(box=box) for piece, box in zip(pieces, _spread(pieces, word.box), strict=True)]


def _aligned(old: list[Word], new: list[Word]) -> list[Box]:
    # On a very long page, matching its commonest words too would take quadratic time.
    matcher = SequenceMatcher(None, _spellings(old), _spellings(new), autojunk=len(new) > 2000)
    boxes: list[Box] = []
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        words = new[new_start:new_end]
        if change == "insert":
            boxes += _poured(words, _room_at(old, start, words))
        elif end - start == len(words):
            boxes += (word.box for word in old[start:end])
        elif words:
            boxes += _poured(words, [bounds(row) for row in _as_printed([old[start:end]])])
    return boxes


def _spellings(words: list[Word]) -> list[str]:
    return [re.sub(r"\W", "", word.text.casefold()) or word.text for word in words]


def _room_at(old: list[Word], index: int, words: list[Word]) -> list[Box]:
    """Where words that OCR missed would stand: on a neighbour's line, or on lines of their own."""
    before, after = old[index - 1] if index else None, old[index] if index < len(old) else None
    if before and after and _same_row(before, after):
        left = min(before.box[2], after.box[0] - _NARROWEST)
        return [(max(left, 0), before.box[1], max(after.box[0], _NARROWEST), before.box[3])]
    near = old[max(index - _NEARBY, 0) : index + _NEARBY]
    left, _, right, _ = bounds(near)
    step = median((word.box[2] - word.box[0]) / len(word.text) for word in near)
    width = step * (len(text_of(words)) + 1)
    if before and before.box[2] + width <= min(right + _MARGIN, 1):
        return [(before.box[2] + step / 2, before.box[1], before.box[2] + width, before.box[3])]
    if after and after.box[0] - width >= max(left - _MARGIN, 0):
        return [(after.box[0] - width, after.box[1], after.box[0] - step / 2, after.box[3])]
    right = max(right, min(left + width, 0.5))
    count = max(round(width / max(right - left, _NARROWEST)), 1)
    height = median(word.box[3] - word.box[1] for word in near)
    top = min(before.box[3], 1 - height) if before else max(old[0].box[1] - 1.5 * height * count, 0)
    bottom = after.box[1] if after and after.box[1] >= top else 1
    pitch = min(max(bottom - top, height / 2) / count, 1.5 * height)
    return [(left, top + (row + 0.15) * pitch, right, top + (row + 0.85) * pitch) for row in range(count)]


def _poured(words: list[Word], rows: list[Box]) -> list[Box]:
    """Share the words out among the rows, by their widths."""
    total, filled = sum(right - left for left, _, right, _ in rows) or 1, 0.0
    remaining = iter(words)
    boxes: list[Box] = []
    for row in rows:
        filled += row[2] - row[0]
        boxes += _spread(list(islice(remaining, round(len(words) * filled / total) - len(boxes))), row)
    return boxes + _spread(list(remaining), rows[-1])


def _typeset(paragraphs: list[Paragraph]) -> list[Box]:
    """With nothing to align to, set the text from the top of the page down."""
    rows: list[Line] = []
    for lines in paragraphs:
        rows += [*(row for line in lines for row in _wrapped(line)), []]
    left, top, right, bottom = _WHOLE_PAGE
    pitch = min(_LINE_PITCH, (bottom - top) / max(len(rows), 1))
    boxes: list[Box] = []
    for index, row in enumerate(rows):
        width = (right - left) * min(len(text_of(row)) / _LINE_CHARACTERS, 1)
        boxes += _spread(row, (left, top + index * pitch, left + width, top + (index + 0.8) * pitch))
    return boxes


def _wrapped(line: Line) -> list[Line]:
    rows: list[Line] = [[]]
    for word in line:
        if rows[-1] and len(text_of(rows[-1])) + len(word.text) >= _LINE_CHARACTERS:
            rows.append([])
        rows[-1].append(word)
    return rows


def _spread(words: Sequence[Word], box: Box) -> list[Box]:
    """Side by side in the box, each as wide as its share of the characters."""
    if len(words) == 1:
        return [box]
    left, top, right, bottom = box
    step, position = (right - left) / max(len(text_of(list(words))), 1), 0
    boxes = []
    for word in words:
        boxes.append(
            (left + position * step, top, min(left + (position + len(word.text)) * step, right), bottom)
        )
        position += len(word.text) + len(word.after)
    return boxes


def _as_printed(lines: Paragraph) -> Paragraph:
    """Break lines where the page does: a model gives each paragraph as one line."""
    rows: Paragraph = []
    for line in lines:
        for index, word in enumerate(line):
            if not index or not _same_row(line[index - 1], word):
                rows.append([])
            rows[-1].append(word)
    return rows


def _same_row(one: Word, other: Word) -> bool:
    overlap = min(one.box[3], other.box[3]) - max(one.box[1], other.box[1])
    return overlap > min(word.box[3] - word.box[1] for word in (one, other)) / 4
