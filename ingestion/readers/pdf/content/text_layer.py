"""Gets a page's words, styles, rules and comments from PyMuPDF."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from statistics import median

import pymupdf

from ingestion.readers.common.markers import comment
from ingestion.readers.pdf.content.direction import reads_right_to_left
from ingestion.readers.pdf.content.drawn import strike_out, visible
from ingestion.readers.pdf.content.garbage import is_garbage
from ingestion.readers.pdf.content.lines import PageText, Span, TextLine
from ingestion.readers.pdf.content.phrases import Phrase, Style, Token, phrase_of, split_at_gaps
from ingestion.readers.pdf.content.rules import Drawing, rules_of
from ingestion.readers.pdf.content.sheet import Frame, Sheet
from ingestion.readers.pdf.content.tick_boxes import LARGEST_BOX, add_tick_boxes
from ingestion.readers.pdf.content.vertical import with_columns_joined
from ingestion.text.blocks import DOUBTFUL
from ingestion.text.cleaning import clean_line

_MOST_DRAWINGS, _MOST_SMALL = 50_000, 1500
_BOLD_NAME = re.compile(r"bold|black|heavy|demi|-medi(?!um)|cmbx|[-.]bd?$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class TextLayer:
    sheet: Sheet  # Without the garbage.
    garbled: bool
    invisible: bool  # As OCR programs leave it over a scan.
    outline_segments: int  # In shapes that are intricate enough to be letters.


def read_text_layer(page: pymupdf.Page) -> TextLayer:
    text, (drawings, outlines) = PageText(page), _drawings(page)
    lines = text.lines()
    spans = [span for line in lines for span in line.spans]
    invisible = 2 * sum(not span["alpha"] for span in spans) > len(spans)
    if not all(span["text"].isascii() for span in spans):
        lines = with_columns_joined(lines)
    if not (invisible and page.get_images()):
        lines = visible(lines, drawings, page)
    frame = _frame(page, lines, "".join([span["text"] for span in spans]))
    garbled = _garbled_fonts(spans)
    sheet = Sheet(frame, [], rules_of(drawings, frame.place))
    for order, line in enumerate(lines):
        if not (garbled and _main_span(line.spans)["font"] in garbled):
            _add_line(sheet, line, order)
    strike_out(sheet, text.glyphs)
    add_tick_boxes(
        sheet, page, [each for each in drawings if _longer_side(each) <= LARGEST_BOX][:_MOST_SMALL]
    )
    sheet.comments = _comments(page, frame)

    doubtful = [token.confidence < DOUBTFUL for line in lines for token in line.tokens]
    return TextLayer(sheet, bool(garbled) or sum(doubtful) > 0.02 * len(doubtful), invisible, outlines)


def _drawings(page: pymupdf.Page) -> tuple[list[Drawing], int]:
    """The paths that may be rules, and the outline segments. A map has too many paths to keep them all."""
    kept: list[Drawing] = []
    segments = 0

    def take(drawing: Drawing) -> None:
        nonlocal segments
        items, side = drawing["items"], _longer_side(drawing)
        intricate = len(items) > 5 and items[0][0] != "re"
        segments += len(items) if intricate else 0
        may_count = not intricate or "s" in drawing["type"] or (side <= LARGEST_BOX and len(items) < 40)
        if side > 3 and may_count and len(kept) < _MOST_DRAWINGS:
            kept.append(drawing)

    page.get_cdrawings(callback=take)
    return kept, segments


def _longer_side(drawing: Drawing) -> float:
    x0, y0, x1, y1 = drawing["rect"]
    return float(max(x1 - x0, y1 - y0))


def _comments(page: pymupdf.Page, frame: Frame) -> list[Phrase]:
    """Notes, and remarks on highlighted text. What is typed onto the page is in its text already."""
    comments: list[Phrase] = []
    for note in page.annots() if page.first_annot else ():
        text, author = clean_line(note.info["content"]), clean_line(note.info["title"])
        if (
            text
            and note.type[0] != pymupdf.PDF_ANNOT_FREE_TEXT
            and not note.flags & pymupdf.PDF_ANNOT_IS_HIDDEN
        ):
            box = frame.place(tuple(note.rect))
            tokens = [Token(*box, word) for word in comment(text, author).split()]
            comments.append(phrase_of(tokens, box[1], box[3], Style(10), len(comments)))
    return comments


def _frame(page: pymupdf.Page, lines: list[TextLine], text: str) -> Frame:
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


def _add_line(sheet: Sheet, line: TextLine, order: int) -> None:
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
