"""Reads pages from their text layer, and says which of them need OCR."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pymupdf

from ingestion.readers.pdf.analysis import analyse
from ingestion.readers.pdf.content.text_layer import TextLayer, read_text_layer
from ingestion.readers.pdf.file import open_pdf
from ingestion.readers.pdf.layout import PageLayout
from ingestion.readers.pdf.pictures import pictures_on
from ingestion.text.blocks import PageRecord

logger = logging.getLogger(__name__)

# In characters.
_STAMP = 80  # No more than a page number, a header or a stamp.
_LITTLE_TEXT = 250
_PLENTY_OF_TEXT = 1000


def read_pages(path: Path, numbers: Sequence[int]) -> list[PageLayout]:
    """Pages count from 1. One that cannot be read gets the route "failed"."""
    with open_pdf(path) as document:
        return [_read_page(document, number) for number in numbers]


def _read_page(document: pymupdf.Document, number: int) -> PageLayout:
    started = time.perf_counter()
    try:
        pymupdf.TOOLS.mupdf_warnings()  # Empties them, with the repeats that a reset would leave waiting.
        page = document[number - 1]
        layer = read_text_layer(page)
        needs_ocr = _needs_ocr(page, layer)
        route = "native" if needs_ocr or layer.sheet.phrases or layer.sheet.asides else _blank_or_failed()
        layout = analyse(layer.sheet, PageRecord(number, page.rect.width, page.rect.height, route))
        layout = replace(layout, pictures=() if needs_ocr or layer.invisible else pictures_on(page))
    except Exception:
        logger.exception("Page %d could not be read", number)
        layout, needs_ocr = PageLayout(PageRecord(number, 595, 842, "failed")), False
    record = replace(layout.record, seconds=time.perf_counter() - started)
    return replace(layout, record=record, needs_ocr=needs_ocr)


def _blank_or_failed() -> str:
    """MuPDF gives an empty page for content that is damaged or missing, and only warns."""
    return "failed" if pymupdf.TOOLS.mupdf_warnings() else "blank"


def _needs_ocr(page: pymupdf.Page, layer: TextLayer) -> bool:
    if layer.garbled:
        return True
    sheet = layer.sheet
    length = sum(len(phrase.text) for phrase in (*sheet.phrases, *sheet.asides))
    if length > _PLENTY_OF_TEXT or (layer.invisible and length):
        return False
    boxes = [image["bbox"] for image in page.get_image_info()]
    if not length:
        return bool(boxes) or layer.outline_segments > 0
    whole = pymupdf.Rect(0, 0, sheet.frame.width, sheet.frame.height)
    share = sum((whole & box).get_area() for box in boxes) / whole.get_area()
    if length < _STAMP and (share > 0.25 or layer.outline_segments > 1500):
        return True
    placed = [sheet.frame.place(box) for box in boxes]
    on_images = sum(
        len(phrase.text)
        for phrase in sheet.phrases
        if any(x0 < phrase.centre < x1 and y0 < phrase.middle < y1 for x0, y0, x1, y1 in placed)
    )
    return share > 0.5 and on_images < _LITTLE_TEXT
