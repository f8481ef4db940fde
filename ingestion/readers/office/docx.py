"""Word documents, as they read with every tracked change accepted."""

import re
from collections.abc import Iterator
from pathlib import Path

from ingestion.readers.common.formatting import PLAIN, Formatting, Run, as_seen
from ingestion.readers.common.markers import number_in_style
from ingestion.readers.common.outline import Cell, Outline
from ingestion.readers.common.package import Element, Package
from ingestion.readers.members import Members
from ingestion.readers.office.drawings import Drawings, description, pictures
from ingestion.readers.office.equations import equation_text
from ingestion.readers.office.word_styles import Styles, is_on, value
from ingestion.text.blocks import Kind, Reading

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"}
_PAGE_NUMBER = re.compile(r"\W*([^\W\d]+\W+)?\d+(\W+([^\W\d]+\W+)?\d+)?\W*")
_LONGEST_HEADING = 200  # Contracts give whole clauses a heading style, to number them.


def read(path: Path, members: Members) -> Reading:
    with Package(path) as package:
        main = package.main_part()
        root, document = package.xml(main), _Document(package, main)
        body = document.outline(root).blocks()
        reading = Reading(document.margins(root, "header").blocks() + body, package.office_properties())
        members.add_pictures(reading, body, pictures(package, main))
        reading.blocks += document.margins(root, "footer").blocks()
        for part in package.linked(main, "aFChunk"):  # Content that Word converts when it opens the file.
            members.attach(reading, part.rpartition("/")[2], package.read(part))
    if next(root.iter("del", "ins", "moveFrom"), None) is not None:
        reading.notes.append("Tracked changes were read as accepted.")
    if root.find(".//OLEObject") is not None:
        reading.warnings.append("Embedded objects were not read. Upload them as files of their own.")
    return reading


