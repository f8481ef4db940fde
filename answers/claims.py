"""What a drafter proposes, and what the gate says of it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from answers.result_tables import ResultTable
from retrieval.passages import Passage
from retrieval.text.excerpts import Excerpt


class Layout(StrEnum):
    """Where a claim stands beside the one before it."""

    RUN_ON = "run_on"
    PARAGRAPH = "paragraph"
    ITEM = "item"  # Of a list. Its text starts with its bullet or its number.
    HEADING = "heading"  # Or the words that introduce a list.
    TABLE = "table"  # Its table says all that its text does.


@dataclass(frozen=True)
class Claim:
    """A sentence that names its passages. Nothing here is shown until the gate has passed it."""

    text: str
    passages: tuple[Passage, ...] = ()
    layout: Layout = Layout.RUN_ON
    marked: str = ""  # The words of `text` that are the answer itself.
    quote: Excerpt | None = None  # Where the drafter has copied it from.
    lead_in: str = ""  # The words that introduce its list. They are checked with it.


class Grid(NamedTuple):
    """A table that a model wrote, with its header first."""

    rows: list[list[str]]
    cited: list[tuple[Passage, ...]]  # By each row.


@dataclass(frozen=True)
class Passed:
    text: str
    marked: str
    excerpts: tuple[Excerpt, ...]
    calculation: str = ""  # With its result.
    table: ResultTable | None = None
    layout: Layout = Layout.RUN_ON
    stands_in: bool = False  # The source's own words, in place of a sentence that failed.


class Reason(StrEnum):
    """The name is stored, and the value is shown."""

    NO_QUOTE = "No passage speaks of it"
    UNKNOWN_PASSAGE = "It cited a passage that was not supplied"
    QUOTE_NOT_FOUND = "Its quote is not in the passage"
    UNRELATED = "It says more than its quote does"
    CONTRADICTED = "Its quote says otherwise"
    CONDITION = "It leaves out a condition or a limit"
    NUMBER = "A number or a date is not in its quote"
    LABEL = "It gives a figure under the name of another row or column"
    NAME = "An identifier is not in its quote"
    CALCULATION = "Its calculation does not follow from quoted numbers"
    LANGUAGE = "No model here can check its language"
    MARKUP = "It holds a link, an image or markup"


@dataclass(frozen=True)
class Refused:
    reason: Reason
    excerpts: tuple[Excerpt, ...] = ()  # The evidence that it was held against.
    is_the_answer: bool = False  # It was the direct answer, and nothing stands in for it.
