"""The search page, and the lists that the controls of a question load when they are opened."""

from typing import Any, NamedTuple

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render

from accounts.views import PortalRequest
from foundation.admission import searches
from foundation.api import storable
from foundation.errors import InvalidRequest
from ingestion.corpus.access import documents_for
from ingestion.corpus.listing import named_like
from retrieval.passages import Passage
from retrieval.question.query import LONGEST_QUESTION
from retrieval.scope import scope_for
from retrieval.search import FOUND_LITTLE, Results, search
from retrieval.views.choices import Limits, limits_from
from retrieval.views.facets import facet_options
from retrieval.views.narrowing import narrowing_links
from retrieval.views.snippets import Piece, plain_lines, snippet

MOST_PASSAGES = 40
MOST_MENTIONS = 8


class Hit(NamedTuple):
    passage: Passage
    pieces: list[Piece]


@login_required
def search_page(request: PortalRequest) -> HttpResponse:
    query, limits = storable(request.GET.get("q", "")), limits_from(request.GET)
    if len(query) > LONGEST_QUESTION:
        raise InvalidRequest(f"Search for at most {LONGEST_QUESTION:,} characters.")
    context = {"query": query, "limits": limits, "longest_query": LONGEST_QUESTION}
    return render(
        request, "retrieval/search.html", context | (_found(request, query, limits) if query else {})
    )


@login_required
def filters(request: PortalRequest) -> HttpResponse:
    """Finding the values reads every document, which the ask page should not wait for."""
    facets = facet_options(request.user, limits_from(request.GET).facets)
    return render(request, "retrieval/facet_options.html", {"facets": facets})


@login_required
def mentions(request: PortalRequest) -> HttpResponse:
    """The documents that what follows an @ may name, the newest first."""
    documents = documents_for(request.user).filter(chunk_set__isnull=False, excluded=False)
    if collections := limits_from(request.GET).collections:
        documents = documents.filter(collection__in=collections)
    documents = documents.filter(named_like(storable(request.GET.get("q", "")))).order_by("-created_at")
    context = {"documents": documents.select_related("collection")[:MOST_MENTIONS]}
    return render(request, "retrieval/mentions.html", context)


def _found(request: PortalRequest, query: str, limits: Limits) -> dict[str, Any]:
    scope = scope_for(request.user, limits.collections, limits.filters, limits.as_of)
    with searches.turn():
        results = search(scope, query, MOST_PASSAGES)
    hits = _hits(results)
    return {
        "hits": hits,
        "more": len(results.passages) == MOST_PASSAGES,
        "notice": results.notice,
        "narrowing": narrowing_links(scope, [hit.passage for hit in hits], limits, request.GET),
    }


def _hits(results: Results) -> list[Hit]:
    """Search by meaning always has nearest passages. One without a matching word has to be relevant too."""
    wanted = {passage.key for passage in results.more_relevant_than(FOUND_LITTLE)}
    wanted.update(results.trace.rankings.get("keyword", ()))
    return [
        Hit(passage, snippet(plain_lines(passage.text), passage.language, results.trace.terms))
        for passage in results.passages
        if passage.key in wanted
    ]
