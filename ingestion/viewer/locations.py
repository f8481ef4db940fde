"""From offsets in a document's text to what a person sees: pages, rectangles and an address."""

from dataclasses import dataclass, field

import numpy as np

from ingestion.models import StoredBlock
from ingestion.text.blocks import DOUBTFUL, Box, Kind, as_markdown


@dataclass(frozen=True)
class Rectangle:
    page: int
    box: Box


@dataclass
class Location:
    rectangles: list[Rectangle] = field(default_factory=list)
    doubtful_words: list[str] = field(default_factory=list)  # Those that OCR was unsure of.
    label: str = ""  # Such as "page 3", "sheet Stock, row 12" or "slide 4".

    @property
    def page(self) -> int | None:
        return self.rectangles[0].page if self.rectangles else None


def viewer_url(chunk_set_id: int, start: int, end: int) -> str:
    """Opens the viewer at these offsets, for anyone who may read the document."""
    return f"/sources/{chunk_set_id}?from={start}&to={end}"


def markdown_of(chunk_set_id: int) -> str:
    return as_markdown(stored.as_block() for stored in StoredBlock.objects.filter(chunk_set=chunk_set_id))


def blocks_between(chunk_set_id: int, start: int, end: int) -> list[StoredBlock]:
    return list(StoredBlock.objects.filter(chunk_set=chunk_set_id, start__lt=end, end__gt=start))


def locate(chunk_set_id: int, start: int, end: int) -> Location:
    return locate_in(blocks_between(chunk_set_id, start, end), start, end)


def locate_in(blocks: list[StoredBlock], start: int, end: int) -> Location:
    location = Location()
    for stored in blocks:
        words = stored.as_block().words
        first, last = max(start - stored.start, 0), max(end - stored.start, 0)
        words = words[(words["end"] > first) & (words["start"] < last)]
        location.rectangles += _line_rectangles(words)
        doubtful = words[words["confidence"] < DOUBTFUL]
        location.doubtful_words += [stored.text[word["start"] : word["end"]] for word in doubtful]
    if location.page:
        location.label = f"page {location.page}"
    elif blocks:
        location.label = _place_label(blocks[0], start)
    return location


def _line_rectangles(words: np.ndarray) -> list[Rectangle]:
    """Neighbouring words of a line share a rectangle."""
    rectangles: list[Rectangle] = []
    for page, (left, top, right, bottom) in zip(words["page"].tolist(), words["box"].tolist(), strict=True):
        if rectangles and rectangles[-1].page == page:
            x0, y0, x1, y1 = rectangles[-1].box
            gap = max(left - x1, x0 - right)
            if y0 < (top + bottom) / 2 < y1 and gap < 2 * (y1 - y0):
                rectangles[-1] = Rectangle(
                    page, (min(x0, left), min(y0, top), max(x1, right), max(y1, bottom))
                )
                continue
        rectangles.append(Rectangle(page, (left, top, right, bottom)))
    return rectangles


def _place_label(stored: StoredBlock, start: int) -> str:
    place = stored.as_block().place
    line = stored.text.count("\n", 0, max(start - stored.start, 0))
    if stored.kind == Kind.TABLE:
        line = max(line - 1, 0)  # Its second line is the ruler.
    row = place.rows[line] if line < len(place.rows) else None
    named = {"page": place.page, "sheet": place.sheet, "row": row, "slide": place.slide, "at": place.time}
    return ", ".join(
        filter(None, [place.member, *(f"{name} {value}" for name, value in named.items() if value)])
    )
