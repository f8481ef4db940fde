"""OpenDocument text and slides. Spreadsheets use its walker for their cells."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from lxml import etree

from ingestion.errors import PasswordProtected
from ingestion.readers.common.formatting import PLAIN, Formatting, Run, as_seen
from ingestion.readers.common.markers import BULLET, number_in_style
from ingestion.readers.common.outline import Cell, Outline
from ingestion.readers.common.package import Element, Package, resolve
from ingestion.readers.common.properties import file_properties
from ingestion.readers.common.slides import Shape, Slide, arranged
from ingestion.readers.members import Members
from ingestion.readers.office.opendocument_styles import TextStyles
from ingestion.text.blocks import Box, Kind, Properties, Reading

_UNSEEN = {
    "number",
    "tracked-changes",
    "placeholder",
    "forms",
    "ruby-text",
    "notes",
    "page-number",
    "page-count",
    "binary-data",
}
_SHAPES = {"frame", "custom-shape", "rect", "ellipse", "g", "line", "connector"}
_NUMBER_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "": "none"}
_MOST_REPEATS = 1000
_DEEPEST_LEVEL = 10
_ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "pc": 12, "px": 0.75}


def read_text(path: Path, members: Members) -> Reading:
    with Package(path) as package:
        properties = open_properties(package)
        content = package.xml("content.xml")
        styles = shared_styles(package)
        walker = Walker(package, styles, content)
        body = walker.outline(content.find("body")).blocks()
        margins = Outline()
        texts = (walker.outline(margin).text() for margin in styles.xpath("master-styles/master-page/*"))
        margins.add("\n".join(dict.fromkeys(texts)))
        reading = Reading(body + margins.blocks(), properties)
        members.add_pictures(reading, body, pictures(package, content))
    return reading


def read_slides(path: Path, members: Members) -> Reading:
    with Package(path) as package:
        reading = Reading([], open_properties(package))
        content = package.xml("content.xml")
        walker = Walker(package, shared_styles(package), content)
        for number, slide in enumerate(content.iterfind("body/*/page"), 1):
            title, remarks = "", Outline()
            for frame in slide.xpath("frame[@class='title' or @class='page-number']"):
                title += walker.outline(frame).text() if frame.get("class") == "title" else ""
                slide.remove(frame)
            for notes in slide.iterfind("notes"):
                if text := walker.outline(notes).text():
                    remarks.add(f"Speaker notes:\n{text}")
            body = _shapes(slide, walker)
            Slide(number, title, body, pictures(package, slide), remarks).append_to(reading, members)
    return reading


def _shapes(group: Element, walker: "Walker") -> Outline:
    return arranged(
        Shape(_box(each), _shapes(each, walker) if each.tag == "g" else walker.outline([each]))
        for each in group
    )


def _box(shape: Element) -> Box | None:
    if shape.tag == "g":
        edges = [*zip(*filter(None, map(_box, shape)), strict=True)]
        return (min(edges[0]), min(edges[1]), max(edges[2]), max(edges[3])) if edges else None
    lengths = [
        re.fullmatch(r"(-?[\d.]+)(\w\w)", shape.get(name, "")) for name in ("x", "y", "width", "height")
    ]
    if shape.tag not in _SHAPES or not all(lengths):
        return None
    x, y, width, height = (float(length[1]) * _POINTS.get(length[2], 1) for length in lengths if length)
    return x, y, x + width, y + height


def shared_styles(package: Package) -> Element:
    return package.xml("styles.xml") if "styles.xml" in package else etree.Element("styles")


def open_properties(package: Package) -> Properties:
    """Also refuses a locked file."""
    manifest = "META-INF/manifest.xml"
    if manifest in package and package.xml(manifest).find(".//encryption-data") is not None:
        raise PasswordProtected
    if "meta.xml" not in package:
        return Properties()
    meta = package.xml("meta.xml")
    author = meta.findtext("meta/initial-creator") or meta.findtext("meta/creator")
    date = meta.findtext("meta/date") or meta.findtext("meta/creation-date")
    return file_properties(meta.findtext("meta/title"), author, date)


def pictures(package: Package, element: Element) -> Iterator[bytes]:
    return (package.read(part) for part in dict.fromkeys(element.xpath(".//image/@href")) if part in package)


class Walker:
    def __init__(self, package: Package, *styled: Element) -> None:
        self._package = package
        self.styles = TextStyles(*styled)
        self._boxes = {box.get("id"): box for root in styled for box in root.iter("checkbox", "radio")}
        self._lists = {each.get("name"): each for root in styled for each in root.iter("list-style")}
        self._chapters = next((each for root in styled for each in root.iter("outline-style")), None)
        self._counts: dict[Element | None, dict[int, int]] = {}

    def outline(
        self, container: Iterable[Element], list_style: Element | None = None, depth: int = 0
    ) -> Outline:
        outline = Outline()
        for element in filter(_is_shown, container):
            if element.tag in ("p", "h"):
                self._add_paragraph(element, outline, in_list=depth > 0)
            elif element.tag == "list":
                self._add_list(
                    element, outline, self._lists.get(element.get("style-name"), list_style), depth + 1
                )
            elif element.tag == "table":
                self._add_table(element, outline)
            elif element.tag == "object":
                self._add_object(element, outline)
            elif element.tag in ("annotation", "control"):
                outline.add(as_seen(self._runs(element, PLAIN, outline)))
            else:
                outline.extend(self.outline(element))
        return outline

    def _add_paragraph(self, element: Element, outline: Outline, in_list: bool) -> None:
        asides = Outline()
        text = as_seen(self._runs(element, self.styles.around(element), asides))
        if element.tag == "h":
            level = min(int(element.get("outline-level") or 1), _DEEPEST_LEVEL)
            is_numbered = not in_list and element.get("is-list-header") != "true"
            marker = self._next_marker(self._chapters, level, element, "") if is_numbered else ""
            outline.add(text and f"{marker} {text}", Kind.HEADING, level)
        elif "Title" in self.styles.lineage(element.get("style-name"))[:2]:
            outline.add(text, Kind.HEADING, 1)
        else:
            outline.add(text)
        outline.extend(asides)

    def _add_list(self, element: Element, outline: Outline, style: Element | None, depth: int) -> None:
        continues = element.get("continue-numbering") == "true" or element.get("continue-list")
        if depth == 1 and style is not None and not continues:
            self._counts.pop(style, None)
        for item in element:
            is_marked = item.tag == "list-item" and len(item) and item[0].tag != "list"
            marker = (
                self._next_marker(style, depth, item, BULLET if len(element) > 1 else "") if is_marked else ""
            )
            outline.add_item(marker, self.outline(item, style, depth))

    def _next_marker(self, style: Element | None, depth: int, item: Element, default: str) -> str:
        levels = {} if style is None else {int(level.get("level", 1)): level for level in style}
        if depth not in levels or levels[depth].get("num-format") is None:
            return default
        level, counts = levels[depth], self._counts.setdefault(style, {})
        following = counts[depth] + 1 if depth in counts else int(level.get("start-value", 1))
        counts[depth] = int(item.get("start-value", following))
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]
        numbers = (
            number_in_style(
                counts.get(each, 1), _NUMBER_STYLES.get(levels[each].get("num-format", ""), "decimal")
            )
            for each in sorted(levels)
            if depth - int(level.get("display-levels", 1)) < each <= depth
        )
        number = ".".join(filter(None, numbers))
        return number and level.get("num-prefix", "") + number + level.get("num-suffix", "")

    def _add_table(self, table: Element, outline: Outline) -> None:
        grid = [
            [each for cell in row.iterfind("table-cell") for each in self._cells(cell)]
            for row in _rows(table)
        ]
        outline.add_table(grid, len(table.xpath("table-header-rows/table-row")))

    def _cells(self, cell: Element) -> list[Cell]:
        columns, rows = (int(cell.get(f"number-{axis}-spanned", 1)) for axis in ("columns", "rows"))
        repeats = min(int(cell.get("number-columns-repeated", 1)), _MOST_REPEATS)
        return [self.outline(cell).as_cell(columns, rows)] * repeats

    def _add_object(self, element: Element, outline: Outline) -> None:
        """A chart, with its data, or a formula."""
        part = resolve("", f"{element.get('href', '')}/content.xml")
        if part != "content.xml" and part in self._package:
            root = self._package.xml(part)
            if root.tag == "math":
                outline.add(root.findtext(".//annotation") or " ".join(root.itertext()))
            else:
                outline.extend(self.outline(root))

    def _runs(self, element: Element, formatting: Formatting, asides: Outline) -> Iterator[Run]:
        """Frames, notes and comments go to `asides`, to follow their paragraph."""
        tag, formatting = element.tag, self.styles.applied(element.get("style-name"), formatting)
        if formatting.hidden or not _is_shown(element):
            return
        if tag in ("s", "tab", "line-break"):
            yield Run("\n" if tag == "line-break" else " ", formatting)
        elif tag == "note":
            mark = f"[^{element.findtext('note-citation', '')}]"
            asides.add(f"{mark} {self.outline(element).text()}")
            yield Run(mark, Formatting(struck=formatting.struck))
        elif tag == "annotation":
            asides.add_comment(self.outline(element).text(), element.findtext("creator", ""))
        elif tag in ("control", "fieldmark"):
            yield Run(self._tick_box(element))
        elif tag in _SHAPES:
            asides.extend(self.outline(element))
        else:
            yield Run((element.text or "").replace("\n", " "), formatting)
            for child in element:
                yield from self._runs(child, formatting, asides)
                yield Run((child.tail or "").replace("\n", " "), formatting)

    def _tick_box(self, element: Element) -> str:
        """A form control, or the field that one of Word's check boxes becomes."""
        if element.get("type", "").endswith("FORMCHECKBOX"):
            return "☒ " if element.xpath("param[@name='Checkbox_Checked'][@value='true']") else "☐ "
        if (box := self._boxes.get(element.get("control"))) is None:
            return ""
        is_ticked = box.get("current-state") == "checked" or box.get("current-selected") == "true"
        return f" {'☒' if is_ticked else '☐'} {box.get('label', '')} "


def _is_shown(element: Element) -> bool:
    if (
        element.tag in _UNSEEN
        or element.get("display") == "none"
        or element.get("showing-place-holder") == "true"
    ):
        return False
    if element.tag == "hidden-text":
        return element.get("is-hidden") == "false"
    return element.get("is-hidden") != "true" and element.find("hidden-paragraph[@is-hidden='true']") is None


def _rows(group: Element) -> Iterator[Element]:
    for child in group.iterchildren("table-row", *_ROW_GROUPS):
        yield from _rows(child) if child.tag in _ROW_GROUPS else [child]
