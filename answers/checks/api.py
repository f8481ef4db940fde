"""The API's route for checking a text."""

from typing import Annotated
from uuid import UUID

from ninja import Router, Schema
from pydantic import Field

from answers.checks.texts import LONGEST_TEXT, sentences_in
from answers.checks.verdicts import Checked, check
from foundation.api import ApiRequest, Body, Text
from retrieval.filters import AsOf, Filters
from retrieval.question.query import LONGEST_QUESTION
from retrieval.scope import scope_for

router = Router(tags=["Answers"])


class CheckIn(Body):
    text: str = Field(min_length=1, max_length=LONGEST_TEXT)
    question: Annotated[Text, Field(max_length=LONGEST_QUESTION)] | None = Field(
        None, description="The one that the text answers, if any."
    )
    collections: list[UUID] | None = Field(None, description="All that you may read, if left out.")
    filters: Filters | None = None
    as_of: AsOf = None


class CheckOut(Schema):
    sentences: list[Checked]


@router.post("/check", response=CheckOut)
def check_text(request: ApiRequest, body: CheckIn) -> CheckOut:
    """Marks each sentence of a text as supported, contradicted or not found. Nothing is stored."""
    scope = scope_for(request.auth, body.collections or (), body.filters, body.as_of)
    return CheckOut(sentences=list(check(request.auth, scope, sentences_in(body.text), body.question or "")))
