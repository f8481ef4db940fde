"""A table as data, and the form in which it is stored."""

import json
import re
import zlib
from dataclasses import dataclass, field, fields
from enum import StrEnum
from functools import cached_property
from typing import Any, Self

import numpy as np

ROW_NUMBER = "_row"  # The name, in SQL, of a row's place in its table, from 1.
AS_WRITTEN = " (text)"  # After the name of a column of numbers or dates, in SQL: its cells as they are shown.
UNITS = " (its unit)"  # After the name of a column that mixes units: the unit of each of its cells.


class ColumnType(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    DATE = "date"


@dataclass(eq=False)
class Column:
    """Each different cell stands once, and `codes` says which one each row has."""

    name: str  # No other column of the table has it.
    type: ColumnType
    texts: list[str]
    codes: np.ndarray
    values: np.ndarray  # For each text: its number, or its days since 1970, or NaN.
    unread: list[int] = field(default_factory=list)  # The texts that say something else, such as "tbc".
    unit: str = ""  # The one that its cells have, such as "$" or "%".
    unit_column: str = ""  # Where the rows differ in their unit or currency: the column that gives it.
    unclear_dates: bool = False  # Nothing tells whether the day or the month is first, so they stay text.

    def text(self, row: int) -> str:
        return self.texts[self.codes[row]]

    @property
    def bare_name(self) -> str:
        """Without a unit or a remark in brackets."""
        return re.sub(r"\(.*?\)", "", self.name).strip() or self.name

    @property
    def numbers(self) -> np.ndarray:
        return self.values[self.codes]

    @cached_property
    def holds_years(self) -> bool:
        """Four digits with no separator, in the centuries that records have."""
        texts = [
            text for text, value in zip(self.texts[:500], self.values, strict=False) if not np.isnan(value)
        ]
        earliest = "1000" if "year" in self.name.lower() else "1800"
        return bool(texts) and all(
            re.fullmatch("[0-9]{4}", text) and earliest <= text <= "2100" for text in texts
        )

    @property
    def filled(self) -> np.ndarray:
        return self.codes != (self.texts.index("") if "" in self.texts else -1)


@dataclass(eq=False)
class Table:
    """Its rows are those with data and those with totals. A heading among them is in the column `Section`."""

    columns: list[Column]
    width: int  # How many of the columns stand in the document. The others are derived.
    headings: str
    caption: str
    scale: str  # Such as "in millions".
    is_sheet: bool
    starts: np.ndarray  # Each row's offsets in the document's Markdown.
    ends: np.ndarray
    chunks: np.ndarray  # The position of the chunk in which each row starts.
    is_total: np.ndarray

    @cached_property
    def data_rows(self) -> np.ndarray:
        return np.flatnonzero(~self.is_total)

    @property
    def label(self) -> Column:
        """The column that names the rows."""
        own = self.columns[: self.width]
        return next((column for column in own if column.type == ColumnType.TEXT), own[0])

    def column(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name.lower() == name.lower()), None)

    def section(self, row: int) -> str:
        """The heading, among the rows, that stands above this one."""
        last = self.columns[-1]
        return last.text(row) if len(self.columns) > self.width and not last.name.endswith(UNITS) else ""

    def cells(self, row: int) -> list[str]:
        return [column.text(row) for column in self.columns[: self.width]]

    def packed(self) -> bytes:
        """Compressed: a line of JSON, and then the arrays."""
        arrays: list[bytes] = []

        def plain(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                arrays.append(value.tobytes())
                return {"dtype": value.dtype.str, "count": len(value)}
            return {each.name: getattr(value, each.name) for each in fields(value)}

        line = json.dumps(self, default=plain).encode()
        return zlib.compress(b"".join([line, b"\n", *arrays]), 1)

    @classmethod
    def unpacked(cls, packed: bytes | memoryview) -> Self:
        line, _, arrays = zlib.decompress(packed).partition(b"\n")
        offset = 0

        def typed(value: dict[str, Any]) -> Any:
            nonlocal offset
            if "dtype" in value:
                array = np.frombuffer(arrays, offset=offset, **value)
                offset += array.nbytes
                return array
            return Column(type=ColumnType(value.pop("type")), **value) if "codes" in value else cls(**value)

        return json.loads(line, object_hook=typed)
