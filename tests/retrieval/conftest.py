import pytest

from retrieval.filters import Filters
from retrieval.ideas import ALL_IDEAS
from retrieval.scope import scope_for
from retrieval.search import search


@pytest.fixture
def find(owner):
    """`find(question, without={idea}, **filters)` gives the passages, best first."""

    def passages(question, without=frozenset(), **filters):
        scope = scope_for(owner, filters=Filters(**filters))
        return search(scope, question, ideas=ALL_IDEAS - set(without)).passages

    return passages


@pytest.fixture
def post_search(api):
    def post(query, client=api, **body):
        return client.post("/api/v1/search", body | {"query": query}, content_type="application/json")

    return post
