"""The rows that go with a claim over a table: those that it used, or the groups that it computed."""

import csv
import io
import re
from typing import Annotated, NamedTuple

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from pydantic import BaseModel, Field, PlainSerializer, SerializationInfo

from ingestion.text.numbers import read_number

MOST_BARS = 30
_FORMULA_START = re.compile(r"\s*[-=+@＝＋－＠]")


def _whole_address(path: str, info: SerializationInfo) -> str:
    return info.context["request"].build_absolute_uri(path) if path and info.context else path


# A path on this site. A reply of the API, which has its request as the context, gives the whole address.
Address = Annotated[str, PlainSerializer(_whole_address)]


class ResultRow(BaseModel):
    cells: list[str]
    url: Address = Field(default="", description="Opens the row in its source. A computed row has none.")
    amount: float | None = Field(default=None, description="A group's figure, for a chart.")


class Bar(NamedTuple):
    """In percent of the chart's width."""

    left: str
    width: str


class ResultTable(BaseModel):
    columns: list[str]
    rows: list[ResultRow]
    row_count: int = Field(description="How many there are in all. `rows` may hold only the first.")
    computed: bool = Field(description="The rows are results, and not rows of the source.")
    query: str = Field(description="The SQL that was run.")
    url: Address = Field(default="", description="Opens the source with the rows that were used highlighted.")

    def figure_columns(self) -> list[bool]:
        columns = ([row.cells[index] for row in self.rows[:20]] for index in range(len(self.columns)))
        return [2 * sum(bool(read_number(cell)) for cell in cells) > len(cells) for cells in columns]

    def has_chart(self) -> bool:
        return len(self.rows) <= MOST_BARS and any(row.amount for row in self.rows)

    def with_bars(self) -> list[tuple[ResultRow, Bar | None]]:
        """Each bar starts at zero, and a negative one runs to the left."""
        if not self.has_chart():
            return [(row, None) for row in self.rows]
        amounts = [row.amount or 0 for row in self.rows]
        least, scale = min(0, *amounts), 100 / (max(0, *amounts) - min(0, *amounts))
        bars = (Bar(f"{(min(each, 0) - least) * scale:.1f}", f"{abs(each) * scale:.1f}") for each in amounts)
        return list(zip(self.rows, bars, strict=True))

    def as_download(self, name: str) -> HttpResponse:
        """CSV, with the mark by which Excel knows UTF-8."""
        text = io.StringIO()
        csv.writer(text).writerows(
            map(_as_text, cells) for cells in (self.columns, *(r.cells for r in self.rows))
        )
        headers = {"Content-Disposition": content_disposition_header(True, f"{name}.csv")}
        return HttpResponse(text.getvalue().encode("utf-8-sig"), "text/csv; charset=utf-8", headers=headers)


def _as_text(cell: str) -> str:
    """A spreadsheet program would run a cell that starts as a formula does. A negative number is none."""
    return (
        f"'{cell}" if _FORMULA_START.match(cell) and not re.fullmatch(r"-[$€£¥₹]?[\d,.]+%?", cell) else cell
    )
