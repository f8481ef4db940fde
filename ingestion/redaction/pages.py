"""Covers a page's image. This runs in a child."""

import io
from collections.abc import Sequence

from PIL import Image, ImageDraw

from ingestion.text.blocks import Box

BACKDROP_PIXELS = 16  # Across. Enough to show where things stand, and too few for the largest letter.
MARGIN = 2


def covered(encoded: bytes, blackouts: Sequence[Box], cleared: Sequence[Box] | None) -> bytes:
    """With `cleared`, only those words stay legible: nothing is known of what was not read, or was dropped."""
    page = Image.open(io.BytesIO(encoded))
    image: Image.Image = page
    if cleared is not None:
        coarse = BACKDROP_PIXELS, max(BACKDROP_PIXELS * page.height // page.width, 1)
        image = page.resize(coarse, Image.Resampling.BOX).resize(page.size, Image.Resampling.BICUBIC)
        for box in cleared:
            image.paste(page.crop(corners := _corners(box, page)), corners)
    for box in blackouts:
        ImageDraw.Draw(image).rectangle(_corners(box, page), fill="black")
    image.save(result := io.BytesIO(), page.format, quality=85)
    return result.getvalue()


def _corners(box: Box, page: Image.Image) -> tuple[int, int, int, int]:
    left, top, right, bottom = (round(edge * size) for edge, size in zip(box, page.size * 2, strict=True))
    return left - MARGIN, top - MARGIN, right + MARGIN, bottom + MARGIN
