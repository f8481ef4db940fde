"""What the apps' API routes share."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Annotated, Any, Generic, TypeVar

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja import Schema
from pydantic import AfterValidator, ConfigDict, Field

from foundation.errors import InvalidRequest

Item = TypeVar("Item")
_PLAINER = {
    "extra_forbidden": "there is no such field; see /api/v1/docs",
    "uuid_parsing": "give an id, not a name; listing the collections or documents shows their ids",
}


def storable(text: str) -> str:
    """Postgres holds neither NUL nor half a surrogate pair."""
    return text.replace("\x00", "").encode(errors="ignore").decode().strip()


Text = Annotated[str, AfterValidator(storable)]


class ApiRequest(HttpRequest):
    auth: User


class Body(Schema):
    """A misspelled field is an error, since ignoring it could widen a search unnoticed."""

    model_config = ConfigDict(extra="forbid")


def invalid_fields(faults: Iterable[tuple[Sequence[int | str], Mapping[str, Any]]]) -> InvalidRequest:
    """From pydantic's errors, each with the path to its field."""
    lines = []
    for path, fault in islice(faults, 10):
        problem = _PLAINER.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        lines.append(f"{'.'.join(map(str, path)) or 'body'}: {problem}")
    return InvalidRequest("; ".join(lines))


class Paging(Schema):
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, lt=2**31)

    @property
    def rows(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


class Listing(Schema, Generic[Item]):
    items: list[Item]
    count: int
