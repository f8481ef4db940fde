"""What the shapes on a page tell before it is read, for a small share of the cost of reading it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from ingestion.ocr.images.enhancing import FAINTEST_INK, ground_of

_WORKING_SIDE = 2000
_SAMPLE = 300
_ENOUGH_LETTERS = 8
_MOST_MARKS = 4000


@dataclass(frozen=True, slots=True)
class Survey:
    has_ink: bool
    letters: int = 0  # Roughly how many marks stand next to a similar one, as letters do.
    letter_height: float = 0.0  # Of the smaller letters, in pixels. 0 where there are too few to measure.
    angle: float = 0.0  # The turn that makes the lines level.
    seems_upside_down: bool = False  # After that turn, if the script is Latin.
    is_uneven: bool = False  # The text lies on both light and dark ground, as under a shadow.


def survey(image: Image.Image) -> Survey:
    shrink = max(max(image.size) / _WORKING_SIDE, 1)
    grey = cv2.resize(np.asarray(image), (math.ceil(image.width / shrink), math.ceil(image.height / shrink)))
    ground = ground_of(grey)
    marks = _marks(cv2.absdiff(grey, ground))
    across, down = _neighboured(marks)
    # The grain of a picture has neighbours both ways, which cancel out.
    letters = round(abs(len(across) - len(down)) * max(len(marks) / _SAMPLE, 1))
    is_sideways = len(down) > 1.5 * len(across)
    sample = down if is_sideways else across
    if len(sample) < _ENOUGH_LETTERS:
        return Survey(len(marks) > 0, letters)
    darkest, lightest = np.percentile(ground[sample[:, 1].astype(int), sample[:, 0].astype(int)], (2, 98))
    if is_sideways:  # A quarter turn counter-clockwise.
        marks, sample = (them[:, [1, 0, 3, 2]] * (1, -1, 1, 1) for them in (marks, sample))
    # Weighted by width, so that dots and accents count for little.
    small, height = np.percentile(
        sample[:, 3], (30, 50), weights=sample[:, 2], method="inverted_cdf"
    ).tolist()
    marks = marks[(marks[:, 3] > height / 2) & (marks[:, 3] < height * 3)][:_MOST_MARKS]
    skew = _skew(marks, height)
    return Survey(
        has_ink=True,
        letters=letters,
        letter_height=small * shrink,
        angle=90 * is_sideways + skew,
        seems_upside_down=_is_upside_down(marks, height, skew),
        is_uneven=bool(darkest < 0.8 * lightest),
    )


def _marks(contrast: np.ndarray) -> np.ndarray:
    """The centre x, centre y, width and height of each blot that could be a letter."""
    threshold, _ = cv2.threshold(contrast, 0, 255, cv2.THRESH_OTSU)
    ink = (contrast > max(threshold, FAINTEST_INK)).view(np.uint8)
    left, top, width, height, _ = cv2.connectedComponentsWithStats(ink)[2][1:].T
    longer, shorter = np.maximum(width, height), np.minimum(width, height)
    marks = np.column_stack((left + width / 2, top + height / 2, width, height))
    return marks[(longer >= 5) & (shorter >= 2) & (longer < shorter * 12)].astype(np.float32)


def _neighboured(marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of a sample, the marks whose nearest similar one is beside them, and those where it is not."""
    across, down = [], []
    x, y, width, height = marks.T
    sizes = np.maximum(width, height)
    for index in np.linspace(0, len(marks) - 1, min(len(marks), _SAMPLE), dtype=int):
        size, apart_x, apart_y = sizes[index], abs(x - x[index]), abs(y - y[index])
        gaps = np.maximum(apart_x - (width + width[index]) / 2, apart_y - (height + height[index]) / 2)
        gaps[(sizes > size * 2) | (sizes < size / 2)] = gaps[index] = np.inf
        nearest = gaps.argmin()
        if gaps[nearest] < size / 2:
            if apart_y[nearest] < apart_x[nearest] / 2:
                across.append(index)
            elif apart_x[nearest] < apart_y[nearest] / 2:
                down.append(index)
    return marks[across], marks[down]


def _alignment(x: np.ndarray, y: np.ndarray, angle: float, tolerance: float) -> float:
    """How closely the points gather on level lines once the page is turned by the angle."""
    levels = (y * math.cos(math.radians(angle)) - x * math.sin(math.radians(angle))) * 3 / tolerance
    counts = np.convolve(np.bincount((levels - levels.min()).astype(int)), (1, 2, 3, 2, 1))
    return float(counts @ counts)


def _skew(marks: np.ndarray, height: float) -> float:
    x, y = marks[:, 0], marks[:, 1]
    best = 0.0
    for reach, step, tolerance in ((30, 0.5, height / 2), (0.5, 0.05, height / 4)):
        angles = best + np.array(sorted(np.arange(-reach, reach + step / 2, step), key=abs))
        best = float(max(angles, key=lambda angle: _alignment(x, y, angle, tolerance)))
    # A picture, or one tilted label, is no reason to turn a page.
    clearly_better = _alignment(x, y, best, height / 4) > 1.25 * _alignment(x, y, 0, height / 4)
    # Turning blurs, and both engines follow a line that drifts by less than half a letter.
    drift = abs(math.tan(math.radians(best))) * np.ptp(x)
    return best if clearly_better and drift > height / 2 else 0.0


def _is_upside_down(marks: np.ndarray, height: float, skew: float) -> bool:
    """More Latin letters rise above their line than hang below it, so feet align better than heads."""
    x, y, _, heights = marks.T
    heads, feet = (_alignment(x, y + side * heights / 2, skew, height / 6) for side in (-1, 1))
    return heads > 1.08 * feet
