"""Tells a file's format by its content first and by its name second."""

import re
import zipfile
from enum import StrEnum
from pathlib import Path, PurePath

from ingestion.errors import CorruptFile, EmptyFile, PasswordProtected, UnsupportedFormat, parser_edge
from ingestion.readers.common.decoding import decode
from ingestion.readers.common.delimiters import looks_delimited
from ingestion.text.cleaning import looks_garbled


class Format(StrEnum):
    PDF = "pdf"
    IMAGE = "image"
    TEXT = "text"
    MARKDOWN = "markdown"
    HTML = "html"
    JSON = "json"
    CSV = "csv"
    XML = "xml"
    CODE = "code"
    TRANSCRIPT = "transcript"
    RTF = "rtf"
    DOC = "doc"
    PPT = "ppt"
    DOCX = "docx"
    PPTX = "pptx"
    XLSX = "xlsx"
    XLS = "xls"
    ODT = "odt"
    ODS = "ods"
    ODP = "odp"
    EPUB = "epub"
    EML = "eml"
    MSG = "msg"
    ZIP = "zip"


_HEAD_BYTES = 32_768
_PDF = re.compile(rb"%PDF-\d\.\d[^\r\n]{0,40}[\r\n]")
_IMAGE = re.compile(
    rb"\x89PNG\r\n|\xff\xd8\xff|II[*+]\0|MM\0[*+]|RIFF....WEBP|....ftyp(hei[cmsx]|hev[cx]|m[is]f1)", re.DOTALL
)
_AS_ZIP = "Unpack it and upload the files, or pack them as ZIP."
_REFUSED_SIGNATURES = {
    rb"Rar!\x1a|7z\xbc\xaf|\x1f\x8b|BZh\d1AY|\xfd7zXZ|.{257}ustar[\0 ]": ("archives other than ZIP", _AS_ZIP),
    rb"GIF8[79]a|BM....\0\0\0\0|....ftypavif": (
        "GIF, BMP or AVIF pictures",
        "Save it as PNG and upload that.",
    ),
    rb"ID3[\2-\4]|OggS\0|fLaC[\0\x80]|RIFF....(WAVE|AVI )|\0...ftyp|\x1aE\xdf\xa3": (
        "sound or video",
        "Upload a transcript.",
    ),
    rb"\x7fELF|MZ.\0": ("programs", "Upload documents only."),
    rb"SQLite format 3\0": ("databases", "Export its tables as CSV and upload those."),
    rb"!BDN": ("Outlook mailboxes (.pst)", "Save its messages as MSG or EML and upload those."),
}
_MEDIA_TYPES = {
    "application/epub+zip": Format.EPUB,
    "application/vnd.oasis.opendocument.text": Format.ODT,
    "application/vnd.oasis.opendocument.spreadsheet": Format.ODS,
    "application/vnd.oasis.opendocument.presentation": Format.ODP,
    "application/vnd.oasis.opendocument.graphics": Format.ODP,
}
_OFFICE_FOLDERS = {"word/": Format.DOCX, "ppt/": Format.PPTX, "xl/": Format.XLSX}
_REFUSED_PARTS = {
    "xl/workbook.bin": ("binary Excel (.xlsb) files", "Save it as XLSX and upload that."),
    "Index/Document.iwa": ("Pages, Numbers or Keynote files", "Export it as PDF and upload that."),
}
_CODE_SUFFIXES = (
    "bash bat c cc cfg cjs clj cmake cmd conf cpp cs css dart diff dockerfile env erl ex exs go gradle graphql "
    "groovy h hcl hpp hs ini java jl js json5 jsonc jsx kt kts less lua m mjs mk nix patch php pl properties "
    "proto ps1 py pyi r rb rs scala scss service sh sql svelte swift tf tfvars toml ts tsx vb vue yaml yml zsh"
)
_TEXT_SUFFIXES = {
    Format.MARKDOWN: (".md", ".markdown", ".mdx", ".mdown"),
    Format.CSV: (".csv", ".tsv", ".tab", ".psv"),
    Format.HTML: (".html", ".htm", ".xhtml"),
    Format.JSON: (".json", ".jsonl", ".ndjson"),
    Format.EML: (".eml", ".mht", ".mhtml"),
    Format.CODE: tuple(f".{suffix}" for suffix in _CODE_SUFFIXES.split()),
}
_CODE_NAMES = re.compile(
    r"(dockerfile|containerfile|makefile|jenkinsfile|gemfile|procfile|\.env)(\..*)?|\.\w+"
)
_COMPOUND_STREAMS = {
    "worddocument": Format.DOC,
    "powerpoint document": Format.PPT,
    "workbook": Format.XLS,
    "book": Format.XLS,
    "__properties_version1.0": Format.MSG,
}
_BINARY_SUFFIXES = re.compile(r"\.(pdf|docx?|pptx?|xls[xm]?|od[tsp]|epub|msg|zip|png|jpe?g|tiff?|webp|heic)")
_HTML_PAGE = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?(<!--(?>.*?-->)\s*)*<(!doctype\s+html|html|head|body)[\s>]", re.I | re.S
)
_HTML_FRAGMENT = re.compile(r"\s*<(table|div|p|h[1-6]|meta|style|title|section|article|ul)[\s>]", re.I)
_XML = re.compile(r"\s*<(\?xml\s|(rss|svg)\s|[\w:.-]+\s[^<>]*xmlns[:=])")
_TRANSCRIPT = re.compile(r"\s*(WEBVTT\b|\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->)")
_JSON = re.compile(r'\s*(\{\s*"|\[\s*[\[{"])')
_MAIL_HEADERS = re.compile(r"(From .*\n)?([\w-]+:.*\n([ \t].*\n)*)+")
_MAIL_TRANSPORT = re.compile(r"^(mime-version|message-id|received|return-path|content-type):", re.I | re.M)
_MAIL_ORIGIN = re.compile(r"^(from:|content-type:\s*multipart/)", re.I | re.M)  # A saved page has no sender.
_MARKDOWN_HEADING = re.compile(r"(\A|\n\r?\n)#{1,6} \S.*\n\r?\n")


