"""PowerPoint decks, with their speaker notes and comments."""

from pathlib import Path

from ingestion.readers.common.outline import Outline
from ingestion.readers.common.package import Element, Package
from ingestion.readers.members import Members
from ingestion.readers.office.drawings import Drawings, body_text, pictures
from ingestion.text.blocks import Kind, Place, Reading, text_block


def read(path: Path, members: Members) -> Reading:
    with Package(path) as package:
        main = package.main_part()
        reading, authors = Reading([], package.office_properties()), _authors(package, main)
        footers: set[str] = set()
        for number, link in enumerate(package.xml(main).xpath("sldIdLst/sldId/@link-id"), 1):
            part, place = package.links(main)[link].part, Place(slide=number)
            slide, outline = package.xml(part), Outline()
            title = " ".join(_take(slide, "title", "ctrTitle"))
            _take(slide, "sldNum")
            footer = [text for text in _take(slide, "ftr", "dt") if text not in footers]
            footers.update(footer)
            Drawings(package, part).add(slide, outline)
            body = outline.blocks(place)
            start = len(reading.blocks)
            reading.blocks += body
            members.add_scans(reading, body, pictures(package, part), place)
            reading.blocks += _remarks(package, part, footer, authors).blocks(place)
            if title or len(reading.blocks) > start:
                reading.blocks.insert(start, text_block(Kind.HEADING, title or f"Slide {number}", 1, place))
    return reading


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
