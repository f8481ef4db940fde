"""What a drafter proposes. Nothing here is shown until the gate has passed it."""

from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID


@dataclass(frozen=True)
class Quote:
    chunk_id: UUID
    text: str
    # Where it stands in the passage, if the drafter knows. A table repeats its values.
    start: int | None = None


class Operation(StrEnum):
    COUNT = "count"  # Of distinct values.
    ROWS = "rows"
    SUM = "sum"
    AVERAGE = "average"


@dataclass(frozen=True)
class Tally:
    """A calculation over one column of all the table rows that a claim quotes."""

    operation: Operation
    column: int


@dataclass(frozen=True)
class Claim:
    text: str  # One sentence.
    quotes: tuple[Quote, ...]
    marked: str = ""  # The words of `text` that are the answer itself.
    calculation: str = (
        ""  # Arithmetic over quoted numbers, such as "1577 - 1373", that gives a number in `text`.
    )
    tally: Tally | None = None
