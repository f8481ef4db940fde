"""What is drawn over a page's image: highlights, chunk outlines and selectable words."""

from dataclasses import dataclass
from typing import NamedTuple

from ingestion.models import Page, StoredBlock
from ingestion.text.blocks import DOUBTFUL, Box
from ingestion.viewer.locations import locate_in
from ingestion.viewer.marks import Mark

WIDTH = 1000  # Of the drawing. Its height follows the page's proportions.
_QUOTE_MARGIN = 1.5
_CHUNK_MARGIN = 3


class Shape(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def bottom(self) -> float:
        return round(self.y + self.height, 1)


class Outline(NamedTuple):
    shape: Shape
    chunk: int
    first: bool


class DrawnWord(NamedTuple):
    text: str
    start: int
    end: int
    shape: Shape
    spaced: bool  # A gap follows it in the text.
    doubtful: bool

    @property
    def font_size(self) -> float:
        return round(self.shape.height * 0.85, 1)

    @property
    def baseline(self) -> float:
        return round(self.shape.y + self.shape.height * 0.78, 1)


@dataclass
class DrawnPage:
    page: Page
    blocks: list[StoredBlock]
    marks: list[Mark]

    @property
    def height(self) -> int:
        return round(WIDTH * self.page.height / self.page.width)

    def highlights(self) -> list[Shape]:
        return [self._shape(box, _QUOTE_MARGIN) for mark in self._quotes() for box in self._boxes(mark)]

    def outlines(self) -> list[Outline]:
        boxes: dict[int, list[Box]] = {}
        for mark in self.marks:
            if mark.chunk:
                boxes.setdefault(mark.chunk, []).extend(self._boxes(mark))
        return [
            Outline(self._shape(column, _CHUNK_MARGIN), chunk, index == 0)
            for chunk, lines in boxes.items()
            for index, column in enumerate(_columns(lines))
        ]

    def text_layer(self) -> list[list[DrawnWord]]:
        return [self._words(block) for block in self.blocks]

    def _quotes(self) -> list[Mark]:
        return [mark for mark in self.marks if not mark.chunk]

    def _boxes(self, mark: Mark) -> list[Box]:
        blocks = [block for block in self.blocks if block.start < mark.end and block.end > mark.start]
        rectangles = locate_in(blocks, mark.start, mark.end).rectangles
        return [rectangle.box for rectangle in rectangles if rectangle.page == self.page.number]

    def _words(self, block: StoredBlock) -> list[DrawnWord]:
        words, drawn = block.as_block().words, []
        for first, last, _, box, confidence in words[words["page"] == self.page.number].tolist():
            start, end = block.start + first, block.start + last
            quoted = any(mark.start < end and mark.end > start for mark in self._quotes())
            spaced = block.text[last : last + 1].isspace()
            shape = self._shape(tuple(box.tolist()))
            drawn.append(
                DrawnWord(block.text[first:last], start, end, shape, spaced, quoted and confidence < DOUBTFUL)
            )
        return drawn

    def _shape(self, box: Box, margin: float = 0) -> Shape:
        left, top, right, bottom = box
        x, y = left * WIDTH - margin, top * self.height - margin
        size = (right - left) * WIDTH + 2 * margin, (bottom - top) * self.height + 2 * margin
        return Shape(*(round(value, 1) for value in (x, y, *size)))


def _columns(lines: list[Box]) -> list[Box]:
    """One box around each run of lines. A line above the last one, and beside its box, starts a column."""
    columns: list[Box] = []
    last_top = 0.0
    for left, top, right, bottom in lines:
        if columns and not (bottom < last_top and (left > columns[-1][2] or right < columns[-1][0])):
            x0, y0, x1, y1 = columns[-1]
            columns[-1] = (min(x0, left), min(y0, top), max(x1, right), max(y1, bottom))
        else:
            columns.append((left, top, right, bottom))
        last_top = top
    return columns
