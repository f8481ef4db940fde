"""Searches and passages as the API shows them."""

from typing import Annotated
from uuid import UUID

from django.http import HttpRequest
from ninja import Schema
from pydantic import Field

from foundation.api import Body, Text
from ingestion.viewer.locations import viewer_url
from retrieval.filters import AsOf, Filters
from retrieval.passages import Passage
from retrieval.question.query import LONGEST_QUESTION


class SearchIn(Body):
    query: Annotated[Text, Field(min_length=1, max_length=LONGEST_QUESTION)]
    collections: list[UUID] | None = Field(None, description="All that you may read, if left out.")
    filters: Filters | None = None
    as_of: AsOf = None
    limit: int = Field(10, ge=1, le=100)


class PlaceOut(Schema):
    chunk_id: UUID
    document_id: UUID
    version: int
    document: str
    pages: list[int]
    section: str
    url: str


class PassageOut(PlaceOut):
    text: str
    score: float
    also_in: list[PlaceOut] = Field([], description="Other places that were found to have the same text.")


class SearchOut(Schema):
    passages: list[PassageOut]
    notice: str | None = Field(
        None, description="Why nothing can match, or what the search had to do without."
    )


def passage_out(request: HttpRequest, passage: Passage) -> PassageOut:
    url = request.build_absolute_uri(viewer_url(passage.chunk_set_id, *passage.span))
    copies = [passage_out(request, copy) for copy in passage.copies]
    return PassageOut.model_validate(vars(passage) | {"url": url, "also_in": copies})
