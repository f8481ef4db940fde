"""What the API takes, and what it gives beside answers."""

import datetime
from typing import Annotated
from uuid import UUID

from ninja import Schema
from pydantic import Field

from answers.conversations.feedback import LONGEST_COMMENT
from foundation.api import Body, Text
from retrieval.filters import AsOf, Filters
from retrieval.question.query import LONGEST_QUESTION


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


class Report(Body):
    reported: bool
    collection: UUID | None = Field(None, description="Whose owner sees it. If left out, the likeliest.")
