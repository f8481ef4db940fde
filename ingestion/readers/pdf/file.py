"""Opens a PDF, and reads what it says about itself."""

import datetime
import re
from pathlib import Path

import pymupdf

from ingestion.errors import CorruptFile, PasswordProtected
from ingestion.text.blocks import Properties
from ingestion.text.cleaning import clean_line

# What programs write when the author gave nothing: placeholders, file names, paths and identifiers.
_JUNK = re.compile(
    r"""^(untitled|unknown|unnamed|anonymous|none|no\ title|title|author|user|owner|admin(istrator)?
        |(new\ )?document|(powerpoint\ )?presentation|slide|sheet|book|layout|print|scan)[\W\d]*$
      | ^untitled\b | ^adobe\ \w+\ pdf$ | ^microsoft\ (office\ )?(word|powerpoint|excel)\ -
      | \.(pdf|docx?|rtf|txt|od[tsp]|pptx?|xlsx?|indd|qx[dp]|dvi|tex|e?ps|html?|xml|ai|cdr|fm|pmd|tiff?|jpe?g|png)$
      | ^([a-z]:\\|/|\w+://) | ^\S*(_|\d{4})\S*$ | ^[\W\d]*$ | ^[\da-f{}-]{16,}$""",
    re.IGNORECASE | re.VERBOSE,
)


def open_pdf(path: Path) -> pymupdf.Document:
    # MuPDF prints every flaw that it repairs, and most real files have some.
    pymupdf.TOOLS.mupdf_display_errors(False)
    try:
        document = pymupdf.open(path, filetype="pdf")
        if document.needs_pass:
            raise PasswordProtected
        if not document.is_pdf or not document.page_count:
            raise CorruptFile
    except (RuntimeError, pymupdf.mupdf.FzErrorBase) as error:
        raise CorruptFile from error
    return document


def inspect(path: Path) -> tuple[int, Properties]:
    """The number of pages, and the title, author and date where the file has real ones."""
    with open_pdf(path) as document:
        stated = document.metadata or {}
        title, author = (_meaningful(stated.get(key) or "") for key in ("title", "author"))
        return document.page_count, Properties(title, author, _date(stated.get("creationDate") or ""))


def _meaningful(text: str) -> str:
    text = clean_line(text.encode(errors="ignore").decode())
    return "" if _JUNK.search(text) else text


def _date(text: str) -> datetime.date | None:
    """PDF dates read D:YYYYMMDDHHmmSS, and all after the year is optional."""
    match = re.match(r"(?:D:)?(\d{4})(\d\d)?(\d\d)?", text)
    try:
        return datetime.date(*(int(part) for part in match.groups("1"))) if match else None
    except ValueError:
        return None
