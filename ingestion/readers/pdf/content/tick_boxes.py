"""Tick boxes: those of a form, and those that are only drawn."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pymupdf

from ingestion.readers.pdf.content.phrases import Phrase, Style, Token, phrase_of
from ingestion.readers.pdf.content.rules import Drawing, between, holds
from ingestion.readers.pdf.content.sheet import Sheet
from ingestion.text.blocks import Box

SMALLEST_BOX, LARGEST_BOX = 6, 22  # Points, of a box to be ticked.
_WIDGETS = (pymupdf.PDF_WIDGET_TYPE_CHECKBOX, pymupdf.PDF_WIDGET_TYPE_RADIOBUTTON)
_TICKS = frozenset("xX×✓✔✗✘√●■•")


class _Found(NamedTuple):
    box: Box
    is_ticked: bool
    is_doubtful: bool  # Rings and black squares are bullets, unless they stand among ticked and empty ones.


def add_tick_boxes(sheet: Sheet, page: pymupdf.Page, small: list[Drawing]) -> None:
    """A form's own boxes, and those that are only drawn. `small` are the drawings that could be part of one."""
    boxes = [
        (
            sheet.frame.place(tuple(widget.rect)),
            page.parent.xref_get_key(widget.xref, "AS")[1] not in ("/Off", "null"),
        )
        for widget in (page.widgets(_WIDGETS) if page.first_widget else ())
    ]
    placed = [drawing | {"rect": sheet.frame.place(drawing["rect"])} for drawing in small]
    for box, is_ticked in _drawn_boxes(sheet, placed) if placed else ():
        if not any(holds(box, other) or holds(other, box) for other, _ in boxes):
            boxes.append((box, is_ticked))
    for box, is_ticked in boxes:
        sheet.phrases = [rest for phrase in sheet.phrases if (rest := _without_tick(phrase, box))]
        size, middle = min(max(box[3] - box[1], 6), 10), (box[1] + box[3]) / 2
        sign = Token(*box, "☒" if is_ticked else "☐")
        sheet.phrases.append(
            phrase_of([sign], middle - size / 2, middle + size / 2, Style(size), len(sheet.phrases))
        )


def _without_tick(phrase: Phrase, box: Box) -> Phrase | None:
    if not box[1] < phrase.middle < box[3]:
        return phrase
    tokens = [token for token in phrase.tokens if len(token.text) > 1 or not holds(box, token[:4])]
    return phrase.with_tokens(tokens) if tokens else None


def _drawn_boxes(sheet: Sheet, small: list[Drawing]) -> Iterator[tuple[Box, bool]]:
    frames = [(box, False) for box in _ruled_squares(sheet)]
    shaped = [(each["rect"], _is_round(each)) for each in small if _is_frame(each)]
    frames += sorted(shaped, key=lambda frame: frame[0][0] - frame[0][2])  # A dot comes after its ring.
    found: list[_Found] = []
    for box, is_round in frames:
        row = [p for p in sheet.phrases if box[1] - 2 < p.middle < box[3] + 2]
        inside = {t.text for p in row for t in p.tokens if t.x0 < box[2] - 1.5 and t.x1 > box[0] + 1.5}
        within = [each for each in small if holds(box, each["rect"])]
        marks = [each for each in within if _is_mark(each, box)]
        is_simple = len(marks) < 3 and all(_kinds(each).count("l") < 10 for each in marks)  # Else an icon.
        fills = [each["fill"] for each in within if _is_solid(each) and not (each in marks and is_round)]
        is_drawn_on = bool(inside) or any(is_round or _slants(each) for each in marks)
        # A coloured square is the key of a chart, unless a tick is drawn on it.
        if row and inside <= _TICKS and is_simple and (is_drawn_on or all(max(fill) < 0.2 for fill in fills)):
            found.append(
                _Found(box, is_drawn_on or bool(fills), is_round or (bool(fills) and not is_drawn_on))
            )
    for box, is_ticked, is_doubtful in found:
        others = (each for each in found if each.is_ticked != is_ticked and _are_alike(each.box, box))
        if not is_doubtful or any(others):
            yield box, is_ticked


def _are_alike(one: Box, other: Box) -> bool:
    return not holds(one, other) and abs(one[2] - one[0] - other[2] + other[0]) < 1


def _ruled_squares(sheet: Sheet) -> Iterator[Box]:
    """Of four lines that go no further, as those of a table's cell would."""
    short = sorted((round(r.start), r) for r in sheet.rules.horizontal if r.end - r.start <= LARGEST_BOX)
    for (_, top), (_, bottom) in pairwise(short):
        box = top.start, top.at, top.end, bottom.at
        sides = [
            r for r in between(sheet.rules.vertical, box[0] - 2, box[2] + 2) if abs(r.start - top.at) < 2
        ]
        if _is_square(box) and sum(abs(side.end - bottom.at) < 2 for side in sides) == 2:
            yield box


def _is_square(box: Box) -> bool:
    width, height = box[2] - box[0], box[3] - box[1]
    return min(width, height) >= SMALLEST_BOX and abs(width - height) < 0.25 * width


def _kinds(drawing: Drawing) -> list[str]:
    return [item[0] for item in drawing["items"]]


def _is_round(drawing: Drawing) -> bool:
    side = drawing["rect"][2] - drawing["rect"][0]
    straight = (item for item in drawing["items"] if item[0] == "l")
    return "c" in _kinds(drawing) and all(
        np.hypot(*np.subtract(*item[1:3])) < 0.3 * side for item in straight
    )


def _is_frame(drawing: Drawing) -> bool:
    """With round corners, or made by filling between two squares."""
    kinds = _kinds(drawing)
    is_rounded = kinds.count("c") >= 4 and kinds.count("l") < 6
    return _is_square(drawing["rect"]) and (is_rounded or kinds == ["re", "re"])


def _is_solid(drawing: Drawing) -> bool:
    is_filled = min(drawing.get("fill") or (1,)) < 0.97
    return is_filled and _is_square(drawing["rect"]) and _kinds(drawing) != ["re", "re"]


def _is_mark(drawing: Drawing, box: Box) -> bool:
    """A tick, a cross or a dot, as against a part of the box itself."""
    width, height = drawing["rect"][2] - drawing["rect"][0], drawing["rect"][3] - drawing["rect"][1]
    is_dot = width < 0.8 * (box[2] - box[0]) and min(drawing.get("fill") or (1,)) < 0.9
    return min(width, height) > 2.5 and (is_dot or _slants(drawing))


def _slants(drawing: Drawing) -> bool:
    lines = (item for item in drawing["items"] if item[0] == "l")
    return any(min(map(abs, np.subtract(*line[1:3]))) > 1 for line in lines)
