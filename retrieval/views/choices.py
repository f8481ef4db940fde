"""What the controls of the ask page and the search page limit a question to."""

from typing import Any
from uuid import UUID

import pydantic
from django.http import QueryDict

from foundation.errors import InvalidRequest
from foundation.validation import problem_of
from ingestion.corpus.metadata import FACET_NAMES, facets_of
from retrieval.filters import AsOf, Filters
from retrieval.views.facets import FIELD, Spellings

GONE = "No longer available"


class Limits(pydantic.BaseModel):
    """What a question is limited to. An `Answer` has the same fields."""

    model_config = pydantic.ConfigDict(from_attributes=True)

    collections: list[UUID] = []
    filters: Filters
    as_of: AsOf = None

    @property
    def facets(self) -> list[str]:
        return facets_of(self.filters.model_dump())

    def in_words(self, names: dict[UUID, str]) -> list[str]:
        """`names` has the collections and documents that the asker can still see."""
        filters, spellings = self.filters, Spellings(self.filters.model_dump())
        places = [names.get(id, GONE) for id in (*self.collections, *filters.documents)]
        facets = [": ".join(spellings.labels(facet)) for facet in self.facets]
        dates = [
            f"{word} {date}"
            for word, date in (("From", filters.date_from), ("Until", filters.date_to), ("As of", self.as_of))
            if date
        ]
        return list(dict.fromkeys(places + facets + dates))


def limits_from(controls: QueryDict) -> Limits:
    filters: dict[str, Any] = {"documents": controls.getlist("document"), "fields": {}}
    filters |= {name: controls[name] for name in ("date_from", "date_to") if controls.get(name)}
    for name, _, value in (facet.partition("\t") for facet in controls.getlist("facet")):
        if name not in FACET_NAMES and not name.startswith(FIELD):
            raise InvalidRequest("One of the filters is unknown. Reload the page, and choose them again.")
        group = filters["fields"] if name.startswith(FIELD) else filters
        group.setdefault(name.removeprefix(FIELD), []).append(value)
    chosen = {"collections": controls.getlist("collection"), "as_of": controls.get("as_of") or None}
    try:
        return Limits.model_validate(chosen | {"filters": filters})
    except pydantic.ValidationError as error:
        raise InvalidRequest(
            f"Check the collections and filters: {problem_of(error.errors()[0])}."
        ) from error
