"""Hands a file without page images to the reader of its format."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name

from ingestion.errors import parser_edge
from ingestion.readers.detection import Format, detect
from ingestion.readers.members import Members
from ingestion.text.blocks import Reading

# By name, so that reading a file imports the libraries of its own format only.
_READERS = {
    Format.TEXT: "textual.plain:read",
    Format.MARKDOWN: "textual.markdown:read",
    Format.HTML: "textual.html:read",
    Format.JSON: "textual.json:read",
    Format.CODE: "textual.plain:read_code",
    Format.TRANSCRIPT: "textual.transcripts:read",
    Format.CSV: "sheets.csv:read",
    Format.XLS: "sheets.xls:read",
}
_CONTAINER_READERS = {
    Format.DOCX: "office.docx:read",
    Format.PPTX: "office.pptx:read",
    Format.XLSX: "sheets.xlsx:read",
    Format.ODS: "sheets.ods:read",
    Format.ODT: "office.opendocument:read_text",
    Format.ODP: "office.opendocument:read_slides",
    Format.DOC: "legacy.doc:read",
    Format.RTF: "legacy.rtf:read",
    Format.PPT: "legacy.ppt:read",
    Format.XML: "textual.xml:read",
    Format.EPUB: "textual.epub:read",
    Format.EML: "mail.eml:read",
    Format.MSG: "mail.outlook:read",
    Format.ZIP: "archive:read",
}


def read_unpaged(
    path: Path,
    name: str,
    format: Format,
    read_member: Callable[[Path, str], Reading],
    all_pictures: bool = True,
) -> Reading:
    """`read_member` reads a PDF or a picture that is found inside the file."""

    def read_inner(path: Path, name: str, members: Members) -> Reading:
        format = detect(path, name)
        if format not in (Format.PDF, Format.IMAGE):
            return _read(path, format, members)
        with parser_edge():
            return read_member(path, name)

    return _read(path, format, Members(read_inner, all_pictures))


def _read(path: Path, format: Format, members: Members) -> Reading:
    reader = resolve_name(f"ingestion.readers.{(_READERS | _CONTAINER_READERS)[format]}")
    with parser_edge():
        return reader(path, members) if format in _CONTAINER_READERS else reader(path)
