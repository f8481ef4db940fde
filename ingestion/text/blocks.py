"""What every reader returns: typed blocks of clean text that remember where each word stood."""

import datetime
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ingestion.text.caveats import STRUCK_OUT, marked_words
from ingestion.text.cleaning import clean_line, clean_lines, repair

BLOCK_SEPARATOR = "\n\n"
FRONT_MATTER_FENCE = "---"  # The first and the last line of a code block that holds a page's settings.
# OCR confidence, from 0 to 100, under which a page needs review and a word is marked as hard to read.
DOUBTFUL = 60

# Left, top, right and bottom, as fractions of the page as it is shown: cropped, and turned upright.
Box = tuple[float, float, float, float]

# A word's offsets in its block's text, and its place. Packed, because a long file has millions.
PLACED_WORD = np.dtype(
    [("start", "<u4"), ("end", "<u4"), ("page", "<u4"), ("box", "<f4", 4), ("confidence", "u1")]
)
_IS_STRUCK = attrgetter("struck")


class Kind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    LIST = "list"
    TABLE = "table"
    CODE = "code"


class Word(NamedTuple):
    text: str
    page: int
    box: Box
    confidence: int = 100
    after: str = " "  # What follows it: "" inside a word that a line break cut, "\n" before a list item.
    struck: bool = False


Raw = float | datetime.date


class SheetValue(str):
    """A spreadsheet cell's text, where the cell holds more than it shows: 1.4 shown as "1", or a formula."""

    raw: Raw | None = None
    is_sum: bool = False  # Its formula sums up cells above or below it.


# Formats with pages give words, and the others plain text.
Content = str | Sequence[Word]


@dataclass(frozen=True, slots=True)
class Place:
    """Where a block stands in a file that is not shown as page images."""

    member: str = ""  # The attachment, or the file inside an archive.
    page: int | None = None  # The page of that member.
    sheet: str = ""
    slide: int | None = None
    rows: tuple[int, ...] = ()  # The sheet's own number for each row of a table, header rows included.
    time: str = ""  # In a recording, such as "0:12:04".


NOWHERE = Place()


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    """Build these with `text_block` and `table_block`. A table's caption is the block before it."""

    kind: Kind
    text: str
    words: np.ndarray  # Of PLACED_WORD. Empty where the format has no pages.
    level: int = 0  # A heading's depth, from 1.
    header_rows: int = 0  # How many of a table's first rows name its columns.
    place: Place = NOWHERE
    # From a table's `SheetValue`s, by row and column. They are stored with the table, and not with the block.
    raw: Mapping[tuple[int, int], Raw] = field(default_factory=dict)
    sum_rows: frozenset[int] = frozenset()

    @property
    def markup(self) -> tuple[str, str]:
        """The Markdown that stands before and after the text."""
        if self.kind is Kind.HEADING:
            return "#" * min(max(self.level, 1), 6) + " ", ""
        return ("```\n", "\n```") if self.kind is Kind.CODE else ("", "")


@dataclass(frozen=True, slots=True)
class PageRecord:
    """How one page was read."""

    number: int
    width: float  # As shown, in any unit: only the proportions count.
    height: float
    route: str  # native, table, layout, tesseract, rapidocr, corrected, model, blank or failed
    seconds: float = 0.0
    confidence: float | None = None  # Only for pages that OCR read.
    angle: float = 0.0  # Degrees, counter-clockwise, by which the page image is turned to stand upright.


@dataclass(frozen=True, slots=True)
class Properties:
    """What a file says about itself."""

    title: str = ""
    author: str = ""
    date: datetime.date | None = None


@dataclass(slots=True)
class Reading:
    blocks: list[Block]
    properties: Properties = Properties()
    pages: list[PageRecord] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # For the log: what was dropped or joined on purpose.
    warnings: list[str] = field(default_factory=list)  # For the uploader: what could not be read.
    format: str = ""
    has_unread_pictures: bool = False  # They stand beside text, and were left for later.


