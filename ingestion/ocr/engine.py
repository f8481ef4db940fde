"""Reads a page image."""

import time
from collections.abc import Sequence
from statistics import fmean

from PIL import Image

from ingestion.blocks import PageRecord
from ingestion.ocr import tesseract
from ingestion.ocr.scan import Scan
from ingestion.ocr.words import words_in


def recognize(image: Image.Image, number: int, languages: Sequence[str] = (), thorough: bool = False) -> Scan:
    started = time.perf_counter()
    paragraphs = tesseract.read(image, number, ["eng"])
    confidence = fmean(word.confidence for word in words_in(paragraphs)) if paragraphs else None
    route = "tesseract" if paragraphs else "blank"
    return Scan(PageRecord(number, *image.size, route, time.perf_counter() - started, confidence), paragraphs)
