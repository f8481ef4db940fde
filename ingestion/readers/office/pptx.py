"""PowerPoint decks, with their speaker notes and comments."""

from functools import lru_cache
from pathlib import Path

from ingestion.readers.common.outline import Outline
from ingestion.readers.common.package import Element, Package
from ingestion.readers.common.slides import Shape, Slide, arranged
from ingestion.readers.members import Members
from ingestion.readers.office.drawings import Drawings, body_text, pictures
from ingestion.text.blocks import Box, Reading


def read(path: Path, members: Members) -> Reading:
    with Package(path) as package:
        main = package.main_part()
        reading, authors = Reading([], package.office_properties()), _authors(package, main)
        footers: set[str] = set()
        for number, link in enumerate(package.xml(main).xpath("sldIdLst/sldId/@link-id"), 1):
            part = package.links(main)[link].part
            slide = package.xml(part)
            title = " ".join(_take(slide, "title", "ctrTitle"))
            _take(slide, "sldNum")
            footer = [text for text in _take(slide, "ftr", "dt") if text not in footers]
            footers.update(footer)
            body = _shapes(slide.find("cSld/spTree"), Drawings(package, part), _templates(package, part))
            remarks = _remarks(package, part, footer, authors)
            Slide(number, title, body, pictures(package, part), remarks).append_to(reading, members)
    return reading


def _shapes(group: Element, drawings: Drawings, templates: list[Element]) -> Outline:
    shapes = []
    for element in group:
        content = Outline()
        if element.tag == "grpSp" and not element.xpath("*/cNvPr[@hidden='1']"):
            content = _shapes(element, drawings, templates)
        else:
            drawings.add(element, content)
        shapes.append(Shape(_box(element, templates) if content else None, content))
    return arranged(shapes)


def _templates(package: Package, part: str) -> list[Element]:
    """The slide's layout, and that layout's master."""
    layouts = package.linked(part, "slideLayout")
    masters = [master for layout in layouts for master in package.linked(layout, "slideMaster")]
    return [_template(package, each) for each in (*layouts, *masters)]


@lru_cache(maxsize=32)
def _template(package: Package, part: str) -> Element:
    return package.xml(part)


def _box(shape: Element, templates: list[Element]) -> Box | None:
    """A placeholder that was never moved stands where its template has it."""
    frames = shape.xpath("xfrm[off] | */xfrm[off]")
    for index in shape.xpath("*/nvPr/ph/@idx"):
        for template in templates:
            frames += template.xpath("//sp[nvSpPr/nvPr/ph/@idx=$index]/spPr/xfrm[off]", index=index)
    if not frames:
        return None
    x, y, width, height = (
        frames[0].xpath(f"number({at})") for at in ("off/@x", "off/@y", "ext/@cx", "ext/@cy")
    )
    return x, y, x + width, y + height


def _take(slide: Element, *roles: str) -> list[str]:
    """Removes the placeholders that have these roles, and returns their text."""
    shapes = [shape for shape in slide.iter("sp") if shape.xpath("string(nvSpPr/nvPr/ph/@type)") in roles]
    for shape in shapes:
        shape.getparent().remove(shape)
    return [text for shape in shapes if (text := body_text(shape))]


def _authors(package: Package, main: str) -> dict[str, str]:
    older = package.linked_elements(main, "commentAuthors", "cmAuthor")
    newer = package.linked_elements(main, "authors", "author")
    return {author.get("id"): author.get("name", "") for author in older + newer}


def _remarks(package: Package, part: str, footer: list[str], authors: dict[str, str]) -> Outline:
    outline = Outline()
    outline.add("\n".join(footer))
    for page in package.linked_elements(part, "notesSlide", "notes"):
        _take(page, "sldNum", "hdr", "ftr", "dt")
        if notes := body_text(page):
            outline.add(f"Speaker notes:\n{notes}")
    for comment in package.linked_elements(part, "comments", "cm"):
        for entry in (comment, *comment.iter("reply")):
            text = entry.findtext("text") or "".join(map(body_text, entry.iterfind("txBody")))
            outline.add_comment(text, authors.get(entry.get("authorId"), ""))
    return outline
