"""Right-to-left scripts. Files store them in any order, so the order is rebuilt from positions."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from ingestion.readers.pdf.content.phrases import Token
from ingestion.text.blocks import Box

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LEFT_TO_RIGHT = re.compile("[A-Za-z\u00c0-\u058f\u0900-\u1fff\u3040-\ud7ff]")
_KEEPS_ITS_ORDER = re.compile(r"[A-Za-z\u00c0-\u058f\d]+(?:[-.,:/@_٫٬][A-Za-z\u00c0-\u058f\d]+)*%?")


class Glyph(NamedTuple):
    box: Box
    text: str


def reads_right_to_left(text: str) -> bool:
    count = 0 if text.isascii() else len(RIGHT_TO_LEFT.findall(text))
    return count > 0 and count > len(_LEFT_TO_RIGHT.findall(text))


def words_of_glyphs(glyphs: Iterable[Glyph]) -> list[Token]:
    """The words of a line, each spelled in the order in which it is typed."""
    words: list[list[Glyph]] = []
    spaced = False
    for glyph in sorted(_clusters(glyphs), key=lambda glyph: glyph.box[0] + glyph.box[2]):
        x0, y0, _, y1 = glyph.box
        # Spaces turn up in the wrong places, so it takes a visible gap to end a word.
        if glyph.text.isspace():
            spaced = True
            continue
        if not words or x0 - words[-1][-1].box[2] > (0.05 if spaced else 0.14) * (y1 - y0):
            words.append([])
        words[-1].append(glyph)
        spaced = False
    return [Token(*word[0].box[:2], word[-1].box[2], word[0].box[3], _spelled(word)) for word in words]


def _clusters(glyphs: Iterable[Glyph]) -> list[Glyph]:
    """Vowel marks, and the further letters of a ligature, have no width and go with their glyph."""
    clusters: list[Glyph] = []
    waiting = ""
    for box, text in glyphs:
        mark = unicodedata.combining(text[0])
        if box[2] - box[0] > 0.01 and not mark:
            # MuPDF reverses the letters of a ligature along with the rest of the line.
            clusters.append(Glyph(box, text + waiting[::-1]))
            waiting = ""
        elif clusters and not waiting and (mark or abs(box[0] - clusters[-1].box[2]) < 0.01):
            clusters[-1] = Glyph(clusters[-1].box, clusters[-1].text + text)
        else:
            waiting += text
    if waiting and clusters:
        clusters[-1] = Glyph(clusters[-1].box, clusters[-1].text + waiting)
    return clusters


def _spelled(glyphs: list[Glyph]) -> str:
    texts = [glyph.text for glyph in glyphs]
    if not any(map(RIGHT_TO_LEFT.match, texts)):
        return "".join(texts)
    initials = "".join(text[0] for text in texts)
    for match in reversed(list(_KEEPS_ITS_ORDER.finditer(initials))):
        texts[match.start() : match.end()] = ["".join(texts[match.start() : match.end()])]
    return "".join(reversed(texts))


def in_reading_order(tokens: list[Token], mirrored: bool) -> list[Token]:
    """Reverse each run of words that is written against the direction of its page."""
    against, along = (_LEFT_TO_RIGHT, RIGHT_TO_LEFT) if mirrored else (RIGHT_TO_LEFT, _LEFT_TO_RIGHT)
    if not any(against.search(token.text) for token in tokens):
        return tokens
    if not any(along.search(token.text) for token in tokens):
        return tokens[::-1]
    ordered: list[Token] = []
    for _, group in groupby(tokens, key=lambda token: bool(along.search(token.text))):
        run = list(group)
        turned = [index for index, token in enumerate(run) if against.search(token.text)]
        if turned and not along.search(run[0].text):
            start, end = turned[0], turned[-1] + 1
            run[start:end] = run[start:end][::-1]
        ordered += run
    return ordered
