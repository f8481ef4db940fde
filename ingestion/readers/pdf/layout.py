"""One page after layout analysis, packed small, since a document's pages are all held at once."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ingestion.readers.pdf.content.phrases import Style
from ingestion.text.blocks import Box, Kind, PageRecord, Word

PACKED_WORD = np.dtype(
    [("box", "<f4", 4), ("confidence", "u1"), ("glued", "?"), ("struck", "?"), ("ends_line", "?")]
)

Extent = tuple[int, int]  # A slice of a page's words.


class Grid(NamedTuple):
    rows: list[list[Extent]]
    header_rows: int
    sure_of_header: bool
    columns: list[tuple[float, float]]  # Left and right, as fractions of the page.


class Part(NamedTuple):
    """A paragraph, one list item, some code or a table. Headings are told later, from the whole document."""

    kind: Kind
    text: str
    extent: Extent
    box: Box  # Fractions of the page, turned and mirrored so that its text runs left to right.
    style: Style
    lines: int
    fills_last_line: bool = False
    aside: bool = False  # Turned, slanted or pale, and so outside the flow.
    grid: Grid | None = None


@dataclass(frozen=True, slots=True, eq=False)
class PageLayout:
    record: PageRecord
    parts: list[Part] = field(default_factory=list)  # In reading order.
    places: np.ndarray = field(default_factory=lambda: np.empty(0, PACKED_WORD))
    needs_ocr: bool = False
    pictures: tuple[
        int, ...
    ] = ()  # Those beside its text that are still unread, by their number in the file.

    @property
    def scanned(self) -> bool:
        return self.record.confidence is not None

    def words(self, part: Part) -> list[Word]:
        """The last word of each line has a line break after it."""
        places, number = self.places[slice(*part.extent)], self.record.number
        columns = (places[name].tolist() for name in ("box", "confidence", "glued", "struck", "ends_line"))
        return [
            Word(text, number, tuple(box), confidence, "\n" if ends_line else "" if glued else " ", struck)
            for text, box, confidence, glued, struck, ends_line in zip(
                part.text.split(" "), *columns, strict=True
            )
        ]
