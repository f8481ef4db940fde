"""Finds where quotes stand on their pages."""

from collections.abc import Iterable
from itertools import groupby

from answers.models import Citation
from ingestion.models import Page
from ingestion.viewer.locations import blocks_between, locate_in
from retrieval.text.excerpts import Excerpt

Numbers = dict[tuple[int, int, int], int]  # By chunk set, start and end.


def citations_of(excerpts: Iterable[Excerpt], numbers: Numbers) -> list[Citation]:
    """Not yet stored. A new quote is added to `numbers`, and one that is there keeps its number."""
    citations = [_citation(excerpt, numbers) for excerpt in excerpts]
    ordered = sorted(citations, key=lambda citation: (citation.chunk_set_id, citation.start))
    for chunk_set_id, group in groupby(ordered, lambda citation: citation.chunk_set_id):
        _locate(chunk_set_id, list(group))
    return citations


def _citation(excerpt: Excerpt, numbers: Numbers) -> Citation:
    place = excerpt.passage.chunk_set_id, excerpt.offset, excerpt.offset + len(excerpt.text)
    return Citation(
        number=numbers.setdefault(place, len(numbers) + 1),
        chunk_set_id=place[0],
        chunk_id=excerpt.passage.chunk_id,
        start=place[1],
        end=place[2],
        quote=excerpt.text,
        section=excerpt.passage.section,
        **(excerpt.cell._asdict() if excerpt.cell else {}),
    )


def _locate(chunk_set_id: int, citations: list[Citation]) -> None:
    blocks = blocks_between(chunk_set_id, citations[0].start, max(citation.end for citation in citations))
    for citation in citations:
        own = [block for block in blocks if block.start < citation.end and citation.start < block.end]
        location = locate_in(own, citation.start, citation.end)
        citation.page, citation.location = location.page, location.label
        citation.doubtful_words = location.doubtful_words
        citation.rectangles = [[rectangle.page, *rectangle.box] for rectangle in location.rectangles]
    if pages := {citation.page for citation in citations if citation.page}:
        by_model = Page.objects.filter(chunk_set=chunk_set_id, number__in=pages, route="model")
        numbers = set(by_model.values_list("number", flat=True))
        for citation in citations:
            citation.read_by_model = citation.page in numbers
