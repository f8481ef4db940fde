"""Ways to make a grey page easier for Tesseract. None moves anything, so boxes still fit the original."""

import math

import cv2
import numpy as np
from PIL import Image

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
