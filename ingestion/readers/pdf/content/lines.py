"""A page's lines from PyMuPDF, with their words spelled as the eye sees them."""

import re
from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

import pymupdf
import regex

from ingestion.readers.common.formatting import Formatting, Shift, characters
from ingestion.readers.common.symbol_fonts import PRIVATE, signs_in, symbol_font
from ingestion.readers.pdf.content.direction import RIGHT_TO_LEFT, Glyph, words_of_glyphs
from ingestion.readers.pdf.content.garbage import UNMAPPED, lacks_a_letter
from ingestion.readers.pdf.content.overprint import overprinted_runs, printed_once
from ingestion.readers.pdf.content.phrases import Token
from ingestion.text.blocks import DOUBTFUL

# Leaving out the other flags expands ligatures, skips images and shows unmapped glyphs as U+FFFD.
_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP
_QUARTERS_TO_UPRIGHT = {(1, 0): 0, (0, -1): 1, (-1, 0): 2, (0, 1): 3}
# MuPDF gives the last vowel sign of a cluster twice, if the file spells the cluster out.
_DOUBLED_MARKS = regex.compile(r"(\p{M}{1,3})\1")
# Most files name a symbol font's signs rightly. No such font has these, so they stand for its signs.
_NOT_SIGNS = re.compile(r"[A-Za-z£³´¹»¥¨à-ö\xf8-\xff]")
# In LibreOffice's files, the empty box of Wingdings 2 has the same font and code as this sign of Symbol.
_BOX_FOR_A_SIGN = re.compile(r"≤(?! ?[\d.−-])")
_LONGEST_SHIFTED = 12  # Characters.

Span = dict[str, Any]  # As in PyMuPDF's "dict" output.


class TextLine(NamedTuple):
    spans: list[Span]
    tokens: list[Token]
    quarters: int | None  # None where it is slanted.


class PageText:
    def __init__(self, page: pymupdf.Page) -> None:
        self._textpage = page.get_textpage(flags=_FLAGS)

    def lines(self) -> list[TextLine]:
        words: defaultdict[tuple[int, int], list[Token]] = defaultdict(list)
        for x0, y0, x1, y1, text, block, line, _ in self._textpage.extractWORDS():
            words[block, line].append(Token(x0, y0, x1, y1, text))
        lines = []
        for index, block in enumerate(self._textpage.extractDICT()["blocks"]):
            for run in overprinted_runs([line["bbox"] for line in block["lines"]]):
                if block["lines"][run.start]["dir"] != (1, 0):
                    continue
                printed = [glyph for number in run for glyph in self._glyphs[index, number]]
                if len(once := printed_once(printed)) < 0.7 * len(printed):
                    words |= {(index, number): [] for number in run} | {
                        (index, run.start): words_of_glyphs(once)
                    }
            for number, line in enumerate(block["lines"]):
                spans = [span for span in line["spans"] if span["text"].strip()]
                if spans and (tokens := words.get((index, number))):
                    quarters = _quarters(*line["dir"])
                    if quarters == 0 and any(RIGHT_TO_LEFT.search(span["text"]) for span in spans):
                        tokens = words_of_glyphs(self._glyphs[index, number])
                    else:
                        tokens = _as_seen(tokens, line)
                    if not all(span["text"].isascii() and span["text"].isprintable() for span in spans):
                        tokens = _without_unmapped(tokens)
                    lines.append(TextLine(spans, tokens, quarters))
        return lines

    def glyphs(self) -> list[Glyph]:
        return [glyph for line in self._glyphs.values() for glyph in line]

    @cached_property
    def _glyphs(self) -> dict[tuple[int, int], list[Glyph]]:
        """By block and line. They take longer than all the rest, and few pages need them."""
        return {
            (index, number): [
                Glyph(each["bbox"], each["c"]) for span in line["spans"] for each in span["chars"]
            ]
            for index, block in enumerate(self._textpage.extractRAWDICT()["blocks"])
            for number, line in enumerate(block["lines"])
        }


def _quarters(cos: float, sin: float) -> int | None:
    return _QUARTERS_TO_UPRIGHT.get((round(cos), round(sin))) if abs(cos * sin) < 0.1 else None


def _as_seen(tokens: list[Token], line: dict[str, Any]) -> list[Token]:
    stored = "".join([span["text"] for span in line["spans"]])
    tokens = _with_boxless_words(tokens, stored.split())
    base, before, pieces = line["spans"][0], " ", []
    for span in line["spans"]:
        is_attached = not (before[-1:].isspace() or span["text"][:1].isspace())
        shift = _shift(span, base, *line["dir"]) if is_attached else Shift.NONE
        if shift or (font := symbol_font(span["font"])):
            span["text"] = (
                characters(span["text"], Formatting(shift=shift)) if shift else _signs(span["text"], font)
            )
        base, before = base if shift or span["text"].isspace() else span, span["text"]
        pieces.append(before)
    seen = "".join(pieces)
    if not seen.isascii():
        seen = _DOUBLED_MARKS.sub(r"\1", seen)
        if seen != stored and ("☑" in seen or "☒" in seen):
            seen = _BOX_FOR_A_SIGN.sub("☐", seen)
    if seen == stored or len(words := seen.split()) != sum(len(token.text.split()) for token in tokens):
        return tokens
    following = iter(words)
    return [token._replace(text=" ".join([next(following) for _ in token.text.split()])) for token in tokens]


def _shift(span: Span, base: Span, cos: float, sin: float) -> Shift:
    if span["size"] > 0.87 * base["size"] or len(span["text"]) > _LONGEST_SHIFTED:
        return (
            Shift.RAISED
            if span["flags"] & pymupdf.TEXT_FONT_SUPERSCRIPT and span["text"].isdigit()
            else Shift.NONE
        )
    (x, y), (base_x, base_y) = span["origin"], base["origin"]
    rise = ((x - base_x) * sin - (y - base_y) * cos) / base["size"]
    return Shift.RAISED if rise > 0.15 else Shift.LOWERED if rise < -0.04 else Shift.NONE


def _signs(text: str, font: str) -> str:
    is_text_like = font in ("symbol", "opensymbol")
    return "".join(
        signs_in(character, font)
        if PRIVATE.match(character)
        or _NOT_SIGNS.match(character)
        or not (is_text_like or character.isspace())
        else character
        for character in text
    )


def _with_boxless_words(tokens: list[Token], words: list[str]) -> list[Token]:
    """Several words may stand in for one glyph, such as a ticked box. PyMuPDF's words have only the first."""
    if len(words) <= len(tokens):
        return tokens
    result: list[Token] = []
    for word in words:
        if len(result) < len(tokens) and word == tokens[len(result)].text:
            result.append(tokens[len(result)])
        elif result:
            result[-1] = result[-1]._replace(text=f"{result[-1].text} {word}")
    return result if len(result) == len(tokens) else tokens


def _without_unmapped(tokens: list[Token]) -> list[Token]:
    """An unmapped glyph that starts a line on its own is a bullet. One in a word leaves that in doubt."""
    if tokens and UNMAPPED.fullmatch(tokens[0].text):
        tokens = [tokens[0]._replace(text="•"), *tokens[1:]]
    kept = []
    for token in tokens:
        text = UNMAPPED.sub("", token.text).strip()
        if text != token.text:
            token = token._replace(text=text, confidence=DOUBTFUL // 2 if lacks_a_letter(token.text) else 100)
        if text.strip("\u200b\ufeff"):
            kept.append(token)
    return kept
