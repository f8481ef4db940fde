"""The rows that go with a claim over a table: those that it used, or the groups that it computed."""

from pydantic import BaseModel, Field


class ResultRow(BaseModel):
    cells: list[str]
    url: str = Field("", description="Opens the row in its source. A computed row has none.")
    amount: float | None = Field(None, description="A group's figure, for a chart.")


class ResultTable(BaseModel):
    columns: list[str]
    rows: list[ResultRow]
    row_count: int = Field(description="How many there are in all. `rows` may hold only the first.")
    computed: bool = Field(description="The rows are results, and not rows of the source.")
    query: str = Field(description="The SQL that was run.")
