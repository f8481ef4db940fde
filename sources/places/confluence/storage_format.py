"""Turns a page, as Confluence stores it, into a web page. That format is XHTML with elements of its own."""

import html
import re

from lxml import etree

from ingestion.readers.common.package import Element

_NAMESPACES = {prefix: prefix for prefix in ("ac", "ri", "at")}
_CDATA_OR_ENTITY = re.compile(r"<!\[CDATA\[(.*?)]]>|&\w+;", re.DOTALL)
_AS_HTML = {
    **dict.fromkeys(["{ac}layout-cell", "{ac}rich-text-body", "{ac}adf-content"], "div"),
    **{"{ac}plain-text-body": "pre", "{ac}task-list": "ul", "{ac}task": "li"},
    # One level down, to stand under the heading that names the page and its ancestors.
    **{f"h{level}": f"h{level + 1}" for level in range(1, 6)},
}
_NOT_SHOWN = """//ac:parameter[not(@ac:name = 'title')] | //ac:placeholder | //ac:task-id | //ac:task-uuid
    | //ac:adf-attribute | //ac:adf-fallback"""


def as_html(storage: str, title: str, ancestors: list[str]) -> bytes:
    body = _parse(storage)
    for element in body.xpath(_NOT_SHOWN, namespaces=_NAMESPACES):
        element.clear(keep_tail=True)
    for element in body.iter(etree.Element):
        element.text = _shown_text(element) or element.text
        if element.tag.startswith("{"):
            element.attrib.clear()
        element.tag = _AS_HTML.get(element.tag, "span" if element.tag.startswith("{") else element.tag)
    etree.cleanup_namespaces(body)
    head = f'<!doctype html><meta charset="utf-8"><title>{html.escape(title)}</title>'
    heading = f"<h1>{html.escape(' › '.join([*ancestors, title]))}</h1>"
    return (head + heading + etree.tostring(body, method="html", encoding="unicode")).encode()


def _parse(storage: str) -> Element:
    """It uses HTML's entities and its own prefixes, and declares neither."""
    markup = _CDATA_OR_ENTITY.sub(
        lambda found: html.escape(html.unescape(found[0]) if found[1] is None else found[1]), storage
    )
    declarations = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _NAMESPACES.items())
    parser = etree.XMLParser(recover=True, resolve_entities=False, huge_tree=True, remove_comments=True)
    return etree.fromstring(f"<div {declarations}>{markup}</div>".encode(errors="replace"), parser)


def _shown_text(element: Element) -> str:
    """What Confluence writes in the place of an element that has no words of its own."""
    if element.tag == "time":
        return element.get("datetime", "")
    if element.tag == "{ac}task-status":
        return "☑ " if element.text == "complete" else "☐ "
    if element.tag == "{ac}link" and not "".join(element.itertext()).strip():
        return element.xpath("string(*/@ri:content-title | */@ri:filename)", namespaces=_NAMESPACES)
    return ""
