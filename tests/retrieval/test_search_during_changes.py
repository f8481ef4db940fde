"""A document that is being replaced is always found, as one whole version."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from retrieval.ranking.first_stage import FirstStage
from retrieval.scope import scope_for
from retrieval.search import search
from retrieval.views.exact import look_further

OLD, NEW = "The notice period is 30 days.", "The notice period is 45 days."


@pytest.mark.django_db(transaction=True)
def test_a_search_sees_the_version_that_it_began_with(add, find, monkeypatch):
    add("lease.txt", OLD, key="lease")
    run = FirstStage.run

    def replace():
        add("lease.txt", NEW, key="lease")
        connection.close()

    def replace_then_run(stage):
        with ThreadPoolExecutor() as threads:
            threads.submit(replace).result()
        return run(stage)

    monkeypatch.setattr(FirstStage, "run", replace_then_run)
    assert [[passage.text for passage in find("notice period")] for _ in range(2)] == [[OLD], [NEW]]


def test_a_later_search_for_the_same_question_sees_the_new_version(add, owner):
    add("lease.txt", OLD, key="lease")
    scope, other = scope_for(owner), scope_for(owner)
    assert scope.extent.documents == other.extent.documents == 1
    add("lease.txt", NEW, key="lease")
    assert [passage.text for passage in search(scope, "notice period").passages] == [NEW]
    assert [passage.text for passage in look_further(other, "notice period")[0]] == [NEW]
