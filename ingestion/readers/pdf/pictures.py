"""Reads the pictures that stand beside a page's own text."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pymupdf
from PIL import Image

from ingestion.ocr.scan import Scan
from ingestion.readers.pdf.file import open_pdf
from ingestion.readers.pdf.layout import PageLayout, Part
from ingestion.readers.pdf.scans import layout_of_scan, uncovered
from ingestion.text.blocks import DOUBTFUL, Box, Word

_DRAWN_NAME = re.compile(r"/([^\s/]+)\s+Do\b")
_SMALLEST_PIXELS = 150, 30
_SMALLEST_SHARE = 0.008  # Of the page.
_MOST_DPI, _LONGEST_SIDE = 300, 3500


def pictures_on(page: pymupdf.Page) -> tuple[int, ...]:
    """The numbers by which the file knows those that are large enough to hold words."""
    width, height = _SMALLEST_PIXELS
    large = [image for image in page.get_images(full=True) if image[2] >= width and image[3] >= height]
    # Some programs list every picture of the file for each page.
    drawn = set(_DRAWN_NAME.findall(page.read_contents().decode("latin-1"))) if large else set()
    return tuple(number for number, *_, name, _, holder in large if holder or name in drawn)


def with_pictures(
    path: Path, layout: PageLayout, pictures: Sequence[int], languages: Sequence[str]
) -> PageLayout:
    from ingestion.ocr.engine import recognize
    from ingestion.ocr.images.pictures import holds_text

    typed = [layout.words(part) for part in layout.parts]
    with open_pdf(path) as document:
        page = document[layout.record.number - 1]
        for area, picture in _drawn(page, pictures):
            if not holds_text(picture):
                continue
            scan = recognize(picture, layout.record.number, languages)
            if (scan.record.confidence or 0) >= DOUBTFUL and abs(scan.record.angle) < 3:
                lines = [
                    [_placed(word, area) for word in line] for lines in scan.paragraphs for line in lines
                ]
                on_page = Scan(replace(layout.record, confidence=100), [uncovered(lines, typed)])
                layout = _merged(layout, layout_of_scan(on_page), area)
    return layout


def _drawn(page: pymupdf.Page, pictures: Sequence[int]) -> list[tuple[Box, Image.Image]]:
    """Each picture's place, as fractions of the page, and how it looks there without the text that is typed on it."""
    places = [
        ((page.get_image_bbox(image) * page.rotation_matrix) & page.rect, image[2])
        for image in page.get_images(full=True)
        if image[0] in pictures
    ]
    page.add_redact_annot(page.rect * page.derotation_matrix, fill=False)
    page.apply_redactions(images=pymupdf.PDF_REDACT_IMAGE_NONE, graphics=pymupdf.PDF_REDACT_LINE_ART_NONE)
    drawn = []
    for place, width in places:
        if place.get_area() > _SMALLEST_SHARE * page.rect.get_area():
            scale = min(
                max(width / place.width, 2), _MOST_DPI / 72, _LONGEST_SIDE / max(place.width, place.height)
            )
            pixels = page.get_pixmap(matrix=(scale, 0, 0, scale, 0, 0), clip=place)
            x0, y0, x1, y1 = np.divide(tuple(place), (page.rect.width, page.rect.height) * 2).tolist()
            drawn.append(
                ((x0, y0, x1, y1), Image.frombytes("RGB", (pixels.width, pixels.height), pixels.samples))
            )
    return drawn


def _placed(word: Word, area: Box) -> Word:
    left, top, width, height = area[0], area[1], area[2] - area[0], area[3] - area[1]
    x0, y0, x1, y1 = word.box
    return word._replace(box=(left + x0 * width, top + y0 * height, left + x1 * width, top + y1 * height))


def _merged(page: PageLayout, picture: PageLayout, area: Box) -> PageLayout:
    """The picture's text goes before the first part under it, and stays outside the flow of sentences."""

    def is_below(part: Part) -> bool:
        return part.box[1] > area[1] and part.box[0] < area[2] and part.box[2] > area[0]

    offset = len(page.places)
    added = [
        part._replace(extent=(part.extent[0] + offset, part.extent[1] + offset), aside=True)
        for part in picture.parts
    ]
    at = next((index for index, part in enumerate(page.parts) if is_below(part)), len(page.parts))
    parts = [*page.parts[:at], *added, *page.parts[at:]]
    return replace(page, parts=parts, places=np.concatenate([page.places, picture.places]))
