"""What the apps' API routes share."""

from typing import Annotated, Generic, TypeVar

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja import Schema
from pydantic import AfterValidator, ConfigDict, Field

Item = TypeVar("Item")


def storable(text: str) -> str:
    """Postgres holds neither NUL nor half a surrogate pair."""
    return text.replace("\x00", "").encode(errors="ignore").decode().strip()


Text = Annotated[str, AfterValidator(storable)]


class ApiRequest(HttpRequest):
    auth: User


class Body(Schema):
    """A misspelled field is an error, since ignoring it could widen a search unnoticed."""

    model_config = ConfigDict(extra="forbid")


class Paging(Schema):
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, lt=2**31)

    @property
    def rows(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


class Listing(Schema, Generic[Item]):
    items: list[Item]
    count: int
