"""Reads a page with Tesseract."""

import os
import re
from collections import ChainMap
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

import pytesseract
from PIL import Image

from ingestion.errors import ReaderCrashed, ReadingTimedOut
from ingestion.ocr.images.enhancing import without
from ingestion.ocr.images.survey import survey
from ingestion.ocr.scan import Paragraph
from ingestion.ocr.words import SURE, closed_up, words_in
from ingestion.text.blocks import Word

_SECONDS = 120
_AS_PAGE, _AS_SCATTERED_WORDS = 3, 11  # Page segmentation modes.
_FEWEST_MISSED_LETTERS = 6

# Pages already run side by side, and Tesseract's own threads then only spin. The limit is for Tesseract alone,
# because torch, in a process that inherits it, can wait for its second thread for ever.
pytesseract.pytesseract.environ = ChainMap({"OMP_THREAD_LIMIT": "1"}, os.environ)


class Script(NamedTuple):
    script: str
    turn: int  # Degrees, counter-clockwise, that make the page upright.


@cache
def installed_packs() -> frozenset[str]:
    """Empty where Tesseract itself is missing."""
    try:
        return frozenset(pytesseract.get_languages())
    except pytesseract.TesseractNotFoundError:
        return frozenset()


def read(image: Image.Image, number: int, packs: Sequence[str]) -> list[Paragraph]:
    return _read(image, number, packs, _AS_PAGE)


def read_rest(
    image: Image.Image, number: int, packs: Sequence[str], found: list[Paragraph]
) -> list[Paragraph]:
    """Sure lines in what page analysis took for a picture, as it does with narrow columns of figures."""
    rest = without(image, (word.box for word in words_in(found)))
    if survey(rest).letters < _FEWEST_MISSED_LETTERS:
        return []
    lines = (line for lines in _read(rest, number, packs, _AS_SCATTERED_WORDS) for line in lines)
    return [[line] for line in lines if min(word.confidence for word in line) >= SURE]


def _read(image: Image.Image, number: int, packs: Sequence[str], mode: int) -> list[Paragraph]:
    table = _run(image, "tsv", "+".join(packs), f"--psm {mode} -c tessedit_create_tsv=1")
    rows = [row.split("\t") for row in table.split("\n")[1:]]
    rows = [row for row in rows if len(row) == 12 and row[11].strip()]
    paragraphs = []
    for _, in_paragraph in groupby(rows, key=lambda row: row[2:4]):
        lines = groupby(in_paragraph, key=lambda row: row[4])
        paragraphs.append(closed_up([[_word(row, number, image) for row in line] for _, line in lines]))
    return paragraphs


def detect_script(image: Image.Image) -> Script | None:
    """None where there is too little text to tell, which Tesseract reports as an error."""
    try:
        report = _run(image, "osd", "osd", "--psm 0 -c min_characters_to_try=10")
    except ReaderCrashed:
        return None
    found = re.search(r"Orientation in degrees: (\d+).*Script: (\w+)", report, re.DOTALL)
    return Script(found[2], int(found[1])) if found else None


def _word(row: list[str], number: int, image: Image.Image) -> Word:
    left, top, width, height = map(int, row[6:10])
    box = left / image.width, top / image.height, (left + width) / image.width, (top + height) / image.height
    return Word(row[11].strip(), number, box, max(round(float(row[10])), 0))


def _run(image: Image.Image, extension: str, language: str, config: str) -> str:
    image = image.copy()
    image.format = "PPM"  # pytesseract would otherwise spend longer on a PNG than some pages take to read.
    try:
        return pytesseract.run_and_get_output(image, extension, language, config, timeout=_SECONDS)
    except pytesseract.TesseractError as error:
        raise ReaderCrashed from error
    except RuntimeError as error:
        raise ReadingTimedOut from error
