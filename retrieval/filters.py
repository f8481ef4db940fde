"""What a question can be limited to."""

from typing import Annotated
from uuid import UUID

import pydantic
from pydantic import Field

from ingestion.corpus.metadata import IsoDate, Label, Labels

AsOf = Annotated[IsoDate | None, Field(description="Use what is in force on this day. Today, if left out.")]


class Filters(pydantic.BaseModel, extra="forbid"):
    """A document must pass every filter that is given, with any of that filter's values."""

    documents: list[UUID] = Field(default=[], max_length=10_000)
    doc_type: Labels = []
    department: Labels = []
    language: Labels = []
    source: Labels = []
    tags: Labels = []
    date_from: IsoDate | None = None
    date_to: IsoDate | None = None
    fields: dict[Label, Labels] = Field(default={}, max_length=100)

    @pydantic.model_validator(mode="after")
    def _dates_are_in_order(self) -> "Filters":
        if self.date_from and self.date_to and self.date_from > self.date_to:
            raise ValueError("the first date is after the last, so nothing could match; swap them")
        return self
