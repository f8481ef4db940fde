"""Gives what OCR read the same layout analysis as a text layer."""

import math
from statistics import median

import numpy as np

from ingestion.ocr.scan import Line, Scan
from ingestion.readers.pdf.analysis import analyse
from ingestion.readers.pdf.content.direction import reads_right_to_left
from ingestion.readers.pdf.content.phrases import Phrase, Style, Token, phrase_of, split_at_gaps
from ingestion.readers.pdf.content.sheet import Frame, Sheet
from ingestion.readers.pdf.layout import PageLayout
from ingestion.text.blocks import DOUBTFUL, PageRecord, Word

_LONGER_SIDE = 792  # Points, so that tolerances mean what they do in a PDF.


def layout_of_scan(scan: Scan, native: PageLayout | None = None) -> PageLayout:
    """Sound words from the page's own text layer are exact, so they replace what OCR read in their place."""
    record = scan.record
    lines = [line for paragraph in scan.paragraphs for line in paragraph]
    if native:
        typed = _native_lines(native, record)
        exact = [[word for word in line if word.confidence >= DOUBTFUL] for line in typed]
        doubtful = [[word] for line in typed for word in line if word.confidence < DOUBTFUL]
        # What an editor or a model left out must not come back from a garbled text layer.
        gaps = [] if record.route in ("corrected", "model") else uncovered(doubtful, lines)
        lines = uncovered(lines, exact) + exact + gaps
    scale = _LONGER_SIDE / max(record.width, record.height)
    mirrored = reads_right_to_left("".join(word.text for line in lines for word in line))
    frame = Frame(record.width * scale, record.height * scale, mirrored=mirrored)
    placed = [tokens for line in lines if (tokens := _tokens(line, frame))]
    usual = median(map(_size, placed)) if placed else 0
    phrases = [phrase for order, tokens in enumerate(placed) for phrase in _phrases(tokens, usual, order)]
    return analyse(Sheet(frame, phrases), record)


def _tokens(line: Line, frame: Frame) -> list[Token]:
    tokens = [
        Token(
            x0 * frame.width,
            y0 * frame.height,
            x1 * frame.width,
            y1 * frame.height,
            text,
            confidence,
            not after,
            struck,
        )
        for text, _, (x0, y0, x1, y1), confidence, after, struck in line
        if text.strip()
    ]
    return sorted(frame.place_tokens(tokens))


def _size(tokens: list[Token]) -> float:
    """Boxes hug the ink, so the taller words come closest to the font's size."""
    heights = sorted(token.y1 - token.y0 for token in tokens)
    return max(1.08 * heights[len(heights) * 3 // 4], 1)


def _phrases(tokens: list[Token], usual: float, order: int) -> list[Phrase]:
    size = _size(tokens)
    if 0.6 * usual < size < 1.3 * usual:
        size = usual
    middle = median((token.y0 + token.y1) / 2 for token in tokens)
    return [
        phrase_of(run, middle - size / 2, middle + size / 2, Style(size), order)
        for run in split_at_gaps(tokens, 1.2 * size)
    ]


def _native_lines(native: PageLayout, scanned: PageRecord) -> list[Line]:
    lines: list[Line] = []
    for part in native.parts:
        ended = True
        for word in native.words(part):
            if ended:
                lines.append([])
            lines[-1].append(_turned(word, native.record, scanned.angle))
            ended = word.after == "\n"
    return lines


def _turned(word: Word, page: PageRecord, angle: float) -> Word:
    """The word on the page after that was turned counter-clockwise, on a canvas that grew to hold it."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    width = page.width * abs(cos) + page.height * abs(sin)
    height = page.width * abs(sin) + page.height * abs(cos)
    corners = [
        ((x - 0.5) * page.width, (y - 0.5) * page.height) for x in word.box[::2] for y in word.box[1::2]
    ]
    xs = [0.5 + (x * cos + y * sin) / width for x, y in corners]
    ys = [0.5 + (y * cos - x * sin) / height for x, y in corners]
    return word._replace(box=(min(xs), min(ys), max(xs), max(ys)))


def uncovered(lines: list[Line], others: list[Line]) -> list[Line]:
    """The lines, less the words in whose place the other lines have text."""
    left, top, right, bottom = np.array([word.box for line in others for word in line]).reshape(-1, 4).T

    def is_covered(word: Word) -> bool:
        x0, y0, x1, y1 = word.box
        level = (top < (y0 + y1) / 2) & (bottom > (y0 + y1) / 2) & (bottom - top < 4 * (y1 - y0))
        return (np.minimum(right, x1) - np.maximum(left, x0))[level].clip(0).sum() > (x1 - x0) / 2

    return [[word for word in line if not is_covered(word)] for line in lines]
