"""The links beside search results that narrow them, each with the number of passages that it has."""

from collections import Counter, defaultdict
from typing import NamedTuple
from urllib.parse import urlencode

from django.http import QueryDict

from ingestion.corpus.listing import told_apart
from ingestion.models import Document
from retrieval.passages import Passage
from retrieval.scope import Scope
from retrieval.views.choices import GONE, Limits
from retrieval.views.facets import Spellings

MOST_LINKS = 8  # Of one facet, beside those that are chosen.
_FIRST = {"Collection": 0, "Document": 1}


class Link(NamedTuple):
    label: str
    passages: int
    chosen: bool
    query: str  # Chooses it or, if it is chosen, takes that back.


class _Choice(NamedTuple):
    control: str
    value: str


def narrowing_links(
    scope: Scope, passages: list[Passage], limits: Limits, controls: QueryDict
) -> dict[str, list[Link]]:
    """By heading. Only the scope's documents are counted, so no count tells of one that is not shared."""
    places = [{place.document_id for place in (passage, *passage.copies)} for passage in passages]
    wanted = scope.documents.filter(id__in=set(limits.filters.documents).union(*places))
    documents = wanted.only("collection", "name", "facets", "given").in_bulk()
    counts = Counter(
        choice
        for ids in places
        for choice in {choice for id in ids & documents.keys() for choice in _choices_of(documents[id])}
    )
    chosen = [
        *(_Choice("collection", str(id)) for id in limits.collections),
        *(_Choice("document", str(id)) for id in limits.filters.documents),
        *(_Choice("facet", facet) for facet in limits.facets),
    ]
    spellings = Spellings([document.given for document in documents.values()])
    names = {str(id): str(named) for id, named in (told_apart(scope.collections) | documents).items()}
    links = defaultdict(list)
    for choice in {*counts, *chosen}:
        if choice.control == "facet":
            heading, label = spellings.labels(choice.value)
        else:
            heading, label = choice.control.title(), names.get(choice.value, GONE)
        links[heading].append(Link(label, counts[choice], choice in chosen, _toggled(controls, choice)))
    headings = sorted(links, key=lambda heading: (_FIRST.get(heading, len(_FIRST)), heading))
    return {heading: _foremost(links[heading]) for heading in headings}


def _choices_of(document: Document) -> list[_Choice]:
    return [
        _Choice("collection", str(document.collection_id)),
        _Choice("document", str(document.id)),
        *(_Choice("facet", facet) for facet in document.facets),
    ]


def _toggled(controls: QueryDict, choice: _Choice) -> str:
    pairs = [(name, value) for name in controls for value in controls.getlist(name) if value]
    others = [(name, value) for name, value in pairs if (name, value.casefold()) != choice]
    return urlencode(others if others != pairs else [*pairs, choice])


def _foremost(links: list[Link]) -> list[Link]:
    links.sort(key=lambda link: (not link.chosen, -link.passages, link.label))
    return links[: MOST_LINKS + sum(link.chosen for link in links)]
