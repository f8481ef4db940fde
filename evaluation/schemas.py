"""Golden questions and runs as the API shows them."""

import datetime
from typing import Any
from uuid import UUID

import pydantic
from ninja import Schema
from pydantic import Field

from evaluation.golden.cases import Case, case_of
from evaluation.golden.entries import Answers, QuestionText
from evaluation.models import GoldenQuestion, RunStatus
from evaluation.runs import LONGEST_LABEL
from foundation.api import Body
from retrieval.ideas import Idea


class QuestionOut(Case):
    id: UUID
    collection: UUID
    note: str
    approved: bool


class ImportOut(Schema):
    added: int
    unchanged: int
    replaced: int
    skipped: int


class FromAnswerIn(pydantic.BaseModel, extra="forbid"):
    """After a thumb up, the answer supplies whatever is left out."""

    collection: UUID | None = Field(None, description="Needed if the question was asked of several.")
    question: QuestionText | None = None
    answers: Answers | None = Field(None, description="Empty if the right reply is NOT FOUND.")


class RunIn(Body):
    label: str = Field("", max_length=LONGEST_LABEL)
    ask: bool = Field(False, description="Score the answers too.")
    without: list[Idea] = Field([], description="The ideas of search to switch off.")


class RunOut(Schema):
    id: UUID
    collection_id: UUID
    label: str
    ask: bool
    without: list[str]
    scheduled: bool
    created_at: datetime.datetime
    status: RunStatus
    error: str
    question_count: int
    done_count: int
    setup: dict[str, Any]
    figures: dict[str, Any]


def question_out(question: GoldenQuestion) -> QuestionOut:
    own: dict[str, Any] = {"id": question.id, "collection": question.collection_id, "note": question.note}
    return QuestionOut(**dict(case_of(question)), **own, approved=question.approved)
