"""The ZIP of XML parts that Office, OpenDocument and EPUB files are."""

import posixpath
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Self, TypeAlias
from urllib.parse import unquote

from lxml import etree

from ingestion.errors import FileTooLarge
from ingestion.readers.common.properties import file_properties
from ingestion.text.blocks import Properties

Element: TypeAlias = etree._Element

MAX_PART_BYTES = 200 * 2**20
MAX_STREAMED_PART_BYTES = 2 * 2**30
_LIBRARY_DATES = ("2013-12-23T23:15:00Z", "2013-01-27T09:15:58Z")  # Of python-docx and python-pptx.
SAFE_PARSING = {"resolve_entities": False, "no_network": True, "remove_comments": True, "remove_pis": True}


class Link(NamedTuple):
    kind: str  # The last word of the relationship's type: "chart", "comments", "image"...
    part: str


class Package:
    def __init__(self, path: Path) -> None:
        self._zip = zipfile.ZipFile(path)
        self._entries = {entry.filename.replace("\\", "/").lower(): entry for entry in self._zip.infolist()}
        self._links: dict[str, dict[str, Link]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._zip.close()

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._entries

    def parts_in(self, folder: str) -> list[str]:
        return [part for part in self._entries if part.startswith(folder.lower())]

    def size(self, part: str) -> int:
        return self._entries[part.lower()].file_size

    def read(self, part: str) -> bytes:
        return self._zip.read(self._entry(part, MAX_PART_BYTES))

    def xml(self, part: str) -> Element:
        """The part's tree, without namespaces."""
        return without_namespaces(etree.fromstring(self.read(part), etree.XMLParser(**SAFE_PARSING)))

    def stream(self, part: str, *tags: str) -> Iterator[Element]:
        """The elements with these names, each freed after use. They keep their namespaces, for speed."""
        with self._zip.open(self._entry(part, MAX_STREAMED_PART_BYTES)) as file:
            for _, element in etree.iterparse(file, tag=[f"{{*}}{tag}" for tag in tags], **SAFE_PARSING):
                yield element
                element.clear()

    def links(self, part: str) -> dict[str, Link]:
        """An Office part's links to other parts, by id. Links to the outside are never followed."""
        if part not in self._links:
            folder, name = posixpath.split(part)
            listing = posixpath.join(folder, "_rels", f"{name}.rels")
            found = {
                link.get("Id"): Link(link.get("Type").rpartition("/")[2], resolve(part, link.get("Target")))
                for link in (self.xml(listing) if listing in self else ())
                if link.get("TargetMode") != "External"
            }
            self._links[part] = {id: link for id, link in found.items() if link.part in self}
        return self._links[part]

    def linked(self, part: str, kind: str) -> list[str]:
        return list(dict.fromkeys(link.part for link in self.links(part).values() if link.kind == kind))

    def linked_elements(self, part: str, kind: str, tag: str) -> list[Element]:
        return [element for target in self.linked(part, kind) for element in self.xml(target).iter(tag)]

    def main_part(self) -> str:
        return self.linked("", "officeDocument")[0]

    def office_properties(self) -> Properties:
        for core in self.linked_elements("", "core-properties", "coreProperties"):
            # A template passes its creation date on to every file that is made from it.
            date = core.findtext("modified") or core.findtext("created")
            date = None if date in _LIBRARY_DATES else date
            return file_properties(core.findtext("title"), core.findtext("creator"), date)
        return Properties()

    def _entry(self, part: str, limit: int) -> zipfile.ZipInfo:
        # zipfile never unpacks more than the size that an entry declares.
        if self.size(part) > limit:
            raise FileTooLarge(
                f"This file unpacks to more than {limit // 2**20:,} MB. Split it into smaller files."
            )
        return self._entries[part.lower()]


def resolve(part: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), unquote(target))).lstrip("/")


def without_namespaces(root: Element) -> Element:
    """Each version of a format has its own. An attribute that links to another part becomes `link-NAME`."""
    etree.strip_elements(root, etree.Entity, with_tail=False)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        for key, value in element.items():
            namespace, _, name = key.rpartition("}")
            if namespace:
                element.set(f"link-{name}" if namespace.endswith("/relationships") else name, value)
    # Office stores a text box or an equation twice, for newer and for older programs.
    for fallback in root.xpath(".//AlternateContent[Choice]/Fallback"):
        fallback.getparent().remove(fallback)
    return root
