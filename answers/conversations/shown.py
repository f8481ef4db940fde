"""An answer as one person may see it. Every string is plain text, to be escaped wherever it is shown."""

import datetime
import re
from dataclasses import dataclass
from uuid import UUID

from answers.conversations.standing import Related
from answers.models import AnswerKind, AnswerStatus, Feedback
from answers.result_tables import ResultTable

NOT_FOUND = "NOT FOUND"
SOURCE_REMOVED = "A source of this answer was removed, or is no longer shared with you."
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
    table: ResultTable | None = None

    @property
    def pieces(self) -> tuple[str, str, str]:
        """The text before the marked words, those words, and the text after them."""
        whole_words = re.search(rf"(?<!\w){re.escape(self.marked)}(?!\w)", self.text) if self.marked else None
        if whole_words:
            return self.text[: whole_words.start()], self.marked, self.text[whole_words.end() :]
        return self.text.partition(self.marked) if self.marked else (self.text, "", "")

    @property
    def with_markers(self) -> str:
        # A source's own "[3]" must not pass for one of this answer's markers.
        asides = "".join(f" ({aside})" for aside in (self.calculation, self.attribution) if aside)
        text = _LIKE_A_MARKER.sub(r"［\1］", self.text + asides)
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
    repaired: int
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
    def one_claim_a_line(self) -> bool:
        """Otherwise the claims make one paragraph. Steps bring their own numbers."""
        return self.kind not in (AnswerKind.FACT, AnswerKind.TALLY)

    @property
    def text(self) -> str:
        """The claims with their [1] markers, or exactly NOT FOUND."""
        if self.status == AnswerStatus.NOT_FOUND:
            return NOT_FOUND
        if self.source_removed and not self.claims:
            return SOURCE_REMOVED
        return ("\n" if self.one_claim_a_line else " ").join(claim.with_markers for claim in self.claims)
