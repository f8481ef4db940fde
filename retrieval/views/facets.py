"""The values of metadata that a person can filter by, in the words that people gave them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.conf.locale import LANG_INFO
from django.contrib.auth.models import User
from django.db.models import Count, F, Func, TextField
from django.utils.text import capfirst

from ingestion.corpus.access import documents_for

MOST_VALUES = 100  # Of one facet, the most used first.
FIELD = "fields."
_MOST_FACETS = 2000
_SPELLING_SAMPLE = 300
_NAMES = {"doc_type": "document type"}


class Option(NamedTuple):
    facet: str
    label: str
    chosen: bool


class Spellings:
    """Facets are stored without letter case, so their spelling comes from the metadata itself."""

    def __init__(self, metadata: Any) -> None:
        self._known = {text.casefold(): text for text in _strings(metadata)}

    def labels(self, facet: str) -> tuple[str, str]:
        """Its name and its value."""
        name, _, value = facet.partition("\t")
        if name == "language" and "name" in LANG_INFO.get(value, ()):
            return "Language", str(LANG_INFO[value]["name"])
        key = name.removeprefix(FIELD)
        return capfirst(_NAMES.get(name) or self._known.get(key, key)), self._known.get(value, value)

    def spelled(self, facet: str) -> str:
        """As a control sends it."""
        name, _, value = facet.partition("\t")
        return f"{name}\t{self._known.get(value, value)}"


def facet_options(user: User, chosen: list[str]) -> dict[str, list[Option]]:
    """By the facet's name. What was chosen is offered even if no document has it now, so it can be seen."""
    documents = documents_for(user).filter(chunk_set__isnull=False, excluded=False)
    unnested = documents.values(facet=Func(F("facets"), function="unnest", output_field=TextField()))
    existing = unnested.annotate(uses=Count("*")).order_by("-uses", "facet").values_list("facet", flat=True)
    sample = list(documents.exclude(given={}).values_list("given", flat=True)[:_SPELLING_SAMPLE])
    return options_among(list(existing[:_MOST_FACETS]), chosen, Spellings(sample))


def options_among(facets: list[str], chosen: list[str], spellings: Spellings) -> dict[str, list[Option]]:
    options: dict[str, list[Option]] = defaultdict(list)
    for facet in dict.fromkeys([*chosen, *facets]):
        name, label = spellings.labels(facet)
        if len(options[name]) < MOST_VALUES or facet in chosen:
            options[name].append(Option(spellings.spelled(facet), label, facet in chosen))
    return dict(sorted(options.items()))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for item in value:
            yield from _strings(item)
    else:
        yield str(value)
