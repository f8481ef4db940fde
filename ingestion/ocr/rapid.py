"""Reads a page with RapidOCR, whose models come in its wheel."""

import math
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

import cv2
import numpy as np
from PIL import Image

from ingestion.ocr.ordering import in_paragraphs
from ingestion.ocr.scan import Line, Paragraph
from ingestion.ocr.words import TOKEN, closed_up, is_unspaced
from ingestion.text.blocks import Box, Word

if TYPE_CHECKING:
    from rapidocr import RapidOCR
    from rapidocr.ch_ppocr_rec.typings import WordInfo

_FINDING_LETTER_HEIGHT = 9  # Finding lines needs far fewer pixels than reading them.
_FINDING_PIXELS = 600_000, 4_000_000


@cache
def _models() -> "RapidOCR":
    from rapidocr import RapidOCR  # Slow to load, and most pages never need it.

    return RapidOCR(
        params={
            "Global.log_level": "error",
            "Global.return_word_box": True,
            "Global.use_cls": False,
            "Global.use_rec": False,
            "Global.use_preprocess_img": False,
            "Det.limit_side_len": 32,
            "Rec.rec_batch_num": 1,  # A batch is padded to its longest line.
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )


def read(image: Image.Image, number: int, letter_height: float = 0) -> list[Paragraph]:
    from rapidocr.utils.process_img import get_rotate_crop_image

    outlines = _find_lines(image, letter_height)
    if not outlines:
        return []
    pixels = _as_bgr(image)
    strips = [get_rotate_crop_image(pixels, outline) for outline in outlines]
    found = _models().recognize_txt(strips)
    lines = [
        _line(text, characters, outline, image.size, number)
        for text, characters, outline in zip(found.txts, found.word_results, outlines, strict=True)
        if text.strip()
    ]
    return [closed_up(lines) for lines in in_paragraphs(_without_strays(lines), image.width / image.height)]


def _without_strays(lines: list[Line]) -> list[Line]:
    """The model sees ideographs in icons and diagrams. On a page in an alphabet, a lone one is such."""
    ideographic = [line for line in lines if any(is_unspaced(word.text[0]) for word in line)]
    if any(len(line) > 1 for line in ideographic) or len(ideographic) == len(lines):
        return lines
    return [line for line in lines if not is_unspaced(line[0].text[0])]


def _as_bgr(image: Image.Image) -> np.ndarray:
    return cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR)


def _find_lines(image: Image.Image, letter_height: float) -> list[np.ndarray]:
    """Each line's four corners, clockwise from the top left."""
    pixels = image.width * image.height
    wanted = pixels * (_FINDING_LETTER_HEIGHT / letter_height) ** 2 if letter_height else 0
    scale = min(math.sqrt(np.clip(wanted, *_FINDING_PIXELS) / pixels), 1)
    small = image.resize((max(round(image.width * scale), 32), max(round(image.height * scale), 32)))
    outlines = _models()(_as_bgr(small)).boxes
    if outlines is None:
        return []
    return list((outlines * np.divide(image.size, small.size)).astype(np.float32))


def _line(text: str, characters: "WordInfo", outline: np.ndarray, size: tuple[int, int], number: int) -> Line:
    """The model reads a line in narrow steps, and tells at which step it saw each character but spaces."""
    centres = (np.fromiter(chain(*characters.word_cols), float) + 0.5) / characters.line_txt_len
    half = float(np.median(np.diff(centres))) / 2 if len(centres) > 1 else 0.5
    line, seen = [], 0
    for token in TOKEN.finditer(text):
        start, end = centres[seen] - half, centres[seen + len(token[0]) - 1] + half
        seen += len(token[0])
        box = _part_of(outline, max(start, 0), min(end, 1), size)
        # A word is as doubtful as its weakest character.
        line.append(
            Word(token[0], number, box, round(100 * min(characters.confs[token.start() : token.end()])))
        )
    return line


def _part_of(outline: np.ndarray, start: float, end: float, size: tuple[int, int]) -> Box:
    top_left, top_right, bottom_right, bottom_left = outline
    if np.hypot(*(bottom_left - top_left)) >= 1.5 * np.hypot(*(top_right - top_left)):
        # RapidOCR reads such a line downwards.
        top_left, top_right, bottom_right, bottom_left = top_right, bottom_right, bottom_left, top_left
    # The outline has a margin, which would make neighbouring lines overlap.
    margin = (bottom_left - top_left) * 0.12
    edges = (top_left + margin, top_right + margin), (bottom_left - margin, bottom_right - margin)
    corners = np.clip(
        [(first + (last - first) * at) / size for first, last in edges for at in (start, end)], 0, 1
    )
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    return left, top, right, bottom
