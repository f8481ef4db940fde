"""An answer as one person may see it. Every string is plain text, to be escaped wherever it is shown."""

import datetime
import re
from dataclasses import dataclass
from itertools import groupby
from textwrap import shorten
from uuid import UUID

from answers.claims import Layout
from answers.conversations.standing import Related
from answers.lines import MARKER
from answers.models import AnswerKind, AnswerStatus, Feedback
from answers.result_tables import ResultTable
from foundation.errors import NotFound

NOT_FOUND = "NOT FOUND"
SOURCE_REMOVED = "A source of this answer was removed, or is no longer shared with you."
UNCONFIRMED = "Closest passage, not confirmed as an answer"
STANDS_IN = "the source’s own words"
_LIKE_A_MARKER = re.compile(r"\[(\d+)\]")


@dataclass(frozen=True)
class ShownCitation:
    number: int
    chunk_id: UUID
    chunk_set_id: int
    document_id: UUID
    version: int
    document: str  # Its file name.
    date: datetime.date | None
    sha256: str  # Of the version that was quoted.
    outdated: bool  # The document has a newer version by now.
    in_force: bool  # These four are as of the day asked about, or else of today.
    superseded_by: list[Related]
    amended_by: list[Related]
    amends: list[Related]
    page: int | None
    location: str  # Such as "page 3" or "sheet Stock, row 12". May be empty.
    start: int  # Offsets in the document's Markdown.
    end: int
    quote: str
    section: str  # The headings above the quote.
    allows_llm: bool  # Its collection does.
    url: str  # Relative to the site.
    row_label: str  # These three are for a table cell.
    column: str
    unit: str
    doubtful_words: list[str]  # Those of the quote that OCR found hard to read.
    read_by_model: bool  # A model, not OCR, read the page.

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
    def source(self) -> str:
        return ", ".join(filter(None, [self.document, self.location]))


@dataclass(frozen=True)
class ShownClaim:
    position: int  # From 0.
    text: str
    marked: str  # The words of `text` that are the answer itself. May be empty.
    calculation: str  # As code redid it, such as "1,577 − 1,373 = 204". May be empty.
    attribution: str  # Its document and date, where the answer sets sources side by side.
    citations: list[ShownCitation]
    layout: Layout
    stands_in: bool  # The source's own words, in place of a sentence that failed the check.
    table: ResultTable | None = None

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


@dataclass(frozen=True)
class ShownPassage:
    chunk_id: UUID
    document_id: UUID
    version: int
    document: str
    pages: list[int]
    section: str
    text: str
    score: float
    url: str
    marked: str = ""  # Its sentences that come closest to an answer.

    @property
    def pieces(self) -> tuple[str, str, str]:
        return around(self.text, self.marked)

    @property
    def closest(self) -> str:
        return self.marked or shorten(self.text, 400, placeholder="…")


@dataclass(frozen=True)
class Failure:
    code: str
    message: str


@dataclass(frozen=True)
class Record:
    """What "How this was answered" shows."""

    rewritten_question: str  # Empty unless it was a follow-up.
    passages: list[ShownPassage]  # Those that the drafter was given.
    model: str  # Empty where code alone answered.
    prompt_version: str
    passed: int  # Claims, the repaired ones included.
    repaired: int  # Those that stand in for a failed one.
    removed: int
    rejections: dict[str, int]  # Why the gate refused drafts, in words, and how often.
    timings: dict[str, float]  # Seconds by stage, with "total".
    prompt_tokens: int
    completion_tokens: int
    cost: float


@dataclass(frozen=True)
class ShownAnswer:
    id: UUID
    conversation: UUID
    question: str
    asked_at: datetime.datetime
    as_of: datetime.date | None
    status: AnswerStatus
    kind: AnswerKind
    claims: list[ShownClaim]  # A failed answer keeps those that passed before it failed.
    near_misses: list[ShownPassage]
    notices: list[str]  # Sentences to show with the answer. They include `SOURCE_REMOVED` where it applies.
    steps: list[str]  # What the LLM has looked up.
    source_removed: bool
    error: Failure | None
    record: Record
    feedback: Feedback | None
    reported: bool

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
        """The claims with their [1] markers, or exactly NOT FOUND."""
        if self.status == AnswerStatus.NOT_FOUND:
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
