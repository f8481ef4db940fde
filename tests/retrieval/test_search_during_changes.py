"""A document that is being replaced is always found, as one whole version."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from answers.drafters import choosing
from foundation.database.connection import connect_directly
from ingestion.models import Document
from retrieval import lookup
from retrieval.ranking.first_stage import FirstStage
from retrieval.scope import scope_for
from retrieval.search import search
from retrieval.views.exact import look_further

OLD, NEW = "The notice period is 30 days.", "The notice period is 45 days."


@pytest.fixture
def replace_before(add, monkeypatch, transactional_db):
    """`replace_before(owner, name)` has another connection replace the lease just before that function runs."""
    add("lease.txt", OLD, key="lease")

    def replace():
        add("lease.txt", NEW, key="lease")
        connection.close()

    def patch(owner, name):
        function = getattr(owner, name)

        def replace_then_call(*arguments):
            with ThreadPoolExecutor() as threads:
                threads.submit(replace).result()
            return function(*arguments)

        monkeypatch.setattr(owner, name, replace_then_call)

    return patch


def test_a_search_sees_the_version_that_it_began_with(find, replace_before):
    replace_before(FirstStage, "run")
    assert [[passage.text for passage in find("notice period")] for _ in range(2)] == [[OLD], [NEW]]


def test_a_list_of_chunks_is_of_the_version_that_it_began_with(api, replace_before):
    replace_before(lookup, "_passages")
    listed = api.get(f"/api/v1/documents/{Document.objects.get().id}/chunks").json()
    assert [chunk["text"] for chunk in listed["items"]] == [OLD]


@pytest.mark.parametrize("question", ["Summarize the lease.", "Summarize this document."])
def test_a_summary_is_of_the_version_that_has_just_come(api, llm, question, replace_before):
    llm.script(f"{NEW} [1]")
    replace_before(choosing, "passages_now_in")
    answer = api.post("/api/v1/ask", {"question": question}, "application/json").json()
    assert (answer["kind"], answer["answer"]) == ("summary", f"{NEW} [1]")


def test_changes_that_overlap_wait_for_nobody_and_each_counts_once_committed(add, owner, transactional_db):
    first, second = add("first.txt", OLD), add("second.txt", NEW)
    exclude = "UPDATE ingestion_document SET excluded = true WHERE id = %s"
    with connect_directly() as slow, connect_directly() as quick:
        quick.execute("SET lock_timeout = '5s'")
        with slow.transaction():
            slow.execute(exclude, [first.id])
            assert scope_for(owner).extent.documents == 2
            quick.execute(exclude, [second.id])
            assert scope_for(owner).extent.chunk_sets == [first.chunk_set_id]
        assert scope_for(owner).extent.documents == 0


def test_a_later_search_for_the_same_question_sees_the_new_version(add, owner):
    add("lease.txt", OLD, key="lease")
    scope, other = scope_for(owner), scope_for(owner)
    assert scope.extent.documents == other.extent.documents == 1
    add("lease.txt", NEW, key="lease")
    assert [passage.text for passage in search(scope, "notice period").passages] == [NEW]
    assert [passage.text for passage in look_further(other, "notice period")[0]] == [NEW]
