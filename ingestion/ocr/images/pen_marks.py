"""Tick boxes and struck-out words, which OCR engines do not know. They are found by their shapes."""

import cv2
import numpy as np
from PIL import Image

from ingestion.ocr.images.enhancing import runs, without
from ingestion.ocr.scan import Paragraph
from ingestion.text.blocks import Box, Word


class PenMarks:
    """Those of one grey page. `page` is that page without them, as an engine should get it."""

    def __init__(self, page: Image.Image, number: int, letter_height: float, is_alphabet: bool) -> None:
        """Arabic and Devanagari join their letters by a line, which is no strike."""
        self._boxes = _tick_boxes(page, number, letter_height) if letter_height else []
        page = without(page, [box.box for box in self._boxes]) if self._boxes else page
        self._strikes, self.page = (
            _strikes(page, letter_height) if letter_height and is_alphabet else ([], page)
        )

    def __bool__(self) -> bool:
        return bool(self._boxes or self._strikes)

    def added_to(self, found: list[Paragraph]) -> list[Paragraph]:
        for line in (line for lines in found for line in lines):
            line[:] = [word._replace(struck=_is_struck(word, self._strikes)) for word in line]
        return _with_boxes(found, self._boxes)


def _tick_boxes(page: Image.Image, number: int, letter_height: float) -> list[Word]:
    """Squares that are larger than the small letters, and that stand apart from their neighbours."""
    ink = _ink(page)
    shapes = cv2.connectedComponentsWithStats(ink)[2][1:, :4]
    shorter, longer = shapes[:, 2:].min(axis=1), shapes[:, 2:].max(axis=1)
    sized = (shorter > 1.25 * letter_height) & (longer < np.minimum(6 * letter_height, 1.8 * shorter))
    boxes = []
    for left, top, width, height in shapes[sized].tolist():
        right, bottom, space = left + width, top + height, max(min(width, height) // 6, 2)
        inside = _inside_of_square(ink[top:bottom, left:right], letter_height)
        beside = ink[top:bottom, max(left - space, 0) : left], ink[top:bottom, right : right + space]
        if inside is not None and inside.mean() < 0.85 and not any(side.any() for side in beside):
            box = _fractions((left, top, right, bottom), page)
            boxes.append(Word("☒" if inside.mean() > 0.04 else "☐", number, box))
    return boxes


def _inside_of_square(shape: np.ndarray, letter_height: float) -> np.ndarray | None:
    """None unless the shape has four straight sides, from which a tick may stick out."""
    thick, length = cv2.dilate(shape, np.ones((2, 2), np.uint8)), round(0.62 * min(shape.shape)) | 1
    rows = np.flatnonzero(runs(thick, 1, length).any(axis=1))
    columns = np.flatnonzero(runs(thick, length, 1).any(axis=0))
    if len(rows) < 2 or len(columns) < 2:
        return None
    square = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    frame = thick[square]
    height, width = frame.shape
    if min(height, width) < max(1.2 * letter_height, 10) or abs(height - width) > 0.15 * width:
        return None
    edge, margin = max(width // 10, 2), width // 4
    sides = frame[:edge], frame[-edge:], frame.T[:edge], frame.T[-edge:]
    is_closed = all(side.any(axis=0).mean() > 0.96 for side in sides)
    # Ideographs are square too, but have straight strokes inside.
    is_plain = not any(((at > at[0] + margin) & (at < at[-1] - margin)).any() for at in (rows, columns))
    return shape[square][margin:-margin, margin:-margin] if is_closed and is_plain else None


def _with_boxes(found: list[Paragraph], boxes: list[Word]) -> list[Paragraph]:
    """Each box joins the line of the nearest word at its height. One with no word there is an ornament."""
    lines = [line for paragraph in found for line in paragraph]
    for box in boxes:
        left, top, right, bottom = box.box
        level = [
            (max(word.box[0] - right, left - word.box[2]), index)
            for index, line in enumerate(lines)
            for word in line
            if top < (word.box[1] + word.box[3]) / 2 < bottom
        ]
        if level:
            line = lines[min(level)[1]]
            line.insert(sum(word.box[0] < left for word in line), box)
    return found


def _strikes(page: Image.Image, letter_height: float) -> tuple[list[Box], Image.Image]:
    """The lines that have the strokes of letters on both sides, and the page without them."""
    ink, cleaned, found = _ink(page), np.array(page), []
    # A scan is never quite level, so a line may move by a pixel.
    lines = runs(cv2.dilate(ink, np.ones((2, 1), np.uint8)), 1, round(1.6 * letter_height) | 1)
    for left, top, width, height in cv2.connectedComponentsWithStats(lines)[2][1:, :4].tolist():
        if height > 0.45 * letter_height or not 2 <= top < page.height - height - 1:
            continue
        if (
            width < 5 * letter_height
            and not ink[top - 1 : top + height, left + 1 : left + width - 1].all(axis=1).any()
        ):
            continue  # Serifs that touch.
        above, below = (ink[y, left : left + width] for y in (top - 2, top + height + 1))
        if min(above.mean(), below.mean()) > 0.18 and max(above.mean(), below.mean()) < 0.7:
            line = cleaned[top - 1 : top + height + 1, left : left + width]
            line[:, (above | below) == 0] = max(int(line.max()), 200)
            found.append(_fractions((left, top, left + width, top + height), page))
    return found, Image.fromarray(cleaned)


def _is_struck(word: Word, strikes: list[Box]) -> bool:
    """A new price may follow the old one without a space. Then neither may pass for the price."""
    x0, y0, x1, y1 = word.box
    has_figures, width = any(map(str.isdigit, word.text)), x1 - x0
    return any(
        min(x1, right) - max(x0, left) > width * (0.3 if has_figures and left < x0 + width / 10 else 0.65)
        for left, top, right, bottom in strikes
        if y0 + (y1 - y0) / 4 < top and bottom < y1
    )


def _fractions(box: Box, page: Image.Image) -> Box:
    return box[0] / page.width, box[1] / page.height, box[2] / page.width, box[3] / page.height


def _ink(page: Image.Image) -> np.ndarray:
    grey = np.asarray(page)
    return np.asarray(grey < 0.65 * np.median(grey[::8, ::8])).view(np.uint8)
