"""A document's metadata, and the facets that filters match it by."""

import datetime
import json
import zlib
from typing import Annotated, Any

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field

from foundation.errors import InvalidRequest
from foundation.validation import problem_of
from ingestion.text.cleaning import clean_line

FACET_NAMES = ("doc_type", "department", "language", "source", "tags")
LONGEST_FACET = 2600  # Bytes. Their index takes no entry much longer.


def _as_text(value: Any) -> Any:
    """A field given as 2024 matches a filter for "2024"."""
    return str(value).lower() if isinstance(value, int | float) else value


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _iso_date(value: Any) -> Any:
    """Left alone, pydantic would read a number as seconds since 1970."""
    if isinstance(value, datetime.date):
        return value
    try:
        return datetime.datetime.fromisoformat(str(value).strip()).date()
    except ValueError:
        raise ValueError("write the date as YYYY-MM-DD") from None


Label = Annotated[str, Field(max_length=500), AfterValidator(clean_line), BeforeValidator(_as_text)]
Labels = Annotated[list[Label], Field(max_length=200), BeforeValidator(_as_list)]
IsoDate = Annotated[datetime.date, BeforeValidator(_iso_date)]


class Metadata(pydantic.BaseModel, extra="forbid"):
    title: Label | None = None
    author: Label | None = None
    date: IsoDate | None = None
    doc_type: Label | None = None
    department: Label | None = None
    language: Label | None = Field(None, description="A two-letter code, such as de.")
    source: Label | None = None
    tags: Labels = []
    fields: dict[Label, Label | Labels] = Field({}, max_length=100, description="A team's own keys.")

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in self.model_dump(mode="json").items() if value}


def parse_metadata(text: str) -> Metadata:
    try:
        return Metadata.model_validate_json(text)
    except pydantic.ValidationError as error:
        faults = "; ".join(
            f"{e['loc'][0] if e['loc'] else 'metadata'}: {problem_of(e)}" for e in error.errors()[:3]
        )
        raise InvalidRequest(
            f"The metadata is not valid ({faults}). It is a JSON object with any of "
            f"{', '.join(Metadata.model_fields)}; your own keys go inside “fields”."
        ) from error


def added_to(given: dict[str, Any], more: Metadata, replacing: bool = True) -> dict[str, Any]:
    """Tags and the values of a team's own keys join those that are there. Other details hold one value each."""
    single = given | more.as_json() if replacing else more.as_json() | given
    tags = list(dict.fromkeys([*given.get("tags", []), *more.tags]))
    fields = dict(given.get("fields", {}))
    for key, added in more.fields.items():
        values = list(dict.fromkeys([*_as_list(fields.get(key, [])), *_as_list(added)]))
        fields[key] = added if values == _as_list(added) else values
    return parse_metadata(json.dumps(single | {"tags": tags, "fields": fields})).as_json()


def facet(name: str, value: str) -> str:
    """Letter case never decides whether a filter matches. Cleaned text holds no tab."""
    whole = f"{name}\t{value}".casefold().encode()
    if len(whole) <= LONGEST_FACET:
        return whole.decode()
    return f"{whole[: LONGEST_FACET - 100].decode(errors='ignore')}…{zlib.crc32(whole):x}"


def field_facet(key: str, value: str) -> str:
    return facet(f"fields.{key}", value)


def facets_of(metadata: dict[str, Any]) -> list[str]:
    named = [facet(name, value) for name in FACET_NAMES for value in _as_list(metadata.get(name, []))]
    fields = metadata.get("fields", {})
    return named + [field_facet(key, value) for key in fields for value in _as_list(fields[key])]
