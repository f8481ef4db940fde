"""An answer as one person may see it, in the portal and in the API. Every string is plain text, to be escaped."""

import datetime
import re
from itertools import groupby
from textwrap import shorten
from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, Field, PlainSerializer, computed_field

from answers.claims import Layout
from answers.models import AnswerKind, AnswerStatus
from answers.result_tables import Address, ResultTable
from foundation.errors import NotFound
from foundation.llm.usage import Usage
from retrieval.schemas import PassageOut
from retrieval.text.lines import MARKER

NOT_FOUND = "NOT FOUND"
SOURCE_REMOVED = "A source of this answer was removed, or is no longer shared with you."
UNCONFIRMED = "Closest passage, not confirmed as an answer"
STANDS_IN = "the source’s own words"
_LIKE_A_MARKER = re.compile(r"\[(\d+)\]")


class Related(BaseModel):
    document_id: UUID
    document: str


class ShownCitation(BaseModel, json_schema_serialization_defaults_required=True):
    number: int
    chunk_id: UUID
    document_id: UUID
    version: int
    document: str
    page: int | None
    quote: str
    section: str = Field(description="The headings above the quote.")
    url: Address
    date: datetime.date | None
    location: str = Field(description="Such as “page 3” or “sheet Stock, row 12”.")
    row_label: str  # These three are for a table cell.
    column: str
    unit: str
    doubtful_words: list[str] = Field(description="Those that OCR found hard to read.")
    read_by_model: bool
    outdated: bool = Field(description="The document has a newer version by now.")
    in_force: bool = Field(description="On the answer's `as_of`, or else today.")
    superseded_by: list[Related] = []
    amended_by: list[Related] = []
    amends: list[Related] = []
    chunk_set_id: int = Field(exclude=True)
    start: int = Field(exclude=True)  # Offsets in the document's Markdown.
    end: int = Field(exclude=True)
    sha256: str = Field(exclude=True)  # Of the version that was quoted.
    allows_llm: bool = Field(exclude=True)  # Its collection does.

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def cell(self) -> str:
        """Such as "Revenue · 2024 · in millions". Empty outside tables."""
        return " · ".join(filter(None, [self.row_label, self.column, self.unit]))

    @property
    def remarks(self) -> list[str]:
        """What a reader should know about the document before relying on the quote."""
        related = {"Superseded by": self.superseded_by, "Amended by": self.amended_by, "Amends": self.amends}
        return [
            *["A newer version exists"] * self.outdated,
            *["Not in force"] * (not self.in_force and not self.superseded_by),
            *(f"{verb} {other.document}" for verb, others in related.items() for other in others),
        ]

    @property
    def asides(self) -> str:
        """What follows the quote in plain text."""
        return "".join(f" ({aside})" for aside in (self.section, self.cell, *self.remarks) if aside)

    @property
    def source(self) -> str:
        return ", ".join(filter(None, [self.document, self.location]))


class ShownClaim(BaseModel):
    position: int  # From 0.
    text: str
    marked: str = Field(description="The words of `text` that are the answer itself.")
    calculation: str  # As code redid it, such as "1,577 − 1,373 = 204". May be empty.
    layout: Layout = Field(description="Where it stands beside the claim before it.")
    stands_in: bool = Field(description="The source's own words, in place of a sentence that failed.")
    citations: list[ShownCitation]
    table: ResultTable | None = Field(description="The rows or groups of a claim over a table.")
    attribution: str = Field("", exclude=True)  # Its document and date, where sources stand side by side.

    @property
    def gap(self) -> str:
        """What stands between it and the claim before it, in plain text."""
        return "" if not self.position else " " if self.layout is Layout.RUN_ON else "\n"

    @property
    def bullet(self) -> str:
        """Such as "- " or "3. ", for a list's item."""
        marker = MARKER.match(self.text) if self.layout is Layout.ITEM else None
        return marker[0] if marker else ""

    @property
    def number(self) -> str:
        return "".join(filter(str.isdigit, self.bullet))

    @property
    def pieces(self) -> tuple[str, str, str]:
        return around(self.text.removeprefix(self.bullet), self.marked)

    @property
    def with_markers(self) -> str:
        # A source's own "[3]" must not pass for one of this answer's markers.
        remarks = self.calculation, self.attribution, STANDS_IN * self.stands_in
        text = _LIKE_A_MARKER.sub(r"［\1］", self.text + "".join(f" ({each})" for each in remarks if each))
        if self.layout is Layout.HEADING:
            return text
        return f"{text} {''.join(f'[{citation.number}]' for citation in self.citations)}"


