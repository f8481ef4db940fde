"""What the gate says of a claim."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from answers.gate.cells import TableCell
from answers.result_tables import ResultTable
from retrieval.passages import Passage


class Reason(StrEnum):
    """The name is stored, and the value is shown to people and told to the model."""

    NO_QUOTE = "It had no quote"
    UNKNOWN_PASSAGE = "It cited a passage that was not supplied"
    QUOTE_NOT_FOUND = "Its quote is not in the passage"
    QUOTE_TOO_SHORT = "Its quote is too short to support it"
    UNRELATED = "It says more than its quote does"
    NUMBER = "A number, sign, unit or date is not in its quote"
    MISPLACED_NUMBER = "Its source gives that number for something else"
    NAME = "A name or identifier is not in its quote"
    NEGATION = "It adds or drops a negation"
    CALCULATION = "Its calculation does not follow from quoted numbers"
    ANOTHER_SUBJECT = "It is about something other than what the question names"
    MARKUP = "It holds a link, an image or markup"


class CellLabels(NamedTuple):
    """What gives a table's cell its meaning."""

    row_label: str
    column: str
    unit: str  # Such as "in millions".


@dataclass(frozen=True)
class Excerpt:
    """A stretch of a passage, found by code."""

    passage: Passage
    start: int  # Offsets in the passage's text.
    end: int
    offset: int  # Where it starts in the document's Markdown.
    cell: TableCell | None = None

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]


@dataclass(frozen=True)
class Passed:
    text: str
    marked: str
    excerpts: tuple[Excerpt, ...]
    calculation: str = ""  # With its result.
    translated: bool = False  # It is in another language than its quotes, so its wording went unchecked.
    table: ResultTable | None = None


@dataclass(frozen=True)
class Refused:
    reason: Reason
    detail: str = ""  # The words at fault. They are unchecked, so only the drafter may be told them.
