"""Puts an editor's or a model's text in the place of what OCR read, keeping the words' boxes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby, islice

from ingestion.blocks import Box, Word
from ingestion.cleaning import repair
from ingestion.ocr.scan import Line, Paragraph, Scan
from ingestion.ocr.words import TOKEN, bounds, is_unspaced, text_of, words_in

_MARGIN = 0.08
_LINE_PITCH = 0.025
_LINE_CHARACTERS = 80
_WHOLE_PAGE: Box = (_MARGIN, _MARGIN, 1 - _MARGIN, 1 - _MARGIN)
_NO_BOX: Box = (0, 0, 0, 0)


def as_text(scan: Scan) -> str:
    """Line for line as on the page, with a blank line between paragraphs."""
    return "\n\n".join("\n".join(map(text_of, lines)) for lines in scan.paragraphs)


def corrected(scan: Scan, text: str, route: str) -> Scan:
    paragraphs = _parsed(text, scan.record.number)
    old = [piece for word in words_in(scan.paragraphs) for piece in _pieces(word)]
    new = list(words_in(paragraphs))
    # A few stray marks say nothing about where a whole page of text stands.
    boxes = iter(_aligned(old, new) if len(old) * 10 > len(new) else _typeset(paragraphs))
    placed = [[[word._replace(box=next(boxes)) for word in line] for line in lines] for lines in paragraphs]
    record = replace(scan.record, route=route, confidence=100.0 if new else None)
    return Scan(record, [_as_printed(lines) for lines in placed])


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
            boxes += _spread(words, _room_at(old, start, words))
        elif end - start == len(words):
            boxes += (word.box for word in old[start:end])
        elif words:
            boxes += _poured(words, old[start:end])
    return boxes


def _spellings(words: list[Word]) -> list[str]:
    return [re.sub(r"\W", "", word.text.casefold()) or word.text for word in words]


def _room_at(old: list[Word], index: int, words: list[Word]) -> Box:
    """Where words that OCR missed would stand: between their neighbours, beside one, or on a missed line."""
    before, after = old[index - 1] if index else None, old[index] if index < len(old) else None
    if before and after and _same_row(before, after):
        left, right = sorted((min(before.box[2], after.box[2]), max(before.box[0], after.box[0])))
        return left, before.box[1], max(right, min(left + 0.005, 1)), before.box[3]
    anchor = before or old[0]
    left, top, right, bottom = anchor.box
    width = (right - left) / len(anchor.text) * (len(text_of(words)) + 1)
    if before and right + width <= 1:
        return right, top, right + width, bottom
    if not before and width <= left:
        return left - width, top, left, bottom
    height, start = bottom - top, (after or anchor).box[0]
    top = min(bottom + height / 4, 1 - height) if before else max(top - height * 1.25, 0)
    return start, top, min(start + width, 1), top + height


def _poured(words: list[Word], old: list[Word]) -> list[Box]:
    """Share the words out among the printed lines of those that they replace."""
    rows = [bounds(row) for row in _as_printed([old])]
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
