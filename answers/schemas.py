"""Questions and answers as the API shows them."""

import datetime
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, TypeVar
from uuid import UUID

from ninja import Schema
from pydantic import Field

from answers.claims import Layout
from answers.conversations.feedback import LONGEST_COMMENT
from answers.conversations.shown import ShownAnswer, ShownCitation, ShownClaim, ShownPassage
from answers.models import AnswerKind, AnswerStatus
from answers.result_tables import ResultRow, ResultTable
from foundation.api import Body, Text
from retrieval.filters import AsOf, Filters
from retrieval.question.query import LONGEST_QUESTION
from retrieval.schemas import PassageOut

Absolute = Callable[[str], str]  # Makes a whole address of a path.
Source = TypeVar("Source", ShownCitation, ShownPassage)


class QuestionIn(Body):
    question: Annotated[Text, Field(min_length=1, max_length=LONGEST_QUESTION)]
    collections: list[UUID] | None = Field(None, description="All that you may read, if left out.")
    filters: Filters | None = None
    as_of: AsOf = None
    conversation: UUID | None = Field(None, description="From an earlier answer, to ask a follow-up.")


class AskIn(QuestionIn):
    stream: bool | None = Field(False, description="Reply with server-sent events.")


class ConversationOut(Schema):
    id: UUID
    title: str
    created_at: datetime.datetime
    updated_at: datetime.datetime = Field(description="When its last question was asked.")


class FeedbackIn(Body):
    helpful: bool
    comment: Annotated[Text, Field(max_length=LONGEST_COMMENT)] = ""


class FeedbackOut(Schema):
    helpful: bool
    comment: str


class Report(Body):
    reported: bool
    collection: UUID | None = Field(None, description="Whose owner sees it. If left out, the likeliest.")


class RelatedOut(Schema):
    document_id: UUID
    document: str


class CitationOut(Schema):
    number: int
    chunk_id: UUID
    document_id: UUID
    version: int
    document: str
    page: int | None
    quote: str
    section: str = Field(description="The headings above the quote.")
    url: str
    date: datetime.date | None
    location: str = Field(description="Such as “page 3” or “sheet Stock, row 12”.")
    row_label: str
    column: str
    unit: str
    doubtful_words: list[str] = Field(description="Those that OCR found hard to read.")
    read_by_model: bool
    outdated: bool = Field(description="The document has a newer version by now.")
    in_force: bool = Field(description="On the answer's `as_of`, or else today.")
    superseded_by: list[RelatedOut]
    amended_by: list[RelatedOut]
    amends: list[RelatedOut]


class ClaimOut(Schema):
    position: int
    text: str
    marked: str = Field(description="The words of `text` that are the answer itself.")
    calculation: str
    layout: Layout = Field(description="Where it stands beside the claim before it.")
    stands_in: bool = Field(
        description="The source's own words, in place of a sentence that failed the check."
    )
    citations: list[CitationOut]
    table: ResultTable | None = Field(description="The rows or groups of a claim over a table.")


class NearMissOut(PassageOut):
    marked: str = Field(
        description="The sentences of `text` that come closest. They are not a checked answer."
    )


class UsageOut(Schema):
    prompt_tokens: int
    completion_tokens: int
    cost: float


class ErrorOut(Schema):
    code: str
    message: str


class RecordOut(Schema):
    rewritten_question: str
    passages: list[UUID] = Field(description="The chunks that the drafter was given.")
    model: str
    prompt_version: str
    passed: int
    repaired: int
    removed: int
    rejections: dict[str, int]
    timings: dict[str, float]


class AnswerOut(Schema):
    id: UUID
    conversation: UUID
    question: str
    as_of: datetime.date | None
    status: AnswerStatus
    kind: AnswerKind
    answer: str = Field(description="Plain text with [1] markers, or exactly NOT FOUND.")
    claims: list[ClaimOut]
    citations: list[CitationOut]
    near_misses: list[NearMissOut]
    steps: list[str] = Field(description="What the LLM looked up.")
    notices: list[str] = Field(description="Show these with the answer: they say what it lacks.")
    source_removed: bool
    error: ErrorOut | None
    usage: UsageOut
    record: RecordOut
    feedback: FeedbackOut | None
    reported: bool


def answer_out(answer: ShownAnswer, absolute: Absolute) -> AnswerOut:
    parts = {
        "answer": answer.text,
        "claims": [claim_out(claim, absolute) for claim in answer.claims],
        "citations": [linked(citation, absolute) for citation in answer.citations],
        "near_misses": [linked(passage, absolute) for passage in answer.near_misses],
        "usage": answer.record,
        "record": vars(answer.record)
        | {"passages": [passage.chunk_id for passage in answer.record.passages]},
    }
    return AnswerOut.model_validate(vars(answer) | parts)


def claim_out(claim: ShownClaim, absolute: Absolute) -> ClaimOut:
    citations = [linked(citation, absolute) for citation in claim.citations]
    table = claim.table and claim.table.model_copy(deep=True)
    parts: list[ResultTable | ResultRow] = [table, *table.rows] if table else []
    for each in parts:
        each.url = each.url and absolute(each.url)
    return ClaimOut.model_validate(vars(claim) | {"citations": citations, "table": table})


def linked(source: Source, absolute: Absolute) -> Source:
    return replace(source, url=absolute(source.url))
