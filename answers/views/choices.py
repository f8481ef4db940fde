"""The collection and filter controls of the ask page: what they offer, and what was chosen."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple
from uuid import UUID

import pydantic
from django.conf.locale import LANG_INFO
from django.contrib.auth.models import User
from django.db.models import Count, F, Func, TextField
from django.http import QueryDict
from django.utils.text import capfirst

from ingestion.access import documents_for
from ingestion.metadata import FACET_NAMES, facets_of
from rag_project.foundation.errors import InvalidRequest
from retrieval.filters import AsOf, Filters

MOST_VALUES = 100  # Of one facet, the most used first.
_MOST_FACETS = 2000
_SPELLING_SAMPLE = 300
_FIELD = "fields."
_NAMES = {"doc_type": "document type"}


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
        filters, spellings = self.filters, _spellings(self.filters.model_dump())
        places = [names.get(id, "No longer available") for id in (*self.collections, *filters.documents)]
        facets = [": ".join(_labels(facet, spellings)) for facet in self.facets]
        dates = [
            f"{word} {date}"
            for word, date in (("From", filters.date_from), ("Until", filters.date_to), ("As of", self.as_of))
            if date
        ]
        return list(dict.fromkeys(places + facets + dates))


class Option(NamedTuple):
    facet: str
    label: str
    chosen: bool


def limits_from(controls: QueryDict) -> Limits:
    filters: dict[str, Any] = {"documents": controls.getlist("document"), "fields": {}}
    filters |= {name: controls[name] for name in ("date_from", "date_to") if controls.get(name)}
    for name, _, value in (facet.partition("\t") for facet in controls.getlist("facet")):
        if name not in FACET_NAMES and not name.startswith(_FIELD):
            raise InvalidRequest("One of the filters is unknown. Reload the page, and choose them again.")
        group = filters["fields"] if name.startswith(_FIELD) else filters
        group.setdefault(name.removeprefix(_FIELD), []).append(value)
    chosen = {"collections": controls.getlist("collection"), "as_of": controls.get("as_of") or None}
    try:
        return Limits.model_validate(chosen | {"filters": filters})
    except pydantic.ValidationError as error:
        fault = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise InvalidRequest(f"Check the collections and filters: {fault}.") from error


def facet_options(user: User, chosen: list[str]) -> dict[str, list[Option]]:
    """By the facet's name. What was chosen is offered even if no document has it now, so it can be seen."""
    documents = documents_for(user).filter(chunk_set__isnull=False, excluded=False)
    unnested = documents.values(facet=Func(F("facets"), function="unnest", output_field=TextField()))
    existing = unnested.annotate(uses=Count("id")).order_by("-uses", "facet").values_list("facet", flat=True)
    # Facets are stored without letter case, so the spelling comes from the metadata itself.
    sample = list(documents.exclude(given={}).values_list("given", flat=True)[:_SPELLING_SAMPLE])
    spellings = _spellings(sample)
    options: dict[str, list[Option]] = defaultdict(list)
    for facet in dict.fromkeys([*chosen, *existing[:_MOST_FACETS]]):
        name, label = _labels(facet, spellings)
        key, _, value = facet.partition("\t")
        if len(options[name]) < MOST_VALUES or facet in chosen:
            options[name].append(Option(f"{key}\t{spellings.get(value, value)}", label, facet in chosen))
    return dict(sorted(options.items()))


def _labels(facet: str, spellings: dict[str, str]) -> tuple[str, str]:
    name, _, value = facet.partition("\t")
    if name == "language" and "name" in LANG_INFO.get(value, ()):
        return "Language", str(LANG_INFO[value]["name"])
    key = name.removeprefix(_FIELD)
    return capfirst(_NAMES.get(name) or spellings.get(key, key)), spellings.get(value, value)


def _spellings(metadata: Any) -> dict[str, str]:
    return {text.casefold(): text for text in _strings(metadata)}


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for item in value:
            yield from _strings(item)
    else:
        yield str(value)
