"""CSV and TSV files. Rows are numbered as a spreadsheet program numbers them."""

import csv
import io
import re
from pathlib import Path

from ingestion.readers.common.decoding import decode
from ingestion.readers.common.delimiters import best_delimiter
from ingestion.readers.sheets.sheet import Sheet
from ingestion.text.blocks import Reading

_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[\r\n]+')
_LONGEST_VALUE = 2**30


def read(path: Path) -> Reading:
    reading = Reading([])
    parse(decode(path.read_bytes()), reading.notes).append_to(reading)
    return reading


def parse(text: str, notes: list[str]) -> Sheet:
    declared = _DECLARED_DELIMITER.match(text)
    delimiter = declared[1] if declared else best_delimiter(text)
    text = text[declared.end() if declared else 0 :]
    try:
        return _sheet(text, delimiter)
    except csv.Error:
        notes.append("Its quotation marks are not in pairs, so each line was read as one row.")
        return _sheet_by_line(text, delimiter)


def _sheet(text: str, delimiter: str) -> Sheet:
    """Strict, because a quotation mark that is never closed would swallow the rows after it."""
    csv.field_size_limit(_LONGEST_VALUE)
    sheet = Sheet()
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), encoding="utf-8")
    for number, values in enumerate(
        csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), 1
    ):
        sheet.add_row(number, values)
    return sheet


def _sheet_by_line(text: str, delimiter: str) -> Sheet:
    sheet = Sheet()
    for number, line in enumerate(text.splitlines(), 1):
        quote = None if line.count('"') % 2 else '"'
        sheet.add_row(number, next(csv.reader([line], delimiter=delimiter, quotechar=quote), []))
    return sheet
