"""Finds personal data in a pipe table by what its columns are, which no single row tells."""

from collections.abc import Iterator
from itertools import islice, takewhile

import regex

from foundation.privacy import labels
from foundation.privacy.findings import NAME, WORD, Finding
from foundation.privacy.numbers import identifiers
from foundation.privacy.particulars import DATE, is_postal

HEADER_ROWS = 5  # A reader may have taken the lower rows of a header for data.
SAMPLE_ROWS = 14
MOSTLY = 0.6
LONGEST_NAME = 6  # Words.
TABLE = regex.compile(r"(?:^\|.*\n?){2,}", regex.M)
_ROW = regex.compile(r"^\|(?!-).*", regex.M)
_CELL = regex.compile(r"\| ?((?:[^|\\]|\\.?)*?) ?(?=\|)")

Row = list[regex.Match]


def head_of(table: str) -> str:
    """The rows from which `find_in_columns` tells what the columns are."""
    return table[: max((row.end() for row in islice(_ROW.finditer(table), SAMPLE_ROWS)), default=0)]


def find_in_columns(table: str, names: list[Finding]) -> Iterator[Finding]:
    """`names` are those that the tagger found in the table's head. Impersonal numbers are given too."""
    kinds = _kinds(list(_rows(head_of(table))), {name.start for name in names})
    for row in islice(_rows(table), 1, None) if kinds else ():
        for column, kind in kinds.items():
            if column < len(row):
                offset = row[column].start(1)
                for start, end in _values(row[column][1], kind):
                    yield Finding(offset + start, offset + end, kind)


def _rows(table: str) -> Iterator[Row]:
    return (list(_CELL.finditer(table, *row.span())) for row in _ROW.finditer(table))


def _kinds(rows: list[Row], name_starts: set[int]) -> dict[int, str]:
    def is_header(row: Row) -> bool:
        return not any(any(identifiers(cell[1])) or DATE.search(cell[1]) for cell in row)

    kinds: dict[int, str] = {}
    for row in takewhile(is_header, rows[:HEADER_ROWS]):
        kinds |= {column: kind for column, cell in enumerate(row) if (kind := _kind_under(cell[1]))}
    for column, cells in enumerate(zip(*rows[1:], strict=False)):
        starts = [cell.start(1) for cell in cells if cell[1]]
        if (tagged := len(name_starts.intersection(starts))) > 1 and tagged >= MOSTLY * len(starts):
            kinds[column] = NAME
    # Labels down the first column name the rows, and not what stands under them.
    return {column: kind for column, kind in kinds.items() if column or not _names_rows(rows)}


def _names_rows(rows: list[Row]) -> bool:
    return sum(bool(row and _kind_under(row[0][1])) for row in rows[1:]) > 1


def _kind_under(heading: str) -> str | None:
    heading = regex.sub(r"_|(?<=\p{Ll})(?=\p{Lu})", " ", heading)  # As in "home_phone" and "HomePhone".
    if number := labels.number_label(regex.sub(r" ?\(.*", "", heading)):
        return number
    others = {"birth": labels.BIRTH, NAME: labels.PERSON, "address": labels.ADDRESS}
    is_short = len(heading.split()) <= LONGEST_NAME
    return next((kind for kind, label in others.items() if is_short and label.search(heading)), None)


def _values(cell: str, kind: str) -> list[tuple[int, int]]:
    if kind == "birth":
        return [date.span() for date in DATE.finditer(cell)]
    if kind not in (NAME, "address"):
        return [number.span() for number in identifiers(cell)]
    if _kind_under(cell) == kind and not any(map(str.isdigit, cell)):
        return []  # The header's own lower row.
    if kind == "address":
        return [(0, len(cell))] if is_postal(cell) else []
    words = [word.span() for word in WORD.finditer(cell)]
    return words if len(words) <= LONGEST_NAME else []
