"""Reads the CSV file that describes a source's files, one in each row."""

import re
from pathlib import Path
from typing import Any

import pydantic

from foundation.validation import problem_of
from ingestion.corpus.metadata import Metadata
from ingestion.readers.common.decoding import decode
from ingestion.readers.sheets.csv import parse
from ingestion.readers.sheets.grid import SheetRow
from ingestion.text import dates
from ingestion.text.cleaning import clean_line
from sources.errors import BadMetadataFile

LARGEST_FILE = 50 * 2**20
ROWS_ABOVE_HEADER = 30
# In order of preference, where a table has several.
_FILE_COLUMNS = ["path", "file_path", "filepath", "file", "file_name", "filename", "url", "document", "name"]
_SYNONYMS = {"type": "doc_type", "document_type": "doc_type", "doctype": "doc_type", "tag": "tags"}
_PLACEHOLDERS = {"-", "–", "n/a", "#n/a", "null"}


def field_name(label: str) -> str:
    """The name in `Metadata` that a label such as "Doc Type" stands for, or "" for a team's own key."""
    name = _SYNONYMS.get(_plain(label), _plain(label))
    return name if name in Metadata.model_fields and name != "fields" else ""


def read_rows(path: Path) -> dict[str, dict[str, Any]]:
    """Each row's metadata, by the file that it names. One fault refuses the whole table."""
    if path.stat().st_size > LARGEST_FILE:
        raise BadMetadataFile(f"It is over {LARGEST_FILE // 2**20} MB.")
    data = path.read_bytes()
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise BadMetadataFile("It is a workbook. Save it as CSV.")
    rows = [SheetRow(number, [*map(clean_line, values)]) for number, values in parse(decode(data), []).rows]
    header = _header(rows)
    table = _Table(
        header, [row for row in rows if row.number > header.number and row.values != header.values]
    )
    found: dict[str, dict[str, Any]] = {}
    for row in table.records:
        file, metadata = row.value(table.file_column), table.metadata_in(row)
        if found.setdefault(file, metadata) != metadata:
            raise BadMetadataFile(
                f"Row {row.number} describes “{file}” again, and differently. Keep one row."
            )
    return found


def _plain(label: str) -> str:
    return re.sub(r"[\W_]+", "_", label.casefold()).strip("_")


def _header(rows: list[SheetRow]) -> SheetRow:
    """Skips titles, and export details such as "File: list.csv"."""
    candidates = [
        row
        for row in rows[:ROWS_ABOVE_HEADER]
        if not row.is_lone() and any(_plain(value) in _FILE_COLUMNS for value in row.values)
    ]
    if not candidates:
        raise BadMetadataFile("It needs a header row with a column named “file”, and at least one other.")
    return max(candidates, key=lambda row: (sum(map(bool, map(field_name, row.values))), len(row.values)))


class _Table:
    def __init__(self, header: SheetRow, rows: list[SheetRow]) -> None:
        names = [field_name(label) or _plain(label) for label in header.values]
        if twice := next((name for name in names if name and names.count(name) > 1), None):
            raise BadMetadataFile(f"Row {header.number} has two columns for “{twice}”. Keep one.")
        self.file_column = next(names.index(name) for name in _FILE_COLUMNS if name in names)
        self._width = len(names)
        self._labels = {c: header.values[c] for c in header.own_columns() if c != self.file_column}
        self._names = {column: field_name(label) for column, label in self._labels.items()}
        self.records = [row for row in rows if row.value(self.file_column) and not row.is_lone()]
        spelled = [row.value(names.index("date")) for row in self.records] if "date" in names else []
        self._orders = dates.orders_shown(spelled)

    def metadata_in(self, row: SheetRow) -> dict[str, Any]:
        if len(row.values) > self._width:
            raise BadMetadataFile(
                f"Row {row.number} has more values than the header has names. "
                "Put quotation marks around a value with a comma in it."
            )
        metadata: dict[str, Any] = {"fields": {}}
        for column, name in self._names.items():
            if not (value := row.value(column)) or value.casefold() in _PLACEHOLDERS:
                continue
            if name == "tags":
                metadata[name] = [tag.strip() for tag in re.split("[,;|]", value) if tag.strip()]
            elif name:
                metadata[name] = self._date(value, row) if name == "date" else value
            else:
                metadata["fields"][self._labels[column]] = value
        try:
            return Metadata(**metadata).as_json()
        except pydantic.ValidationError as error:
            fault = error.errors()[0]
            raise BadMetadataFile(f"Row {row.number}, {fault['loc'][0]}: {problem_of(fault)}.") from error

    def _date(self, text: str, row: SheetRow) -> Any:
        found = dates.readings(text)
        if len(found) > 1 and len(self._orders) == 1:
            found = {order: found[order] for order in self._orders}
        if len(found) != 1:
            fault = "can be read with the day or the month first" if found else "is not a whole date"
            raise BadMetadataFile(f"Row {row.number}: “{text}” {fault}. Write it as YYYY-MM-DD.")
        return found.popitem()[1]
