"""What a page's drawings say about its words: that they are struck out, or not to be seen."""

from collections.abc import Callable
from itertools import groupby

import numpy as np
import pymupdf

from ingestion.readers.pdf.content.direction import Glyph
from ingestion.readers.pdf.content.lines import Span, TextLine
from ingestion.readers.pdf.content.phrases import Phrase, Token
from ingestion.readers.pdf.content.rules import Drawing, Rule, between, holds
from ingestion.readers.pdf.content.sheet import Sheet
from ingestion.text.blocks import Box

_DARK, _LIGHT = 0.12, 0.94


def visible(lines: list[TextLine], drawings: list[Drawing], page: pymupdf.Page) -> list[TextLine]:
    """Less the words that are white on white, blacked out or not drawn. Drawing the page confirms it."""
    fills = [each for each in drawings if each.get("fill") and each["rect"][3] - each["rect"][1] > 4]
    black = [each["rect"] for each in fills if max(each["fill"]) < _DARK]
    coloured = [each["rect"] for each in fills if min(each["fill"]) < _LIGHT]
    suspects = [span for line in lines for span in line.spans if _may_be_hidden(span, black, coloured)]
    if not suspects:
        return lines
    drawn = page.get_pixmap(matrix=page.derotation_matrix, colorspace=pymupdf.csGRAY)
    pixels = np.frombuffer(drawn.samples, np.uint8).reshape(drawn.height, drawn.width)

    def is_blank(span: Span) -> bool:
        x0, y0, x1, y1 = (max(round(edge), 0) for edge in span["bbox"])
        area = pixels[y0 + (y1 - y0) // 4 : y1 - (y1 - y0) // 4, x0 + 1 : x1 - 1]
        return bool(area.size and np.ptp(area) < 12)

    hidden = {id(span) for span in suspects if is_blank(span)}
    kept = []
    for line in lines:
        boxes = [span["bbox"] for span in line.spans if id(span) in hidden]
        tokens = [token for token in line.tokens if not any(_covers(box, token) for box in boxes)]
        for span in (span for span in line.spans if id(span) in hidden):
            tokens = [_without_part(token, span) for token in tokens]
        kept.append(line._replace(tokens=[token for token in tokens if token.text]))
    return kept


def _covers(box: Box, token: Token) -> bool:
    return holds(box, token[:4]) and box[0] - 1 < token.x0 and token.x1 < box[2] + 1


def _without_part(token: Token, hidden: Span) -> Token:
    """A word may run on from hidden text, or into it."""
    (left, _, right, _), words = hidden["bbox"], hidden["text"].split()
    if token.x0 < right - 1 < token.x1 and token.x0 > left - 1:
        return token._replace(x0=right, text=token.text.removeprefix(words[-1]))
    if token.x0 < left + 1 < token.x1:
        return token._replace(x1=left, text=token.text.removesuffix(words[0]))
    return token


def _may_be_hidden(span: Span, black: list[Box], coloured: list[Box]) -> bool:
    if not span["alpha"]:
        return True
    if span["color"] & 0xF0F0F0 == 0xF0F0F0:
        return not any(holds(box, span["bbox"]) for box in coloured)
    return any(holds(box, span["bbox"]) for box in black)


def strike_out(sheet: Sheet, glyphs: Callable[[], list[Glyph]]) -> None:
    """Marks the words that a line runs through. A rule of a table or a chart runs on far beyond them."""
    crossed: dict[Rule, list[Phrase]] = {}
    for phrase in sheet.phrases if sheet.rules.inked else ():
        size = phrase.style.size
        for rule in between(sheet.rules.inked, phrase.y0 + 0.27 * size, phrase.y0 + 0.66 * size):
            if rule.start < phrase.x1 - 2 and rule.end > phrase.x0 + 2:
                crossed.setdefault(rule, []).append(phrase)
    for rule, phrases in crossed.items():
        overhang = max(min(p.x0 for p in phrases) - rule.start, rule.end - max(p.x1 for p in phrases))
        if overhang < 1.2 * phrases[0].style.size:
            for phrase in phrases:
                phrase.tokens = [
                    part for token in phrase.tokens for part in _struck(token, rule, sheet, glyphs)
                ]
            for same in between(sheet.rules.horizontal, rule.at - 1.3, rule.at + 1.3):
                if rule.start - 2 < same.start and same.end < rule.end + 2:
                    sheet.rules.horizontal.remove(same)


def _struck(token: Token, rule: Rule, sheet: Sheet, glyphs: Callable[[], list[Glyph]]) -> list[Token]:
    """A new price often follows the old one without a space."""
    covered = min(token.x1, rule.end) - max(token.x0, rule.start)
    if token.struck or covered < 2:
        return [token]
    if token.x1 - token.x0 - covered > 2:
        placed = (sheet.frame.place(glyph.box) for glyph in glyphs() if not glyph.text.isspace())
        boxes = sorted(box for box in placed if holds(token[:4], box) and box[1] < rule.at < box[3])
        if len(boxes) == len(token.text):
            letters = zip(boxes, token.text, strict=True)
            runs = groupby(letters, lambda letter: rule.start < (letter[0][0] + letter[0][2]) / 2 < rule.end)
            return [_part(token, list(run), is_struck) for is_struck, run in runs]
    return [token._replace(struck=2 * covered > token.x1 - token.x0)]


def _part(token: Token, letters: list[tuple[Box, str]], struck: bool) -> Token:
    left, right, text = letters[0][0][0], letters[-1][0][2], "".join(letter for _, letter in letters)
    return token._replace(x0=left, x1=right, text=text, struck=struck, glued=right < token.x1 - 1)
