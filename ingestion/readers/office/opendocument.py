"""OpenDocument text and slides. Spreadsheets use its walker for their cells."""

from collections.abc import Iterator
from pathlib import Path

from ingestion.errors import PasswordProtected
from ingestion.readers.common.markers import BULLET, number_in_style, raised, struck_out
from ingestion.readers.common.outline import Cell, Outline
from ingestion.readers.common.package import Element, Package, resolve
from ingestion.readers.common.properties import file_properties
from ingestion.readers.members import Members
from ingestion.text.blocks import Kind, Place, Properties, Reading, text_block

_UNSEEN = {
    "number",
    "tracked-changes",
    "hidden-text",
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


def read_text(path: Path, members: Members) -> Reading:
    with Package(path) as package:
        properties = open_properties(package)
        content = package.xml("content.xml")
        styles = package.xml("styles.xml") if "styles.xml" in package else content
        walker = Walker(package, styles, content)
        body = walker.outline(content.find("body")).blocks()
        margins = Outline()
        texts = (walker.outline(margin).text() for margin in styles.xpath("master-styles/master-page/*"))
        margins.add("\n".join(dict.fromkeys(texts)))
        reading = Reading(body + margins.blocks(), properties)
        members.add_scans(reading, body, pictures(package, content))
    return reading


def read_slides(path: Path, members: Members) -> Reading:
    with Package(path) as package:
        reading = Reading([], open_properties(package))
        content = package.xml("content.xml")
        walker = Walker(package, content)
        for number, slide in enumerate(content.iterfind("body/*/page"), 1):
            place, title = Place(slide=number), ""
            for frame in slide.xpath("frame[@class='title' or @class='page-number']"):
                title += walker.outline(frame).text() if frame.get("class") == "title" else ""
                slide.remove(frame)
            outline = walker.outline(slide)
            for notes in slide.iterfind("notes"):
                if text := walker.outline(notes).text():
                    outline.add(f"Speaker notes:\n{text}")
            start, body = len(reading.blocks), outline.blocks(place)
            reading.blocks += body
            members.add_scans(reading, body, pictures(package, slide), place)
            if title or len(reading.blocks) > start:
                reading.blocks.insert(start, text_block(Kind.HEADING, title or f"Slide {number}", 1, place))
    return reading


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
        self._styles = {each.get("name"): each for root in styled for each in root.iter("style")}
        self._lists = {each.get("name"): each for root in styled for each in root.iter("list-style")}
        self._chapters = next((each for root in styled for each in root.iter("outline-style")), None)
        self._counts: dict[Element | None, dict[int, int]] = {}

    def outline(self, container: Element, list_style: Element | None = None, depth: int = 0) -> Outline:
        outline = Outline()
        for element in container:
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
            elif element.tag == "annotation":
                self._text(element, outline)
            elif element.tag not in _UNSEEN and element.get("display") != "none":
                outline.extend(self.outline(element))
        return outline

    def _add_paragraph(self, element: Element, outline: Outline, in_list: bool) -> None:
        asides = Outline()
        text = self._text(element, asides)
        style = self._styles.get(element.get("style-name"), element)
        if element.tag == "h":
            level = min(int(element.get("outline-level") or 1), _DEEPEST_LEVEL)
            is_numbered = not in_list and element.get("is-list-header") != "true"
            marker = self._next_marker(self._chapters, level, element, "") if is_numbered else ""
            outline.add(text and f"{marker} {text}", Kind.HEADING, level)
        elif "Title" in (element.get("style-name"), style.get("parent-style-name")):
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
        rows = table.xpath("table-row | table-header-rows/table-row | table-rows/table-row")
        grid = [[each for cell in row.iterfind("table-cell") for each in self._cells(cell)] for row in rows]
        outline.add_table(grid, len(table.xpath("table-header-rows/table-row")))

    def _cells(self, cell: Element) -> list[Cell]:
        columns, rows = (int(cell.get(f"number-{axis}-spanned", 1)) for axis in ("columns", "rows"))
        repeats = min(int(cell.get("number-columns-repeated", 1)), _MOST_REPEATS)
        return [Cell(self.outline(cell).text(), columns, rows)] * repeats

    def _add_object(self, element: Element, outline: Outline) -> None:
        """A chart, with its data, or a formula."""
        part = resolve("", f"{element.get('href', '')}/content.xml")
        if part != "content.xml" and part in self._package:
            root = self._package.xml(part)
            if root.tag == "math":
                outline.add(root.findtext(".//annotation") or " ".join(root.itertext()))
            else:
                outline.extend(self.outline(root))

    def _text(self, element: Element, asides: Outline) -> str:
        """Frames, notes and comments go to `asides`, to follow their paragraph."""
        tag = element.tag
        if tag in ("s", "tab", "line-break"):
            return "\n" if tag == "line-break" else " "
        if tag == "note":
            mark = f"[^{element.findtext('note-citation', '')}]"
            asides.add(f"{mark} {self.outline(element).text()}")
            return mark
        if tag == "annotation":
            asides.add_comment(self.outline(element).text(), element.findtext("creator", ""))
        elif tag in _SHAPES:
            asides.extend(self.outline(element))
        elif tag not in _UNSEEN:
            rest = (self._text(child, asides) + (child.tail or "").replace("\n", " ") for child in element)
            return self._as_formatted((element.text or "").replace("\n", " ") + "".join(rest), element)
        return ""

    def _as_formatted(self, text: str, element: Element) -> str:
        style = self._styles.get(element.get("style-name"))
        look = None if style is None else style.find("text-properties")
        if look is None:
            return text
        if look.get("display") == "none":
            return ""
        if look.get("text-line-through-style", "none") != "none":
            return struck_out(text)
        return raised(text) if look.get("text-position", "0").startswith(("super", *"123456789")) else text
