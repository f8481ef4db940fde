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
from ingestion.index.terms import terms_of
from ingestion.viewer.locations import viewer_url
from retrieval.passages import Passage
from retrieval.question.query import LONGEST_QUESTION, parse_query
from retrieval.scope import Scope, scope_for
from retrieval.search import FOUND_LITTLE, Results, search
from retrieval.views.choices import Limits, limits_from
from retrieval.views.exact import has, look_further
from retrieval.views.facets import facet_options
from retrieval.views.narrowing import narrowing_links
from retrieval.views.snippets import Piece, Sought, snippet_of

MOST_PASSAGES = 40
MOST_MENTIONS = 8


class Hit(NamedTuple):
    passage: Passage
    pieces: list[Piece]
    url: str
    copies: list["Hit"]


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
    parsed = parse_query(query)
    exact = list(dict.fromkeys([*parsed.phrases, *parsed.identifiers]))
    with searches.turn():
        results = search(scope, query, MOST_PASSAGES)
        passages, absent = _with_exact_first(scope, results, exact)
    sought = Sought(_other_terms(results, exact, scope.languages), exact)
    if not sought.terms:  # The search is for exact things alone, so beside them the rest is noise.
        passages = [passage for passage in passages if any(has(passage, one) for one in exact)] or passages
    return {
        "hits": [_hit(passage, sought) for passage in passages],
        "more": len(passages) == MOST_PASSAGES,
        "notice": results.notice,
        "absent": absent,
        "narrowing": narrowing_links(scope, passages, limits, request.GET),
    }


def _with_exact_first(
    scope: Scope, results: Results, exact: list[str]
) -> tuple[list[Passage], dict[str, bool]]:
    """Also gives the exact things that no passage has, each with whether that is certain."""
    # Search by meaning always has nearest passages. One without a matching word has to be relevant too.
    wanted = {passage.key for passage in results.more_relevant_than(FOUND_LITTLE)}
    wanted.update(results.trace.rankings.get("keyword", ()))
    passages, absent = [passage for passage in results.passages if passage.key in wanted], {}
    for one in exact:
        if not any(has(passage, one) for passage in passages):
            more, is_certain = look_further(scope, one)
            passages += more
            if not more:
                absent[one] = is_certain
    passages.sort(key=lambda passage: -sum(has(passage, one) for one in exact))
    return passages[:MOST_PASSAGES], absent


def _other_terms(results: Results, exact: list[str], languages: set[str]) -> dict[str, float]:
    """Keyword search also looks for a code's parts, which would mark every other code of its series."""
    parts = {term for language in languages or {""} for term in terms_of(" ".join(exact), language)}
    return {term: weight for term, weight in results.trace.terms.items() if term not in parts}


def _hit(passage: Passage, sought: Sought) -> Hit:
    pieces, span = snippet_of(passage, sought)
    copies = [_hit(copy, sought) for copy in passage.copies]
    return Hit(passage, pieces, viewer_url(passage.chunk_set_id, *span), copies)
