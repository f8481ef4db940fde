"""Web pages, and the HTML inside Markdown, books and mail."""

import re
from collections.abc import Iterable
from pathlib import Path

from lxml import etree

from ingestion.errors import NestedTooDeep
from ingestion.readers.common.decoding import decode
from ingestion.readers.common.formatting import PLAIN, Formatting, Run, as_seen
from ingestion.readers.common.markers import BULLET, number_in_style
from ingestion.readers.common.outline import Cell, Outline
from ingestion.readers.common.package import Element
from ingestion.readers.common.properties import file_properties
from ingestion.readers.textual.css import formatting_of
from ingestion.readers.textual.plain import text_outline
from ingestion.text.blocks import Kind, Reading

_UNSEEN = {"script", "style", "template", "title", "iframe", "datalist", "rp", "rt", "annotation", "desc"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = set(
    "address article aside blockquote body caption center details dialog div dl fieldset figcaption figure "  # noqa: SIM905
    "footer form header hr legend li main nav p section summary table td th tr".split()
)
_CLOSING_TAG = re.compile(r"</(p|div|span|a|b|i|em|strong|li|h\d|td|su[bp]|del|s)>", re.I)
_MENU_NAME = re.compile(r"(^|\s)((main|site|top)[-_]?)?(nav|navbar|navigation|menu|breadcrumbs?)(\s|$)", re.I)
_CONSENT_NAME = re.compile(r"cookie|consent|gdpr|onetrust|cc-window", re.I)
_BANNER_NAME = re.compile(r"banner|bar\b|notice|popup|modal|dialog|overlay", re.I)
_LONGEST_BANNER, _LONGEST_PLEA = 3000, 300
_OFTEN_UNCLOSED = ("font", "b", "i", "u")  # Old pages leave thousands of these open.
_LIST_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


def read(path: Path) -> Reading:
    return read_page(decode(path.read_bytes()))


def read_page(markup: str, sheets: Iterable[str] = ()) -> Reading:
    root = parse(markup)
    notes = _drop_furniture(root)
    author = root.xpath("string(//meta[@name='author']/@content)")
    date = root.xpath("string(//meta[@name='date' or @property='article:published_time']/@content)")
    properties = file_properties(root.findtext("head/title"), author, date)
    return Reading(html_outline(root, sheets).blocks(), properties, notes=notes)


def parse(markup: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Browsers show what follows these end tags, where this parser would leave it out.
    markup = re.sub(r"</(html|body)\s*>|\0", "", markup, flags=re.I)
    root = etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise NestedTooDeep
    return etree.Element("html") if root is None else root


def html_outline(root: Element, sheets: Iterable[str] = ()) -> Outline:
    """`sheets` are the style sheets that the page links to."""
    formatting = formatting_of(root, sheets)
    for element, own in formatting.items():
        if element.tag in _OFTEN_UNCLOSED and own != formatting.get(element.getparent()):
            element.tag = "span"
    etree.strip_tags(root, *_OFTEN_UNCLOSED)
    return _Walker(formatting).inside(root)


def without_markup(text: str) -> str:
    """A value from a data file, which exports often fill with HTML."""
    return html_outline(parse(text)).text() if "</" in text and _CLOSING_TAG.search(text) else text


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


def _is_unseen(element: Element) -> bool:
    if element.tag == "noscript":  # A plea to turn scripts on, or else the page's whole content.
        return len("".join(element.itertext()).strip()) < _LONGEST_PLEA
    if element.tag == "body" or element.get("role") == "tabpanel" or element.get("hidden") == "until-found":
        return False  # A script or a click shows these.
    return element.tag in _UNSEEN or element.get("hidden") is not None


class _Walker:
    def __init__(self, formatting: dict[Element, Formatting]) -> None:
        self.outline = Outline()
        self._formatting = formatting
        self._line: list[Run] = []

    def inside(self, element: Element) -> Outline:
        walker = _Walker(self._formatting)
        walker._walk_inside(element)
        walker._end_paragraph()
        return walker.outline

    def _is_shown(self, element: Element) -> bool:
        return not (_is_unseen(element) or self._formatting.get(element, PLAIN).hidden)

    def _walk_inside(self, element: Element) -> None:
        self._write(element.text, element)
        for child in element:
            if self._is_shown(child):
                self._walk(child)
            self._write(child.tail, element)

    def _end_paragraph(self) -> None:
        for paragraph in re.split(r"\n\s*\n", as_seen(self._line)):
            self.outline.add(paragraph.strip())
        self._line = []

    def _write(self, text: str | None, owner: Element) -> None:
        if text:
            self._line.append(
                Run(text.replace("\n", " ").replace("\r", " "), self._formatting.get(owner, PLAIN))
            )

    def _walk(self, element: Element) -> None:
        tag = element.tag
        if tag in _BLOCKS or tag in _HEADINGS or tag in ("pre", "ul", "ol"):
            self._end_paragraph()
            self._walk_block(element)
            self._end_paragraph()
        elif tag in ("br", "dt"):
            self._line.append(Run("\n"))
            self._walk_inside(element)
        elif tag in ("img", "input", "select"):
            self._write(f" {_shown_value(element)} ", element)
        elif tag in ("dd", "button", "label", "text"):
            self._write(" ", element)
            self._walk_inside(element)
            self._write(" ", element)
        elif tag != "a" or element.text not in ("¶", "#"):  # A heading's link to itself.
            self._walk_inside(element)

    def _walk_block(self, element: Element) -> None:
        if element.tag in _HEADINGS:
            self.outline.add(self.inside(element).text(), Kind.HEADING, _HEADINGS[element.tag])
        elif element.tag == "pre":
            self._add_preformatted(element)
        elif element.tag in ("ul", "ol"):
            self._add_list(element)
        elif element.tag == "table" and _holds_data(element):
            self._add_table(element)
        elif element.tag == "blockquote":
            self.outline.quote(self.inside(element), depth=_quotes_a_message(element, self.outline))
        else:
            self._walk_inside(element)

    def _add_preformatted(self, element: Element) -> None:
        for line_break in element.iter("br"):
            line_break.text = "\n"
        owned = ((text, text.getparent()) for text in element.xpath(".//text()"))
        owners = ((text, near.getparent() if text.is_tail else near) for text, near in owned)
        text = as_seen(Run(str(text), self._formatting.get(owner, PLAIN)) for text, owner in owners)
        if element.find("code") is None and len(text) > 2000:  # A whole text file, shown as a page.
            self.outline.extend(text_outline(text))
        else:
            self.outline.add(text, Kind.CODE)

    def _add_list(self, element: Element) -> None:
        number = _integer(element, "start")
        style = _LIST_STYLES.get(element.get("type", ""), "decimal")
        self.outline.add(element.text or "")
        for item in element:
            if item.tag == "li" and self._is_shown(item):
                number = _integer(item, "value", number)
                marker = f"{number_in_style(number, style)}." if element.tag == "ol" else BULLET
                self.outline.add_item(marker, self.inside(item))
                number += 1
            elif self._is_shown(item):
                self._walk(item)
            self._write(item.tail, element)
            self._end_paragraph()

    def _add_table(self, table: Element) -> None:
        self.outline.add("".join(table.xpath("text()")))
        for stray in table.xpath("*[not(self::tr or .//tr)]"):  # The caption, mostly.
            if self._is_shown(stray):
                self.outline.extend(self.inside(stray))
        rows = [*filter(self._is_shown, _rows(table))]
        heading = [row.getparent().tag == "thead" or row.find("td") is None for row in rows]
        cells = [[self._cell(cell) for cell in _cells(row) if self._is_shown(cell)] for row in rows]
        self.outline.add_table(cells, [*heading, False].index(False))

    def _cell(self, cell: Element) -> Cell:
        return self.inside(cell).as_cell(_integer(cell, "colspan"), _integer(cell, "rowspan"))


def _quotes_a_message(element: Element, before: Outline) -> bool:
    """Mail programs also indent with this tag."""
    names = f"{element.get('class')} {element.getparent().get('class')}"
    is_introduced = before and re.search(r"\d.*[:：]$", before.entries[-1].rows[-1][-1][-200:])
    return element.get("type") == "cite" or "quote" in names or bool(is_introduced)


def _rows(table: Element) -> list[Element]:
    rows = [row for row in table.iter("tr") if next(row.iterancestors("table")) is table]
    return sorted((row for row in rows if not _is_unseen(row)), key=lambda r: r.getparent().tag == "tfoot")


def _cells(row: Element) -> list[Element]:
    return [cell for cell in row.xpath("td | th | *[not(self::td or self::th)]/td") if not _is_unseen(cell)]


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
        return ", ".join(
            option.text or "" for option in chosen if option.get("value") != ""
        )  # Else a prompt.
    if element.get("type") in ("checkbox", "radio"):
        return "☐" if element.get("checked") is None else "☒"
    return "" if element.get("type") in ("hidden", "password") else element.get("value", "")
