import pytest
from django.core.management import CommandError

from evaluation.golden.cases import Case, Place
from evaluation.models import GoldenQuestion, Loss, Run
from evaluation.runs import run_now
from evaluation.scores import searching
from ingestion.corpus.queueing import reread_collection
from ingestion.models import Document
from retrieval.lookup import passages_of
from retrieval.scope import scope_for
from retrieval.search import Results
from retrieval.trace import Trace
from retrieval.vectors.questions import query_vector
from tests.evaluation.questions import BY_PAGE, BY_QUOTE, UNANSWERABLE
from tests.library import run_jobs


def test_a_file_is_scored_and_its_run_is_kept(handbook, notes, evaluate):
    run = evaluate("--json", questions=[BY_PAGE, BY_QUOTE | {"kind": "hours"}, UNANSWERABLE])
    figures = run["figures"]
    assert (figures["questions"], figures["hit@1"], figures["mrr@10"], figures["precision@5"]) == (
        2,
        1,
        1,
        0.2,
    )
    assert figures["p50_s"] > 0 and figures["kinds"]["hours"]["questions"] == 1
    assert Run.objects.get(id=run["id"], status="done").figures == figures
    assert not GoldenQuestion.objects.exists()


def test_saved_questions_outlast_their_chunks(handbook, notes, evaluate, collection):
    assert run_now(collection, "Too early") is None
    with pytest.raises(CommandError, match="no golden questions"):
        evaluate()
    assert "hit@5" in evaluate("--save", questions=[BY_PAGE, BY_QUOTE])
    reread_collection(collection)
    run_jobs()
    assert Document.objects.get(id=notes.id).chunk_set_id != notes.chunk_set_id
    assert run_now(collection, "Read again").figures["hit@1"] == 1


def test_a_miss_says_where_the_evidence_was_lost(add, notes, evaluate):
    for number in range(11):
        add(f"site{number}.txt", f"At site {number}, parking permits cost {number + 20} euros a month.")
    questions = [
        BY_QUOTE | {"evidence": [{"document": "notes.txt", "text": "never written"}]},
        BY_QUOTE | {"within": "site1.txt"},
        BY_QUOTE | {"filters": {"department": ["Legal"]}},
        BY_QUOTE | {"question": "What do parking permits cost a month?"},
    ]
    run = evaluate("--json", questions=questions)
    assert [result["search"]["lost_in"] for result in run["results"]] == [
        "reading",
        "filter",
        "filter",
        "shortlist",
    ]
    assert run["figures"]["lost"] == {"reading": 1, "filter": 2, "shortlist": 1, "rerank": 0}
    assert run["figures"]["hit@5"] == 0


def test_evidence_that_the_reranker_read_and_put_back_was_lost_there(handbook, notes, owner):
    [evidence], others = passages_of(notes.chunk_set_id), passages_of(handbook.chunk_set_id)[:1] * 6
    case = Case(question="?", evidence=[Place(document_id=notes.id, document="notes.txt", text="canteen")])
    trace = Trace(rankings={"rerank": {others[0].key: 3.0, evidence.key: -2.0}})
    searched = searching.scored(case, Results([*others, evidence], "?", trace=trace), scope_for(owner), 0)
    assert (searched.rank, searched.lost_in, searched.stage_ranks) == (7, Loss.RERANK, {"rerank": 2})


def test_no_search_of_a_run_finds_its_question_cached(notes, evaluate, monkeypatch):
    cached, search = [], searching.search

    def watched(*arguments):
        cached.append(query_vector.cache_info().currsize)
        return search(*arguments)

    monkeypatch.setattr(searching, "search", watched)
    evaluate(questions=[BY_QUOTE, BY_QUOTE])
    assert len(cached) >= 2 and set(cached) == {0} and query_vector.cache_info().currsize


def test_two_runs_are_compared_on_the_questions_that_they_share(handbook, notes, evaluate):
    first = evaluate("--json", questions=[BY_PAGE, BY_QUOTE])
    without = ["--without", "keyword", "vector", "exact"]
    second = evaluate("--json", "--compare", *without, questions=[BY_PAGE, BY_QUOTE | {"answers": ["noon"]}])
    comparison = second["comparison"]
    assert second["without"] == ["exact", "keyword", "vector"]
    assert (
        comparison["before"]["hit@5"],
        comparison["after"]["hit@5"],
        comparison["after"]["questions"],
    ) == (1, 0, 1)
    assert (comparison["changes"]["worse"], comparison["only_before"], comparison["only_after"]) == (1, 1, 1)
    printed = evaluate("--compare", second["id"], first["id"])
    assert "better (not found, lost in shortlist → rank 1): How long" in printed
    assert Run.objects.count() == 2


def test_only_an_editor_evaluates(evaluate, member, collection):
    with pytest.raises(CommandError, match="forbidden"):
        evaluate("--owner", member("viewer").username, questions=[UNANSWERABLE])
    assert not collection.runs.exists()