class ShownPassage(PassageOut):
    url: Address
    marked: str = Field(description="The sentences of `text` that come closest. They are no checked answer.")

    @property
    def pieces(self) -> tuple[str, str, str]:
        return around(self.text, self.marked)

    @property
    def closest(self) -> str:
        return self.marked or shorten(self.text, 400, placeholder="…")


class Failure(BaseModel):
    code: str
    message: str


class ShownFeedback(BaseModel, from_attributes=True):
    helpful: bool
    comment: str


class Record(BaseModel):
    """What "How this was answered" shows."""

    rewritten_question: str  # Empty unless it was a follow-up.
    passages: list[Annotated[ShownPassage, PlainSerializer(lambda passage: passage.chunk_id, UUID)]] = Field(
        description="The chunks that the drafter was given."
    )
    model: str  # Empty where code alone answered.
    prompt_version: str
    passed: int  # Claims, the repaired ones included.
    repaired: int  # Those that stand in for a failed one.
    removed: int
    rejections: dict[str, int]  # Why the gate refused drafts, in words, and how often.
    timings: dict[str, float]  # Seconds by stage, with "total".


class ShownAnswer(BaseModel):
    id: UUID
    conversation: UUID
    question: str
    as_of: datetime.date | None
    status: AnswerStatus
    kind: AnswerKind
    claims: list[ShownClaim]  # A failed answer keeps those that passed before it failed.
    near_misses: list[ShownPassage]
    steps: list[str] = Field(description="What the LLM looked up.")
    notices: list[str] = Field(description="Show these with the answer: they say what it lacks.")
    source_removed: bool
    error: Failure | None
    usage: Usage
    record: Record
    feedback: ShownFeedback | None
    reported: bool
    created_at: datetime.datetime = Field(exclude=True)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def answer(self) -> str:
        """Plain text with [1] markers, or exactly NOT FOUND."""
        return NOT_FOUND if self.status == AnswerStatus.NOT_FOUND else self.text

    @computed_field  # type: ignore[prop-decorator]
    @property
    def citations(self) -> list[ShownCitation]:
        """Each one once, by number."""
        numbered = {citation.number: citation for claim in self.claims for citation in claim.citations}
        return [numbered[number] for number in sorted(numbered)]

    @property
    def is_not_found(self) -> bool:
        """A greeting has that status too, for programs, but a person is not told that it was not found."""
        return self.status == AnswerStatus.NOT_FOUND and self.kind != AnswerKind.GREETING

    @property
    def blocks(self) -> list[tuple[str, list[list[ShownClaim]]]]:
        """The paragraphs and lists, each with its HTML tag. A paragraph, or an item, may have several claims."""
        units: list[list[ShownClaim]] = []
        for claim in self.claims:
            units += [[]] if claim.layout is not Layout.RUN_ON or not units else []
            units[-1].append(claim)
        by_tag = groupby(units, lambda unit: "ol" if unit[0].number else "ul" if unit[0].bullet else "")
        return [(tag, list(group)) for tag, group in by_tag]

    @property
    def text(self) -> str:
        """As a person is told it. Empty for a greeting, which has only its notice."""
        if self.is_not_found:
            return NOT_FOUND
        if self.source_removed and not self.claims:
            return SOURCE_REMOVED
        return "".join(claim.gap + claim.with_markers for claim in self.claims).lstrip()

    def table_at(self, position: int) -> ResultTable:
        if table := next((claim.table for claim in self.claims if claim.position == position), None):
            return table
        raise NotFound("This answer has no table there.")


def around(text: str, marked: str) -> tuple[str, str, str]:
    """The text before the marked words, those words, and the text after them."""
    if marked and (whole_words := re.search(rf"(?<!\w){re.escape(marked)}(?!\w)", text)):
        return text[: whole_words.start()], marked, text[whole_words.end() :]
    return text.partition(marked) if marked else (text, "", "")
