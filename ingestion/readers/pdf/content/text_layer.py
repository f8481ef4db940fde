"""Gets a page's words, styles and rules from PyMuPDF."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

import pymupdf

from ingestion.readers.pdf.content.direction import RIGHT_TO_LEFT, Glyph, reads_right_to_left, words_of_glyphs
from ingestion.readers.pdf.content.garbage import UNMAPPED, is_garbage, lacks_a_letter
from ingestion.readers.pdf.content.overprint import overprinted_runs, printed_once
from ingestion.readers.pdf.content.phrases import Phrase, Style, Token, phrase_of, split_at_gaps
from ingestion.readers.pdf.content.rules import Drawing, rules_of
from ingestion.readers.pdf.content.sheet import Frame, Sheet
from ingestion.text.blocks import DOUBTFUL

# Leaving out the other flags expands ligatures, skips images and shows unmapped glyphs as U+FFFD.
_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP

_MOST_DRAWINGS = 50_000
_TICK_BOXES = (pymupdf.PDF_WIDGET_TYPE_CHECKBOX, pymupdf.PDF_WIDGET_TYPE_RADIOBUTTON)
_QUARTERS_TO_UPRIGHT = {(1, 0): 0, (0, -1): 1, (-1, 0): 2, (0, 1): 3}
_BOLD_NAME = re.compile(r"bold|black|heavy|demi|-medi(?!um)|cmbx|[-.]bd?$", re.IGNORECASE)
_RAISED_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

Span = dict[str, Any]  # As in PyMuPDF's "dict" output.


class _Line(NamedTuple):
    spans: list[Span]
    tokens: list[Token]
    quarters: int | None  # None where it is slanted.


@dataclass(frozen=True, slots=True)
class TextLayer:
    sheet: Sheet  # Without the garbage.
    garbled: bool
    invisible: bool  # As OCR programs leave it over a scan.
    outline_segments: int  # In shapes that are intricate enough to be letters.


def read_text_layer(page: pymupdf.Page) -> TextLayer:
    lines = _lines(page.get_textpage(flags=_FLAGS))
    spans = [span for line in lines for span in line.spans]
    frame = _frame(page, lines, "".join([span["text"] for span in spans]))
    garbled = _garbled_fonts(spans)
    drawings, outlines = _drawings(page)
    sheet = Sheet(frame, [], rules_of(drawings, frame.place))
    for order, line in enumerate(lines):
        if not (garbled and _main_span(line.spans)["font"] in garbled):
            _add_line(sheet, line, order)
    _add_tick_boxes(sheet, page)
    invisible = 2 * sum(not span["alpha"] for span in spans) > len(spans)

    doubtful = [token.confidence < DOUBTFUL for line in lines for token in line.tokens]
    return TextLayer(sheet, bool(garbled) or sum(doubtful) > 0.02 * len(doubtful), invisible, outlines)


def _drawings(page: pymupdf.Page) -> tuple[list[Drawing], int]:
    """The paths that may be rules, and the outline segments. A map has too many paths to keep them all."""
    kept: list[Drawing] = []
    segments = 0

    def take(drawing: Drawing) -> None:
        nonlocal segments
        (x0, y0, x1, y1), items = drawing["rect"], drawing["items"]
        intricate = len(items) > 5 and items[0][0] != "re"
        segments += len(items) if intricate else 0
        if (
            max(x1 - x0, y1 - y0) > 4
            and len(kept) < _MOST_DRAWINGS
            and (not intricate or "s" in drawing["type"])
        ):
            kept.append(drawing)

    page.get_cdrawings(callback=take)
    return kept, segments


def _lines(textpage: pymupdf.TextPage) -> list[_Line]:
    words: defaultdict[tuple[int, int], list[Token]] = defaultdict(list)
    for x0, y0, x1, y1, text, block, line, _ in textpage.extractWORDS():
        words[block, line].append(Token(x0, y0, x1, y1, text))
    lines, glyph_blocks = [], cache(lambda: textpage.extractRAWDICT()["blocks"])

    def glyphs(block: int, line: int) -> list[Glyph]:
        spans = glyph_blocks()[block]["lines"][line]["spans"]
        return [Glyph(each["bbox"], each["c"]) for span in spans for each in span["chars"]]

    for index, block in enumerate(textpage.extractDICT()["blocks"]):
        for run in overprinted_runs([line["bbox"] for line in block["lines"]]):
            if block["lines"][run.start]["dir"] != (1, 0):
                continue
            printed = [glyph for number in run for glyph in glyphs(index, number)]
            if len(once := printed_once(printed)) < 0.7 * len(printed):
                words |= {(index, number): [] for number in run} | {(index, run.start): words_of_glyphs(once)}
        for number, line in enumerate(block["lines"]):
            tokens = words.get((index, number))
            spans = [span for span in line["spans"] if span["text"].strip()]
            if not (tokens and spans):
                continue
            quarters = _quarters(*line["dir"])
            tokens = _with_boxless_words(tokens, "".join([span["text"] for span in line["spans"]]).split())
            if not all(span["text"].isascii() and span["text"].isprintable() for span in spans):
                if quarters == 0 and any(RIGHT_TO_LEFT.search(span["text"]) for span in spans):
                    tokens = words_of_glyphs(glyphs(index, number))
                tokens = _without_unmapped(tokens)
            lines.append(_Line(spans, _with_raised_digits(tokens, spans), quarters))
    return lines


def _quarters(cos: float, sin: float) -> int | None:
    return _QUARTERS_TO_UPRIGHT.get((round(cos), round(sin))) if abs(cos * sin) < 0.1 else None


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


def _with_raised_digits(tokens: list[Token], spans: list[Span]) -> list[Token]:
    """A footnote mark or an exponent must not become a further digit of the number before it."""
    for span in spans[1:]:
        if span["flags"] & pymupdf.TEXT_FONT_SUPERSCRIPT and (mark := span["text"].strip()).isdigit():
            for index, token in enumerate(tokens):
                number, found, rest = token.text.rpartition(mark)
                if token.x0 < span["bbox"][0] < token.x1 and number.rstrip(".,")[-1:].isdigit():
                    tokens[index] = token._replace(text=number + found.translate(_RAISED_DIGITS) + rest)
    return tokens


def _frame(page: pymupdf.Page, lines: list[_Line], text: str) -> Frame:
    shown = page.rotation // 90 % 4
    votes = Counter({shown: 1})
    for line in lines:
        if line.quarters is not None:
            votes[line.quarters] += len(line.tokens)
    width, height = page.rect.width, page.rect.height
    if shown % 2:
        width, height = height, width
    return Frame(width, height, votes.most_common(1)[0][0], reads_right_to_left(text), shown)


def _garbled_fonts(spans: list[Span]) -> set[str]:
    """Empty where so little is garbled, say one formula, that OCR would not pay."""
    by_font = defaultdict(list)
    for span in spans:
        by_font[span["font"], bool(span["flags"] & pymupdf.TEXT_FONT_MONOSPACED)].append(span["text"])
    texts = {key: " ".join(pieces) for key, pieces in by_font.items()}
    garbled = {font: len(text) for (font, mono), text in texts.items() if is_garbage(text, mono)}
    enough = min(100, 0.1 * sum(map(len, texts.values())))
    return set(garbled) if sum(garbled.values()) >= enough else set()


def _add_line(sheet: Sheet, line: _Line, order: int) -> None:
    if not line.tokens:
        return
    frame, main = sheet.frame, _main_span(line.spans)
    tokens = frame.place_tokens(line.tokens)
    if line.quarters != frame.quarters or _looks_like_watermark(main):
        sheet.asides.append(_aside(tokens, main, order))
        return
    _, top, _, bottom = frame.place(main["bbox"])
    size = main["size"]
    if 0.6 * size < bottom - top < 4 * size:  # Else it is a bitmap font, whose stated size means nothing.
        baseline = frame.place(main["origin"] * 2)[1]
        top, bottom = baseline - 0.8 * size, baseline + 0.2 * size
    size = max(bottom - top, 1)
    gap = size * (0.9 if main["flags"] & pymupdf.TEXT_FONT_MONOSPACED else 0.75)
    tokens = sorted(tokens)
    if main["alpha"] and not frame.mirrored:
        tokens = _without_false_spaces(tokens, size)
    runs = split_at_gaps(tokens, gap)
    for run in runs:
        spans = line.spans
        if len(runs) > 1 and len(spans) > 1:
            boxes = [(span, frame.place(span["bbox"])) for span in spans]
            spans = [span for span, box in boxes if box[0] < run[-1].x1 and box[2] > run[0].x0] or spans
        sheet.phrases.append(phrase_of(run, top, bottom, _style(spans, size), order))


def _without_false_spaces(tokens: list[Token], size: float) -> list[Token]:
    """Anchors and hyphenation points leave space characters inside words, but take up next to no room."""
    gaps = [right.x0 - left.x1 for left, right in pairwise(tokens)]
    if not gaps or min(gaps) > 0.17 * size:
        return tokens
    usual = median([gap for gap in gaps if gap > 0.06 * size] or [0])
    result = tokens[:1]
    for gap, token in zip(gaps, tokens[1:], strict=True):
        left = result[-1]
        unseen = usual > 0.15 * size and abs(gap) < 0.04 * size
        narrow = -0.1 * size < gap < min(0.17 * size, 0.65 * usual) and left.text[-1].isalpha()
        if (unseen and not token.text[0].isdigit()) or (narrow and token.text[0].islower()):
            result[-1] = left._replace(x1=token.x1, text=left.text + token.text)
        else:
            result.append(token)
    return result


def _add_tick_boxes(sheet: Sheet, page: pymupdf.Page) -> None:
    """What was typed into a form is in the page's text. A tick is a drawing, or a letter of a symbol font."""
    for widget in page.widgets(_TICK_BOXES) if page.first_widget else ():
        x0, y0, x1, y1 = sheet.frame.place(tuple(widget.rect))
        sheet.phrases = [
            p for p in sheet.phrases if len(p.text) > 1 or not (x0 < p.centre < x1 and y0 < p.middle < y1)
        ]
        ticked = page.parent.xref_get_key(widget.xref, "AS")[1] not in ("/Off", "null")
        box = Token(x0, y0, x1, y1, "☒" if ticked else "☐")
        sheet.phrases.append(phrase_of([box], y0, y1, Style(min(max(y1 - y0, 6), 10)), len(sheet.phrases)))


