"""EPUB books, chapter by chapter in reading order."""

from pathlib import Path

from ingestion.errors import PasswordProtected
from ingestion.readers.common.decoding import decode
from ingestion.readers.common.package import Package, resolve
from ingestion.readers.common.properties import file_properties
from ingestion.readers.members import Members
from ingestion.readers.textual import html
from ingestion.text.blocks import Block, Reading

_ENCRYPTION = "META-INF/encryption.xml"


def read(path: Path, members: Members) -> Reading:
    with Package(path) as package:
        index = package.xml("META-INF/container.xml").xpath("string(//rootfile/@full-path)")
        book = package.xml(index)
        parts = {item.get("id"): resolve(index, item.get("href")) for item in book.iterfind("manifest/item")}
        chapters = list(dict.fromkeys(parts.get(id, id) for id in book.xpath("spine/itemref/@idref")))
        # Books that are free to read also list their fonts here.
        locked = package.xml(_ENCRYPTION).xpath("//CipherReference/@URI") if _ENCRYPTION in package else []
        if {resolve("", part) for part in locked}.intersection(chapters):
            raise PasswordProtected("This book is copy-protected (DRM). Upload an unprotected copy.")
        title, author, date = (book.findtext(f"metadata//{tag}") for tag in ("title", "creator", "date"))
        reading = Reading([], file_properties(title, author, date))
        members.reserve(0, sum(package.size(part) for part in chapters if part in package))
        for part in chapters:
            if part in package:
                reading.blocks += _chapter(package, part)
            else:
                reading.warnings.append(f"The chapter {part} is missing from the file.")
        scans = (parts[id] for id in book.xpath("manifest/item[starts-with(@media-type, 'image/')]/@id"))
        members.add_pictures(
            reading, reading.blocks, (package.read(part) for part in scans if part in package)
        )
    return reading


def _chapter(package: Package, part: str) -> list[Block]:
    root = html.parse(decode(package.read(part)))
    links = (resolve(part, link) for link in root.xpath("//link[@rel='stylesheet']/@href"))
    return html.html_outline(root, (decode(package.read(link)) for link in links if link in package)).blocks()
