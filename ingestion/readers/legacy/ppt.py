"""PowerPoint 97-2003 decks. office-oxide reads their text, and the places of their shapes are read here."""

import base64
import struct
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import office_oxide
import olefile

from ingestion.errors import PasswordProtected
from ingestion.readers.common.formatting import SHIFTS, Formatting, Run, Shift, as_seen
from ingestion.readers.common.markers import BULLET
from ingestion.readers.common.outline import Cell, Outline
from ingestion.readers.common.slides import Shape, Slide, arranged
from ingestion.readers.legacy.properties import compound_properties
from ingestion.readers.members import Members
from ingestion.text.blocks import Box, Kind, Reading

# Types of record in [MS-PPT] and [MS-ODRAW].
_SLIDE, _SHAPE, _CHILD_ANCHOR, _ANCHOR = 0x03EE, 0xF004, 0xF00F, 0xF010
_TEXTS = {0x0FA0: "utf-16-le", 0x0FA8: "latin-1"}

Node = dict[str, Any]  # Of office-oxide's intermediate representation.
Places = dict[str, deque[Box]]  # By the text of a paragraph.


def read(path: Path, members: Members) -> Reading:
    with olefile.OleFileIO(str(path)) as file:
        if file.exists("EncryptedSummary"):
            raise PasswordProtected
        reading = Reading([], compound_properties(file))
        stream = memoryview(file.openstream("PowerPoint Document").read())
    stored = [_places(slide) for slide in _records(stream, _SLIDE)]
    with office_oxide.Document.from_bytes(path.read_bytes(), "ppt") as deck:
        sections = deck.to_ir()["sections"]
    for number, section in enumerate(sections, 1):
        nodes, remarks = section.get("elements", []), Outline()
        title = _outline([nodes.pop(0)]).text() if nodes and nodes[0]["type"] == "heading" else ""
        if notes := _outline(section.get("speaker_notes", [])).text():
            remarks.add(f"Speaker notes:\n{notes}")
        pictures = [
            base64.b64decode(node["data"]) for node in nodes if node["type"] == "image" and node.get("data")
        ]
        body = _body(nodes, stored[number - 1] if len(stored) == len(sections) else {})
        Slide(number, title, body, pictures, remarks).append_to(reading, members)
    return reading


def _body(nodes: list[Node], places: Places) -> Outline:
    """In the file's order, unless the place of every paragraph is known."""
    shapes: dict[Box, Outline] = {}
    for node in (node for node in nodes if _outline([node])):
        first = next(_paragraphs(node), [])
        if not (boxes := places.get("".join("".join(run.text for run in first).split()))):
            return _outline(nodes)
        shapes.setdefault(boxes.popleft(), Outline()).extend(_outline([node]))
    return arranged(Shape(*shape) for shape in shapes.items())


def _outline(nodes: list[Node]) -> Outline:
    outline = Outline()
    for node in nodes:
        if node["type"] == "list":
            for number, item in enumerate(node["items"], 1):
                inner = [
                    *item["content"],
                    *([item["nested"] | {"type": "list"}] if item.get("nested") else []),
                ]
                outline.add_item(f"{number}." if node.get("ordered") else BULLET, _outline(inner))
        elif node["type"] == "text_box":
            outline.extend(_outline(node["content"]))
        elif node["type"] == "table":
            outline.add_table([[*map(_cell, row["cells"])] for row in node["rows"]])
        else:
            for runs in _paragraphs(node):
                outline.add(as_seen(runs), *((Kind.HEADING, 2) if node["type"] == "heading" else ()))
    return outline


def _cell(node: Node) -> Cell:
    return _outline(node["content"]).as_cell(node.get("col_span", 1), node.get("row_span", 1))


def _paragraphs(node: Node) -> Iterator[list[Run]]:
    if node.get("type") in ("paragraph", "heading"):
        yield [_run(span) for span in node.get("content", [])]
    else:
        for child in (child for key in ("content", "items", "rows", "cells") for child in node.get(key, [])):
            yield from _paragraphs(child)


def _run(span: Node) -> Run:
    shift = SHIFTS.get(span.get("vertical_align", ""), Shift.NONE)
    formatting = Formatting(struck=span.get("strikethrough", False), shift=shift)
    return Run(span.get("text", "\n"), formatting.in_font(span.get("font_name", "")))


def _places(slide: memoryview) -> Places:
    places: Places = defaultdict(deque)
    for shape in _records(slide, _SHAPE):
        boxes: list[Box] = [struct.unpack_from("<4i", anchor) for anchor in _records(shape, _CHILD_ANCHOR)]
        for anchor in _records(shape, _ANCHOR):
            top, left, right, bottom = struct.unpack_from("<4i" if len(anchor) == 16 else "<4h", anchor)
            boxes.append((left, top, right, bottom))
        for kind, encoding in _TEXTS.items():
            for text in _records(shape, kind):
                for line in bytes(text).decode(encoding, "replace").split("\r"):
                    places["".join(line.split())] += boxes[:1]
    return places


def _records(data: memoryview, wanted: int) -> Iterator[memoryview]:
    """The contents of the records of this type, at any depth."""
    at = 0
    while at + 8 <= len(data):
        version, kind, length = struct.unpack_from("<HHI", data, at)
        content, at = data[at + 8 : at + 8 + length], at + 8 + length
        if kind == wanted:
            yield content
        elif version & 0xF == 0xF:
            yield from _records(content, wanted)
