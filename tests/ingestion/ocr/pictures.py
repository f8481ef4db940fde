"""Pictures of pages, and ways to look at what was read on them."""

import numpy as np
import pymupdf
from PIL import Image

from ingestion.ocr.corrections import as_text
from ingestion.ocr.words import words_in

PROSE = (
    "The tenant shall keep the garden tidy and return both keys on the last day. "
    "The landlord holds a deposit of 900 pounds, which is paid back within thirty days."
)


def picture_of(page, dpi=200):
    pixels = page.get_pixmap(dpi=dpi)
    return Image.frombytes("RGB", (pixels.width, pixels.height), pixels.samples)


def new_page(width=320, height=130):
    return pymupdf.open().new_page(width=width, height=height)


def picture(html=PROSE, dpi=200):
    page = new_page()
    page.insert_htmlbox((20, 20, 300, 120), html)
    return picture_of(page, dpi)


def flowing(scan):
    return " ".join(as_text(scan).split())


def word_named(scan, text):
    return next(word for word in words_in(scan.paragraphs) if word.text == text)


def ink_share_inside(image, boxes):
    """Of all the dark pixels."""
    ink = np.asarray(image.convert("L")) < 128
    covered = np.zeros_like(ink)
    for box in boxes:
        left, top, right, bottom = np.multiply(box, image.size * 2).round().astype(int)
        covered[max(top - 2, 0) : bottom + 2, max(left - 2, 0) : right + 2] = True
    return (ink & covered).sum() / ink.sum()
