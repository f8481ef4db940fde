"""Tick boxes and struck-out words, which OCR engines do not know. They are found by their shapes."""

import cv2
import numpy as np
from PIL import Image

from ingestion.ocr.enhancing import runs
from ingestion.ocr.scan import Paragraph
from ingestion.text.blocks import Word


def tick_boxes(page: Image.Image, number: int, letter_height: float) -> list[Word]:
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
            box = left / page.width, top / page.height, right / page.width, bottom / page.height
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


def with_boxes(found: list[Paragraph], boxes: list[Word]) -> list[Paragraph]:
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


def with_strikes(found: list[Paragraph], page: Image.Image) -> list[Paragraph]:
    """Only in alphabets whose letters stand apart: Arabic and Devanagari join theirs by a line."""
    ink = _ink(page)

    def is_struck(word: Word) -> bool:
        x0, y0, x1, y1 = np.multiply(word.box, page.size * 2).clip(0).round().astype(int).tolist()
        letters = [letter for letter in word.text if letter.isalnum()]
        left, top, width, height = cv2.boundingRect(ink[y0:y1, x0:x1])  # RapidOCR's boxes are loose.
        if len(letters) < 2 or max(letters) > "\u052f" or width < height or height < 8:
            return False
        area = ink[y0 + top : y0 + top + height, x0 + left : x0 + left + width]
        # A scan is never quite level, so the line may move by a pixel.
        thick = cv2.dilate(area, np.ones((2, 1), np.uint8))
        length = round(width * (0.97 if len(letters) < 3 else 0.88))
        rows = np.flatnonzero(runs(thick, 1, length).any(axis=1))
        if (
            not len(rows)
            or rows[0] < 0.25 * height
            or rows[-1] > 0.85 * height
            or np.ptp(rows) > 0.4 * height
        ):
            return False
        # Serifs that touch make a line too, but the letters do not go on at both sides of it.
        above, below = area[max(rows[0] - 3, 0)].mean(), area[min(rows[-1] + 2, height - 1)].mean()
        return bool(min(above, below) > 0.17 and max(above, below) < 0.75)

    return [[[word._replace(struck=is_struck(word)) for word in line] for line in lines] for lines in found]


def _ink(page: Image.Image) -> np.ndarray:
    grey = np.asarray(page)
    return np.asarray(grey < 0.65 * np.median(grey[::8, ::8])).view(np.uint8)