def detect(path: Path, name: str) -> Format:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    suffix = PurePath(name).suffix.lower()
    if not head:
        raise EmptyFile
    if head.startswith((b"PK\3\4", b"PK\5\6")):
        return _zip_format(path)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return _compound_format(path)
    if head.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{\\rtf"):
        return Format.RTF
    if is_picture(head):
        return Format.IMAGE
    for signature, refusal in _REFUSED_SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            raise _unsupported(*refusal)
    # Viewers accept other bytes before a PDF's header, but a text may also just mention one.
    if head.startswith(b"%PDF-") or (_PDF.search(head, 0, 1100) and (suffix == ".pdf" or b" 0 obj" in head)):
        return Format.PDF
    text = decode(head)
    if len(head) < _HEAD_BYTES and not text.strip():
        raise EmptyFile
    if looks_garbled(text):
        raise CorruptFile if _BINARY_SUFFIXES.fullmatch(suffix) else UnsupportedFormat
    return _text_format(text, PurePath(name.lower()))


def is_picture(data: bytes) -> bool:
    """Whether it is of a kind that OCR reads."""
    return bool(_IMAGE.match(data))


def _unsupported(what: str, remedy: str) -> UnsupportedFormat:
    return UnsupportedFormat(f"Footnote cannot read {what}. {remedy}")


def _zip_format(path: Path) -> Format:
    with parser_edge(), zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        media_type = archive.open("mimetype").read(100).decode("latin-1") if "mimetype" in names else ""
    for part, refusal in _REFUSED_PARTS.items():
        if part in names:
            raise _unsupported(*refusal)
    for prefix, format in _MEDIA_TYPES.items():
        if media_type.startswith(prefix):
            return format
    if "[Content_Types].xml" not in names:
        return Format.ZIP
    for folder, format in _OFFICE_FOLDERS.items():
        if any(name.startswith(folder) for name in names):
            return format
    raise UnsupportedFormat


def _compound_format(path: Path) -> Format:
    import olefile

    with parser_edge(), olefile.OleFileIO(str(path)) as compound:
        names = [entry[0] for entry in compound.listdir()]
    if "EncryptedPackage" in names:
        raise PasswordProtected
    for stream, format in _COMPOUND_STREAMS.items():
        if stream in map(str.lower, names):
            return format
    raise UnsupportedFormat


def _text_format(text: str, name: PurePath) -> Format:
    suffix = name.suffix
    if _HTML_PAGE.match(text):
        return Format.HTML
    for format, suffixes in _TEXT_SUFFIXES.items():
        if suffix in suffixes:
            return format
    if text.startswith("#!/") or _CODE_NAMES.fullmatch(name.name):
        return Format.CODE
    if _TRANSCRIPT.match(text) or (suffix in (".vtt", ".srt") and "-->" in text):
        return Format.TRANSCRIPT
    headers = _MAIL_HEADERS.match(text)
    if headers and _MAIL_TRANSPORT.search(headers[0]) and _MAIL_ORIGIN.search(headers[0]):
        return Format.EML
    if _HTML_FRAGMENT.match(text):
        return Format.HTML
    if _XML.match(text) or (suffix in (".xml", ".rss", ".atom") and text.lstrip().startswith("<")):
        return Format.XML
    if _JSON.match(text):
        return Format.JSON
    if suffix in (".xls", ".xlsx") or looks_delimited(text):
        return Format.CSV
    return Format.MARKDOWN if not suffix and _MARKDOWN_HEADING.search(text) else Format.TEXT
