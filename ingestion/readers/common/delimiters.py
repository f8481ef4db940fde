"""Finds what separates the values of a CSV file. `csv.Sniffer` is misled by titles and decimal commas."""

import csv
import io
import re
from collections import Counter
from itertools import islice

_DELIMITERS = "\t;|,"  # On a tie the comma loses, because values hold commas more often than the others.
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 100_000


def best_delimiter(text: str) -> str:
    return max(_DELIMITERS, key=lambda delimiter: _regularity(text, delimiter))


def looks_delimited(text: str) -> bool:
    """For a file whose name does not say so. Prose has commas too, but with a space after them."""
    delimiter = best_delimiter(text)
    if delimiter != "\t" and text.count(delimiter + " ") * 4 > text.count(delimiter):
        return False
    if delimiter == "\t" and len(
        re.findall(r"^\W{0,2}\d{0,3}[.)]\t|^[^\w\n]?\t", text, re.M)
    ) * 2 > text.count("\n"):
        return False  # Indented or numbered lines.
    return text.strip().count("\n") >= 2 and _regularity(text, delimiter) >= 0.9


def _regularity(text: str, delimiter: str) -> float:
    """The share of rows that split into the commonest number of values, if that is more than one."""
    reader = csv.reader(io.StringIO(text[:_SAMPLE_CHARACTERS], newline=None), delimiter=delimiter)
    rows = [row for row in islice(reader, _SAMPLE_ROWS) if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values()) / len(rows) if widths else 0.0
