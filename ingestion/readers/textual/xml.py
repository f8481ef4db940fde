"""XML: feeds, Office documents in one file, and any other kind by its structure. No tag is read as text."""

import re
from itertools import groupby
from pathlib import Path

from lxml import etree

from ingestion.readers.common.decoding import decode
from ingestion.readers.common.outline import Outline
from ingestion.readers.common.package import SAFE_PARSING, Element, without_namespaces
from ingestion.readers.common.properties import file_properties
from ingestion.readers.members import Members
from ingestion.readers.office import flat
from ingestion.readers.sheets import spreadsheet_xml
from ingestion.readers.textual import html
from ingestion.readers.textual.json import add_records
from ingestion.text.blocks import Kind, Reading

_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_CDATA = re.compile(r"<!\[CDATA\[|\]\]>")
_LONGEST_FIELD = 120  # A longer text is prose, and needs no name before it.


def read(path: Path, members: Members) -> Reading:
    text = _DECLARATION.sub("", decode(path.read_bytes()))
    try:
        root = etree.fromstring(
            text.encode(errors="replace"), etree.XMLParser(huge_tree=True, **SAFE_PARSING)
        )
    except etree.XMLSyntaxError as error:
        note = f"Line {error.lineno} is not valid XML, so only the text between the tags was read."
        lines = re.sub(r">\s*<", "><br><", _CDATA.sub("", text)).replace("title>", "b>")
        return Reading(html.html_outline(html.parse(lines)).blocks(), notes=[note])
    if package := flat.packaged(root):
        return members.read_as("document", package)
    outline, root = Outline(), without_namespaces(root)
    if root.tag == "Workbook":
        return spreadsheet_xml.read(root)
    if root.tag in ("rss", "feed") or root.xpath("self::RDF/channel"):
        return _feed(root)
    if root.tag == "svg":
        outline.add("\n".join(_text(each) for each in root.iter("title", "text", "foreignObject")))
    else:
        _add(root, 1, outline)
    return Reading(outline.blocks())


def _feed(root: Element) -> Reading:
    outline, title = Outline(), root.xpath("string((title | channel/title)[1])")
    outline.add(title, Kind.HEADING, 1)
    for item in root.iter("item", "entry"):
        outline.add(html.without_markup(item.findtext("title", "")), Kind.HEADING, 2)
        date = item.xpath("string((pubDate | published | updated | date)[1])")
        author = item.xpath("string((creator | author/name | author[not(*)])[1])")
        outline.add(
            "\n".join(f"{name}: {value}" for name, value in (("Date", date), ("Author", author)) if value)
        )
        for body in [
            each for tag in ("encoded", "content", "description", "summary") for each in item.iter(tag)
        ]:
            markup = etree.tostring(body, encoding="unicode", method="html") if len(body) else body.text
            if markup and markup.strip():  # The fullest form comes first.
                outline.extend(html.html_outline(html.parse(markup)))
                break
    return Reading(outline.blocks(), file_properties(title, None, None))


def _add(element: Element, depth: int, outline: Outline) -> None:
    lines = [f"{name}: {value}" for name, value in _attributes(element).items()]
    lines += [_text(element)] * _holds_text(element)
    for tag, group in groupby(() if _holds_text(element) else element, lambda child: child.tag):
        alike = list(group)
        if tag != "title" and all(map(_holds_text, alike)):
            lines += map(_line, alike)
            continue
        outline.add("\n".join(lines))
        lines = []
        if len(alike) > 1 and all(map(_is_record, alike)):
            add_records([_record(each) for each in alike], outline)
            continue
        for child in alike:
            if tag == "title":
                outline.add(_text(child), Kind.HEADING, max(depth - 1, 1))
            elif len(child) or child.attrib:
                outline.add("" if child.find("title") is not None else tag, Kind.HEADING, depth)
                _add(child, depth + 1, outline)
    outline.add("\n".join(lines))


def _holds_text(element: Element) -> bool:
    return any(text and text.strip() for text in (element.text, *(child.tail for child in element)))


def _text(element: Element) -> str:
    if len(element):  # The names for what is struck out or raised are mostly those of HTML.
        markup = etree.tostring(element, encoding="unicode", with_tail=False, method="html")
        return html.html_outline(html.parse(markup)).text()
    return html.without_markup(" ".join((element.text or "").split()))


def _attributes(element: Element) -> dict[str, str]:
    return {name: value for name, value in element.items() if "}" not in name and name != "schemaLocation"}


def _line(element: Element) -> str:
    text = _value(element)
    return text if len(text) > _LONGEST_FIELD or element.tag in ("p", "para") else f"{element.tag}: {text}"


def _value(element: Element) -> str:
    details = ", ".join(f"{name}: {value}" for name, value in _attributes(element).items())
    return f"{_text(element)} ({details})" if details else _text(element)


def _is_record(element: Element) -> bool:
    """It names each of its fields once, and they are short."""
    tags = [child.tag for child in element]
    is_brief = all(len(text) <= 4 * _LONGEST_FIELD for text in element.itertext())
    return (
        is_brief
        and len(set(tags)) == len(tags)
        and not {"p", "para"} & set(tags)
        and not _holds_text(element)
    )


def _record(element: Element) -> object:
    if _holds_text(element) or not (len(element) or element.attrib):
        return _value(element)
    fields: dict[str, list[object]] = {name: [value] for name, value in _attributes(element).items()}
    for child in element:
        fields.setdefault(child.tag, []).append(_record(child))
    return {name: values[0] if len(values) == 1 else values for name, values in fields.items()}