class _Document:
    def __init__(self, package: Package, main: str) -> None:
        self._package, self._main = package, main
        self._styles = Styles(package, main)
        self._drawings = Drawings(package, main)
        self._notes = {
            (f"{tag}Reference", note.get("id")): note
            for tag in ("footnote", "endnote", "comment")
            for note in package.linked_elements(main, f"{tag}s", tag)
        }
        self._note_counts = {"footnoteReference": 0, "endnoteReference": 0}

    def outline(self, container: Element) -> Outline:
        outline, carried = Outline(), ""
        for element in _children(container, "p", "tbl"):
            if element.tag == "tbl":
                outline.add(carried)
                carried = ""
                self._add_table(element, outline)
                continue
            asides = Outline()
            text = carried + as_seen(self._runs(element, element, PLAIN, asides))
            # Deleting a paragraph's mark joins it to the next, and frees its number.
            if element.xpath("pPr/rPr/del | pPr/rPr/moveFrom"):
                carried = text
            elif text or not self._styles.formatting(element.find("pPr/rPr"), element).hidden:
                carried = ""
                self._add_paragraph(element, text, outline)
            outline.extend(asides)
        outline.add(carried)
        return outline

    def margins(self, root: Element, kind: str) -> Outline:
        """Each distinct line of the page headers or footers, once."""
        links = self._package.links(self._main)
        lines: list[str] = []
        for id in root.xpath(f"//{kind}Reference/@link-id"):
            if id in links:
                margin = self._package.xml(links[id].part)
                has_pages = margin.xpath("//instrText[contains(., 'PAGE')] | //*[contains(@instr, 'PAGE')]")
                text = self.outline(margin).text()
                lines += (
                    line for line in text.split("\n") if not (has_pages and _PAGE_NUMBER.fullmatch(line))
                )
        outline = Outline()
        outline.add("\n".join(dict.fromkeys(lines)))
        return outline

    def _add_paragraph(self, paragraph: Element, text: str, outline: Outline) -> None:
        marker, level = self._styles.next_marker(paragraph), self._styles.heading_level(paragraph)
        if not text.strip():
            return
        if level and len(text) <= _LONGEST_HEADING and not (marker and text.rstrip().endswith((".", ";"))):
            outline.add(f"{marker} {text}", Kind.HEADING, level)
        elif marker:
            outline.add(f"{marker} {text}", Kind.LIST)
        else:
            outline.add(text, Kind.CODE if self._styles.is_code(paragraph) else Kind.PARAGRAPH)

    def _add_table(self, table: Element, outline: Outline) -> None:
        rows = [row for row in _children(table, "tr") if row.find("trPr/del") is None]
        cells = [list(_children(row, "tc")) for row in rows]
        if all(len(row) <= 1 for row in cells):  # A frame around text.
            for row in filter(None, cells):
                outline.extend(self.outline(row[0]))
            return
        above: dict[int, str] = {}
        grid = [self._row(row, row_cells, above) for row, row_cells in zip(rows, cells, strict=True)]
        outline.add_table(grid, [*(is_on(row, "trPr/tblHeader") for row in rows), False].index(False))

    def _row(self, row: Element, cells: list[Element], above: dict[int, str]) -> list[Cell]:
        column = int(value(row, "trPr/gridBefore", "0"))
        result = [Cell("", column)] if column else []
        for cell in cells:
            content = Outline() if _is_prompt(cell.getparent().getparent()) else self.outline(cell)
            filled = content.as_cell(int(value(cell, "tcPr/gridSpan", "1")))
            if not filled.text and value(cell, "tcPr/vMerge", "restart") != "restart":
                filled = filled._replace(text=above.get(column, ""))
            above[column] = filled.text
            result.append(filled)
            column += result[-1].columns
        return result

    def _runs(
        self, element: Element, paragraph: Element, formatting: Formatting, asides: Outline
    ) -> Iterator[Run]:
        """Text boxes, charts, notes and comments go to `asides`, to follow their paragraph."""
        tag = element.tag
        if tag == "r":
            formatting = self._styles.formatting(element.find("rPr"), paragraph)
        if tag in _UNSEEN or formatting.hidden or _is_prompt(element):
            return
        if tag == "t" or tag in _CHARACTERS:
            yield Run(_CHARACTERS.get(tag) or element.text or "", formatting)
        elif tag == "sym":
            yield Run(chr(int(element.get("char", "20"), 16)), formatting.in_font(element.get("font", "")))
        elif tag in ("oMath", "oMathPara"):
            yield Run(f" {equation_text(element)} ")
        elif tag == "ffData":
            yield Run(_form_choice(element))
        elif tag.endswith("Reference"):
            yield Run(self._note(element, asides), Formatting(struck=formatting.struck))
        elif tag == "txbxContent":
            asides.extend(self.outline(element))
        elif tag in ("chart", "relIds"):
            self._drawings.add(element, asides)
        elif tag == "docPr":
            asides.add(description(element.get("descr", "")))
        else:
            for child in element:
                yield from self._runs(child, paragraph, formatting, asides)

    def _note(self, reference: Element, asides: Outline) -> str:
        note = self._notes.pop((reference.tag, reference.get("id")), None)
        if note is None:
            return ""
        text = self.outline(note).text().strip()
        if note.tag == "comment":
            asides.add_comment(text, note.get("author", ""))
            return ""
        self._note_counts[reference.tag] += 1
        style = "decimal" if note.tag == "footnote" else "lowerRoman"
        mark = f"[^{number_in_style(self._note_counts[reference.tag], style)}]"
        asides.add(f"{mark} {text}")
        return mark


def _children(element: Element, *tags: str) -> Iterator[Element]:
    """Looks through the wrappers that content controls and tracked changes put around them."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN and not (_is_prompt(child) and "p" in tags):
            yield from _children(child, *tags)


def _is_prompt(element: Element) -> bool:
    """A form field that nobody has filled in, and that says "Click here to enter text"."""
    return element.tag == "sdt" and is_on(element, "sdtPr/showingPlcHdr")


def _form_choice(field: Element) -> str:
    if (box := field.find("checkBox")) is not None:
        return "☒ " if is_on(box, "default" if box.find("checked") is None else "checked") else "☐ "
    chosen = int(value(field, "ddList/result") or value(field, "ddList/default", "0"))
    return "".join(field.xpath("ddList/listEntry/@val")[chosen : chosen + 1])