def _aside(tokens: list[Token], span: Span, order: int) -> Phrase:
    x0, y0, x1, y1, texts, *_ = zip(*tokens, strict=True)
    style = Style(max(span["size"], 1))
    return Phrase(tokens, min(x0), min(y0), max(x1), max(y1), style, order, " ".join(texts), False)


def _looks_like_watermark(span: Span) -> bool:
    if span["size"] < 36:
        return False
    return 0 < span["alpha"] < 160 or all(
        0xA8 < part < 0xF0 for part in span["color"].to_bytes(4, signed=True)[1:]
    )


def _main_span(spans: list[Span]) -> Span:
    return spans[0] if len(spans) == 1 else max(spans, key=lambda span: len(span["text"].strip()))


def _style(spans: list[Span], size: float) -> Style:
    """Bold, italic or monospaced only if all of it is, bar a stray mark."""
    spans = [span for span in spans if len(span["text"].strip()) > 3] or [_main_span(spans)]
    faces = [_face(span["font"], span["flags"]) for span in spans]
    return Style(size, *(faces[0] if len(faces) == 1 else map(all, zip(*faces, strict=True))))


@lru_cache(maxsize=256)
def _face(font: str, flags: int) -> tuple[bool, bool, bool]:
    bold = flags & pymupdf.TEXT_FONT_BOLD or _BOLD_NAME.search(font)
    return bool(bold), bool(flags & pymupdf.TEXT_FONT_ITALIC), bool(flags & pymupdf.TEXT_FONT_MONOSPACED)
