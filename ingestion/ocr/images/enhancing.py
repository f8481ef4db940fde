"""Ways to make a grey page easier for Tesseract. None moves anything, so boxes still fit the original."""

import math
from collections.abc import Iterable

import cv2
import numpy as np
from PIL import Image

from ingestion.text.blocks import Box

FAINTEST_INK = 16

_BEST_LETTER_HEIGHTS = 14, 48
_MAX_PIXELS = 25_000_000
_MAX_SIDE = 32_000  # Tesseract's own limit.

cv2.setNumThreads(0)  # Pages already run side by side.


def ground_of(grey: np.ndarray) -> np.ndarray:
    """The page without its text. A median ignores thin strokes, and keeps the edges of panels and shadows."""
    height, width = grey.shape
    step = max(round(math.sqrt(height * width) / 400), 1)
    return cv2.resize(cv2.medianBlur(np.ascontiguousarray(grey[::step, ::step]), 31), (width, height))


def flattened(image: Image.Image) -> Image.Image:
    """Dark text on white, whatever the lighting, and whether it was darker or lighter than its ground."""
    grey = np.asarray(image)
    ground = ground_of(grey)
    # A shadow dims ink and paper alike, so dark ink is measured as a share of its ground.
    ink = cv2.divide(cv2.absdiff(grey, ground), np.maximum(np.maximum(grey, ground), 64), scale=255)
    threshold, _ = cv2.threshold(ink, 0, 255, cv2.THRESH_OTSU)
    # Strong contrast is clipped, so that pale text survives beside black text.
    return Image.fromarray(255 - cv2.convertScaleAbs(ink, alpha=128 / max(threshold, FAINTEST_INK)))


def despeckled(image: Image.Image) -> Image.Image:
    return flattened(Image.fromarray(cv2.medianBlur(np.asarray(image), 3)))


def fitted(image: Image.Image, letter_height: float) -> Image.Image:
    """With letters of a size that Tesseract reads well, and without the jagged edges of a bilevel scan."""
    smallest, largest = _BEST_LETTER_HEIGHTS
    scale = 1.0
    if 0 < letter_height < smallest:
        scale = min(1.4 * smallest / letter_height, 3, math.sqrt(_MAX_PIXELS / (image.width * image.height)))
    elif letter_height > largest:
        scale = max(largest / letter_height, 0.5)
    scale = min(scale, _MAX_SIDE / max(image.size))
    if scale != 1:
        size = math.ceil(image.width * scale), math.ceil(image.height * scale)
        return image.resize(size, Image.Resampling.BICUBIC)
    if image.getcolors(2):
        return Image.fromarray(cv2.GaussianBlur(np.asarray(image), (0, 0), 0.8))
    return image


def unruled(image: Image.Image, letter_height: float) -> Image.Image:
    """A fitted page without the lines of tables and forms, beside which Tesseract loses half of the cells."""
    grey = np.asarray(image)
    paper = int(np.median(grey[::8, ::8]))
    if paper < 128 or not letter_height:
        return image
    letter = round(np.clip(letter_height, *_BEST_LETTER_HEIGHTS))
    thickest, shortest = letter // 2 | 1, letter * 5 | 1
    ink = (grey < paper * 0.65).view(np.uint8)
    # Only what belongs to a long shape, so that the strokes of large letters stay.
    outlines, _ = cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    frames = [box for box in map(cv2.boundingRect, outlines) if max(box[2:]) > 12 * letter]
    cleaned = grey.copy()
    for left, top, width, height in frames:
        area = np.s_[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
        thin = ink[area] - runs(ink[area], thickest, thickest)
        rules = runs(thin, 1, shortest) | runs(thin, shortest, 1)
        cleaned[area][cv2.dilate(rules, np.ones((3, 3), np.uint8)).view(bool)] = paper
    return Image.fromarray(cleaned)


def runs(ink: np.ndarray, height: int, width: int) -> np.ndarray:
    """The ink in which a rectangle of this size fits."""
    return cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((height, width), np.uint8), borderValue=0)


def without(image: Image.Image, boxes: Iterable[Box]) -> Image.Image:
    """With these boxes painted over."""
    rest, paper = image.copy(), int(np.median(np.asarray(image)[::8, ::8]))
    for box in boxes:
        pixels = np.add(np.multiply(box, image.size * 2), (-3, -3, 3, 3))
        rest.paste(paper, tuple(pixels.round().astype(int).tolist()))
    return rest
