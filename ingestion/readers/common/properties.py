"""A file's own title, author and date, less the defaults that programs put there."""

import datetime
import re
from contextlib import suppress

from ingestion.text.blocks import Properties
from ingestion.text.cleaning import clean_line

_DEFAULT_TITLE = re.compile(
    r"(untitled|new|no)( (document|presentation|spreadsheet|page|title))?( ?\d+)?|title|index|unknown"
    r"|(word )?document ?\d*|(powerpoint[ -])?pr[eéä]sentation( powerpoint| ?\d*)|(slide|sheet|book) ?\d+"
    r"|microsoft \w+ - .*|.*\.(docx?|pptx?|xlsx?|html?|pdf|od[tsp])",
    re.IGNORECASE,
)
_DEFAULT_AUTHOR = re.compile(
    r"((microsoft|windows|office) )*user|admin(istrator)?|author|owner|unknown|un-named|microsoft.*"
    r"|python-\w+|openpyxl|apache poi|pptxgenjs|sheetjs|calibre.*",
    re.IGNORECASE,
)
_EARLIEST_YEAR = 1000  # Programs write the year 0, 1 or 101 for "no date".


def file_properties(title: str | None, author: str | None, date: str | None) -> Properties:
    title, author = clean_line(title or ""), clean_line(author or "")
    return Properties(
        "" if _DEFAULT_TITLE.fullmatch(title) else title,
        "" if _DEFAULT_AUTHOR.fullmatch(author) else author,
        _iso_date(date or ""),
    )


def _iso_date(text: str) -> datetime.date | None:
    with suppress(ValueError):
        date = datetime.date.fromisoformat(text.strip()[:10])
        return date if date.year >= _EARLIEST_YEAR else None
    return None
