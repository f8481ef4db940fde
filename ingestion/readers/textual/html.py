"""Web pages, and the HTML inside Markdown, books and mail."""

import re
from pathlib import Path

from lxml import etree

from ingestion.errors import NestedTooDeep
from ingestion.readers.common.decoding import decode
from ingestion.readers.common.markers import BULLET, number_in_style, raised, struck_out
from ingestion.readers.common.outline import Cell, Outline
from ingestion.readers.common.package import Element
from ingestion.readers.common.properties import file_properties
from ingestion.readers.textual.plain import text_outline
from ingestion.text.blocks import Kind, Reading

_UNSEEN = {"script", "style", "template", "title", "iframe", "datalist", "rp", "rt", "annotation", "desc"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = set(
    "address article aside blockquote body caption center details dialog div dl fieldset figcaption figure "  # noqa: SIM905
    "footer form header hr legend li main nav p section summary table td th tr".split()
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_MENU_NAME = re.compile(r"(^|\s)((main|site|top)[-_]?)?(nav|navbar|navigation|menu|breadcrumbs?)(\s|$)", re.I)
_CONSENT_NAME = re.compile(r"cookie|consent|gdpr|onetrust|cc-window", re.I)
_BANNER_NAME = re.compile(r"banner|bar\b|notice|popup|modal|dialog|overlay", re.I)
_LONGEST_BANNER, _LONGEST_PLEA = 3000, 300
_LIST_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


def read(path: Path) -> Reading:
    root = parse(decode(path.read_bytes()))
    notes = _drop_furniture(root)
    author = root.xpath("string(//meta[@name='author']/@content)")
    date = root.xpath("string(//meta[@name='date' or @property='article:published_time']/@content)")
    properties = file_properties(root.findtext("head/title"), author, date)
    return Reading(html_outline(root).blocks(), properties, notes=notes)


def parse(markup: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Browsers show what follows these end tags, where this parser would leave it out.
    markup = re.sub(r"</(html|body)\s*>|\0", "", markup, flags=re.I)
    root = etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise NestedTooDeep
    if root is None:
        return etree.Element("html")
    etree.strip_tags(root, "font", "b", "i", "u")  # Old pages leave thousands of these open.
    return root


def html_outline(element: Element) -> Outline:
    walker = _Walker()
    walker.walk_inside(element)
    walker.end_paragraph()
    return walker.outline


def _drop_furniture(root: Element) -> list[str]:
    dropped = set()
    for element in list(root.iter("nav", "div", "section", "aside", "dialog", "ul", "ol", "form", "header")):
        kind = "navigation" if _is_menu(element) else "a cookie banner" if _is_cookie_banner(element) else ""
        if kind and not element.xpath(".//main | .//article | .//h1"):
            dropped.add(kind)
            element.clear(keep_tail=True)
    return [f"Left out {kind}." for kind in sorted(dropped)]


def _names(element: Element) -> str:
    return " ".join(element.get(attribute, "") for attribute in ("id", "class", "aria-label"))


def _is_menu(element: Element) -> bool:
    if element.tag == "nav" or element.get("role") in ("navigation", "menubar", "search"):
        return True
    if not _MENU_NAME.search(_names(element)):
        return False
    linked = sum(len(text.strip()) for text in element.xpath(".//a//text()"))
    return linked > 0.7 * sum(len(text.strip()) for text in element.itertext())


def _is_cookie_banner(element: Element) -> bool:
    """A section of a cookie policy, or a consent form, has such a name too, and is content."""
    if not _CONSENT_NAME.search(_names(element)):
        return False
    text = "".join(element.itertext()).lower()
    asks = element.find(".//button") is not None or _BANNER_NAME.search(_names(element))
    return bool(asks) and "cookie" in text and len(" ".join(text.split())) < _LONGEST_BANNER


def _is_hidden(element: Element) -> bool:
    if element.tag in _UNSEEN:
        return True
    if element.tag == "noscript":  # A plea to turn scripts on, or else the page's whole content.
        return len("".join(element.itertext()).strip()) < _LONGEST_PLEA
    if element.tag == "body" or element.get("role") == "tabpanel" or element.get("hidden") == "until-found":
        return False  # A script or a click shows these.
    return element.get("hidden") is not None or bool(_HIDING_STYLE.search(element.get("style", "")))


class _Walker:
    def __init__(self) -> None:
        self.outline = Outline()
        self._line: list[str] = []

    def walk_inside(self, element: Element) -> None:
        self._write(element.text)
        for child in element:
            if not _is_hidden(child):
                self._walk(child)
            self._write(child.tail)

    def end_paragraph(self) -> None:
        for paragraph in re.split(r"\n\s*\n", "".join(self._line)):
            self.outline.add(paragraph.strip())
        self._line = []

    def _write(self, text: str | None) -> None:
        if text:
            self._line.append(text.replace("\n", " ").replace("\r", " "))

    def _walk(self, element: Element) -> None:
        tag = element.tag
        if tag in _BLOCKS or tag in _HEADINGS or tag in ("pre", "ul", "ol"):
            self.end_paragraph()
            self._walk_block(element)
            self.end_paragraph()
        elif tag in ("br", "dt"):
            self._line.append("\n")
            self.walk_inside(element)
        elif tag in ("sup", "del", "s", "strike"):
            text = html_outline(element).text()
            self._write(raised(text) if tag == "sup" else struck_out(text))
        elif tag in ("img", "input", "select"):
            self._write(f" {_shown_value(element)} ")
        elif tag in ("dd", "button", "label", "text"):
            self._write(" ")
            self.walk_inside(element)
            self._write(" ")
        elif tag != "a" or element.text not in ("¶", "#"):  # A heading's link to itself.
            self.walk_inside(element)

    def _walk_block(self, element: Element) -> None:
        if element.tag in _HEADINGS:
            self.outline.add(html_outline(element).text(), Kind.HEADING, _HEADINGS[element.tag])
        elif element.tag == "pre":
            self._add_preformatted(element)
        elif element.tag in ("ul", "ol"):
            self._add_list(element)
        elif element.tag == "table" and _holds_data(element):
            self._add_table(element)
        else:
            self.walk_inside(element)

    def _add_preformatted(self, element: Element) -> None:
        for line_break in element.iter("br"):
            line_break.text = "\n"
        text = "".join(element.itertext())
        if element.find("code") is None and len(text) > 2000:  # A whole text file, shown as a page.
            self.outline.extend(text_outline(text))
        else:
            self.outline.add(text, Kind.CODE)

    def _add_list(self, element: Element) -> None:
        number = _integer(element, "start")
        style = _LIST_STYLES.get(element.get("type", ""), "decimal")
        self.outline.add(element.text or "")
        for item in element:
            if item.tag == "li" and not _is_hidden(item):
                number = _integer(item, "value", number)
                marker = f"{number_in_style(number, style)}." if element.tag == "ol" else BULLET
                self.outline.add_item(marker, html_outline(item))
                number += 1
            elif not _is_hidden(item):
                self._walk(item)
            self._write(item.tail)
            self.end_paragraph()

    def _add_table(self, table: Element) -> None:
        self.outline.add("".join(table.xpath("text()")))
        for stray in table.xpath("*[not(self::tr or .//tr)]"):  # The caption, mostly.
            if not _is_hidden(stray):
                self.outline.extend(html_outline(stray))
        rows = _rows(table)
        heading = [row.getparent().tag == "thead" or row.find("td") is None for row in rows]
        cells = [[_cell(cell) for cell in _cells(row)] for row in rows]
        self.outline.add_table(cells, [*heading, False].index(False))


def _rows(table: Element) -> list[Element]:
    rows = [row for row in table.iter("tr") if next(row.iterancestors("table")) is table]
    return sorted((row for row in rows if not _is_hidden(row)), key=lambda r: r.getparent().tag == "tfoot")


def _cells(row: Element) -> list[Element]:
    return [cell for cell in row.xpath("td | th | *[not(self::td or self::th)]/td") if not _is_hidden(cell)]


def _cell(cell: Element) -> Cell:
    return Cell(html_outline(cell).text(), _integer(cell, "colspan"), _integer(cell, "rowspan"))


def _holds_data(table: Element) -> bool:
    """Mail and old pages also use tables to lay themselves out."""
    if table.get("role") in ("presentation", "none"):
        return False
    if table.xpath("tr/th | */tr/th"):
        return True
    full_rows = sum(len(_cells(row)) > 1 for row in _rows(table))
    nests = table.xpath(".//table | .//h1 | .//h2 | .//h3")
    return full_rows > (len(nests) if nests else 0)


def _integer(element: Element, attribute: str, default: int = 1) -> int:
    digits = re.match(r"\s*(\d{1,9})", element.get(attribute, ""))
    return int(digits[1]) if digits else default


def _shown_value(element: Element) -> str:
    if element.tag == "img":
        return element.get("alt", "")
    if element.tag == "select":
        chosen = element.xpath(".//option[@selected]") or element.xpath("(.//option)[1]")
        return ", ".join(option.text or "" for option in chosen)
    if element.get("type") in ("checkbox", "radio"):
        return "☐" if element.get("checked") is None else "☒"
    return "" if element.get("type") in ("hidden", "password") else element.get("value", "")