def as_markdown(blocks: Iterable[Block]) -> str:
    """A document's text. Chunks and citations count their offsets in it."""
    return BLOCK_SEPARATOR.join(block.text.join(block.markup) for block in blocks)


def text_offsets(blocks: Iterable[Block]) -> list[int]:
    """Where each block's text starts in `as_markdown`."""
    offsets, position = [], 0
    for block in blocks:
        before, after = block.markup
        offsets.append(position + len(before))
        position += len(before) + len(block.text) + len(after) + len(BLOCK_SEPARATOR)
    return offsets


def text_block(kind: Kind, content: Content, level: int = 0, place: Place = NOWHERE) -> Block:
    """A heading, paragraph, list or piece of code. A list has one item a line, each with its marker."""
    writer = _Writer()
    if not isinstance(content, str):
        writer.add_words(content)
    elif kind is Kind.CODE:
        writer.add(repair(content).strip("\r\n").replace("\r\n", "\n"))
    else:
        writer.add(clean_line(content) if kind is Kind.HEADING else clean_lines(content))
    return Block(kind, writer.text(), writer.words(), level=level, place=place)


def table_block(rows: Sequence[Sequence[Content]], header_rows: int = 1, place: Place = NOWHERE) -> Block:
    """A pipe table, one row a line. A merged cell is given again for each place that it covers."""
    writer, width = _Writer(), max(map(len, rows))
    for index, row in enumerate(rows):
        writer.add("\n|" if index else "|")
        for cell in (*row, *[""] * (width - len(row))):
            if isinstance(cell, str):
                writer.add(f" {_escape_pipes(clean_line(cell))} |")
            else:
                writer.add(" ")
                writer.add_words(cell, in_cell=True)
                writer.add(" |")
        if index == 0:
            writer.add("\n|" + "---|" * width)
    values = [
        (index, column, cell)
        for index, row in enumerate(rows)
        for column, cell in enumerate(row)
        if isinstance(cell, SheetValue)
    ]
    raw = {(index, column): cell.raw for index, column, cell in values if cell.raw is not None}
    sum_rows = frozenset(index for index, _, cell in values if cell.is_sum)
    return Block(Kind.TABLE, writer.text(), writer.words(), 0, header_rows, place, raw, sum_rows)


def _with_caveats(words: Sequence[Word]) -> list[Word]:
    """The mark of a struck-out sentence becomes part of its first and its last word."""
    result: list[Word] = []
    for is_struck, group in groupby(words, _IS_STRUCK):
        run = list(group)
        if result and not result[-1].after and run[0].text[0] not in ".,;:!?)":
            result[-1] = result[-1]._replace(after=" ")
        if is_struck:
            texts = marked_words([word.text for word in run], [word.after for word in run], STRUCK_OUT)
            run = [word._replace(text=text) for word, text in zip(run, texts, strict=True)]
        result += run
    return result


def _escape_pipes(text: str) -> str:
    return text.replace("|", "\\|")


class _Writer:
    """Cleans word by word, so that every character stays linked to its box."""

    def __init__(self) -> None:
        self._text = io.StringIO(newline="")
        self._placed: list[tuple[int, int, int, Box, int]] = []
        self._length = 0

    def add(self, text: str) -> None:
        self._text.write(text)
        self._length += len(text)

    def add_words(self, words: Sequence[Word], in_cell: bool = False) -> None:
        gap = ""
        for text, page, box, confidence, after, _ in (
            _with_caveats(words) if any(map(_IS_STRUCK, words)) else words
        ):
            if not (text.isascii() and text.isprintable()):
                text = clean_line(text)
            if not text:
                continue
            if in_cell:
                text, after = _escape_pipes(text), after and " "
            start = self._length + len(gap)
            self._length = start + len(text)
            self._text.write(gap + text)
            self._placed.append((start, self._length, page, box, confidence))
            gap = after

    def text(self) -> str:
        return self._text.getvalue()

    def words(self) -> np.ndarray:
        return np.array(self._placed, dtype=PLACED_WORD)
