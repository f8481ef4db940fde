"""Reads a slide's shapes in the order of their places, which is seldom the order in which they were made."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ingestion.readers.common.outline import Outline
from ingestion.readers.members import Members
from ingestion.text.blocks import Box, Kind, Place, Reading, text_block

_ACROSS, _DOWN = 0, 1
_OVERLAP = 0.12  # Shapes are larger than their text, so neighbours may overlap by this share.
_LONGEST_LABEL = 45


class Shape(NamedTuple):
    box: Box | None  # In any unit.
    content: Outline

    @property
    def is_label(self) -> bool:
        entries, text = self.content.entries, self.content.text()
        is_short = len(text) <= _LONGEST_LABEL and "\n" not in text
        return is_short and entries[0].kind is Kind.PARAGRAPH and not text.endswith(".")

    def span(self, axis: int) -> tuple[float, float]:
        assert self.box
        start, end = self.box[axis], self.box[axis + 2]
        return start + _OVERLAP * (end - start), end - _OVERLAP * (end - start)


class Slide(NamedTuple):
    number: int
    title: str
    body: Outline
    pictures: Iterable[bytes]
    remarks: Outline  # Notes and comments.

    def append_to(self, reading: Reading, members: Members) -> None:
        place, start = Place(slide=self.number), len(reading.blocks)
        reading.blocks += self.body.blocks(place)
        members.add_pictures(reading, reading.blocks[start:], self.pictures, place)
        reading.blocks += self.remarks.blocks(place)
        if self.title or len(reading.blocks) > start:
            title = self.title or f"Slide {self.number}"
            reading.blocks.insert(start, text_block(Kind.HEADING, title, 1, place))


def arranged(shapes: Iterable[Shape]) -> Outline:
    outline, filled = Outline(), [shape for shape in shapes if shape.content]
    _add([shape for shape in filled if shape.box], outline)
    for shape in filled:
        if not shape.box:
            outline.extend(shape.content)
    return outline


def _add(shapes: list[Shape], outline: Outline) -> None:
    for bands in _grids(_strips(shapes, _DOWN)):
        group = [shape for band in bands for shape in band]
        columns = _strips(group, _ACROSS)
        if len(columns) == 1 and len(group) == len(shapes):  # They lie on top of each other.
            for shape in sorted(group, key=lambda shape: shape.span(_DOWN)):
                outline.extend(shape.content)
        elif len(bands) == 1:
            _add_columns(columns, outline)
        else:
            _add_grid(bands, columns, outline)


def _add_grid(bands: list[list[Shape]], columns: list[list[Shape]], outline: Outline) -> None:
    is_full = all(len(band) == len(columns) for band in bands) and len({*map(len, columns)}) == 1
    if is_full and all(shape.is_label for band in bands for shape in band):
        rows = [sorted(band, key=lambda shape: shape.span(_ACROSS)) for band in bands]
        outline.add_rows([[shape.content.text() for shape in row] for row in rows], header_rows=1)
    elif all(shape.is_label for shape in columns[0]) and not all(shape.is_label for shape in bands[0]):
        for band in bands:  # Each row is a label and what it says.
            _add_columns(_strips(band, _ACROSS), outline)
    else:
        _add_columns(columns, outline)


def _add_columns(columns: list[list[Shape]], outline: Outline) -> None:
    for column in columns:
        top, *rest = _strips(column, _DOWN)
        has_text = not all(shape.is_label for band in rest for shape in band)
        if len(columns) > 1 and has_text and len(top) == 1 and top[0].is_label:
            outline.add(top[0].content.text(), Kind.HEADING, 2)
            column = [shape for band in rest for shape in band]
        _add(column, outline)


def _strips(shapes: Sequence[Shape], axis: int) -> list[list[Shape]]:
    """Groups that have a clear gap between them along this axis."""
    strips: list[list[Shape]] = []
    reach = 0.0
    for shape in sorted(shapes, key=lambda shape: shape.span(axis)):
        start, end = shape.span(axis)
        if not strips or start > reach:
            strips.append([])
            reach = end
        strips[-1].append(shape)
        reach = max(reach, end)
    return strips


def _grids(bands: list[list[Shape]]) -> list[list[list[Shape]]]:
    """Runs of bands that share their columns. A row of labels over longer texts starts a new run."""
    grids = [[band] for band in bands[:1]]
    for index, (above, band) in enumerate(pairwise(bands), 2):
        count = len(_strips(grids[-1][0], _ACROSS))
        together = [*(shape for each in grids[-1] for shape in each), *band]
        lines_up = count > 1 and len(band) > 1 and len(_strips(together, _ACROSS)) == count
        labels = [all(shape.is_label for shape in each) for each in (above, band, *bands[index : index + 1])]
        if lines_up and labels != [False, True, False]:
            grids[-1].append(band)
        else:
            grids.append([band])
    return grids
