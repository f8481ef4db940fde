import json

import pytest
from django.apps import apps
from django.core.management import CommandError

from answers.understanding import findings
from evaluation.models import Run
from ingestion.models import Collection
from retrieval.ideas import Idea
from tests.evaluation.questions import BY_PAGE, BY_QUOTE, CANTEEN, UNANSWERABLE
from tests.fake_llm import Failure, Reply


def drafting(*sentences, supported=True):
    """A model that claims these sentences, each quoting `CANTEEN`, and judges as it is told."""

    def reply(request):
        if "verdicts" in request.system:
            return json.dumps(supported)
        return " ".join(f"{text} [1]" for text in sentences) or "NOT FOUND"

    return reply


def judging(llm):
    return [request for request in llm.requests if "verdicts" in request.system]


def test_answers_are_right_wrong_or_declined_and_leave_no_conversation(handbook, notes, evaluate):
    evidence_only = BY_QUOTE | {"answers": []}
    questions = [
        BY_PAGE,
        BY_QUOTE | {"answers": ["noon"]},
        UNANSWERABLE | {"kind": "off topic"},
        evidence_only,
    ]
    figures = evaluate("--ask", "--json", questions=questions)["figures"]["answers"]
    assert figures["groups"]["answerable"] == {
        "questions": 2,
        "right": 0.5,
        "wrong": 0.5,
        "declined": 0,
        "failed": 0,
    }
    assert figures["groups"]["unanswerable"]["declined"] == figures["groups"]["off topic"]["declined"] == 1
    assert (figures["cost_per_1000"], figures["removed_by_gate"]) == (0, 0)
    assert "unsupported_model_judged" not in figures
    assert not any(model.objects.exists() for model in apps.get_app_config("answers").get_models())


def test_each_question_is_answered_with_and_without_reranking(notes, evaluate, monkeypatch):
    reranked, search = [], findings.search

    def watched(scope, question, ideas):
        reranked.append(Idea.RERANK in ideas)
        return search(scope, question, ideas=ideas)

    monkeypatch.setattr(findings, "search", watched)
    figures = evaluate("--ask", "--json", questions=[BY_QUOTE])["figures"]
    assert reranked[-2:] == [True, False]
    assert figures["answers_without_reranking"]["groups"]["answerable"]["right"] == 1


def test_removed_claims_the_judges_verdict_and_the_cost_are_reported(notes, evaluate, llm, settings):
    settings.LLM_INPUT_PRICE = settings.LLM_OUTPUT_PRICE = 2
    llm.script(drafting(CANTEEN, "Parking costs 14 euros a day.", supported=False))
    run = evaluate("--ask", "--json", questions=[BY_QUOTE])
    figures = run["figures"]["answers"]
    assert (figures["claims_shown"], figures["removed_by_gate"]) == (1, 0.5)
    assert (figures["claims_judged"], figures["unsupported_model_judged"]) == (1, 1)
    assert figures["cost_per_1000"] == pytest.approx(figures["tokens_per_question"] * 2 / 1000) != 0
    assert figures["judging_cost"] > 0 and CANTEEN in judging(llm)[0].user
    assert "Share unsupported (model-judged)" in evaluate("--compare", run["id"], run["id"])


def test_a_comparison_shows_answers_that_only_one_run_scored(notes, evaluate):
    evaluate(questions=[UNANSWERABLE])
    printed = evaluate("--ask", "--compare", questions=[UNANSWERABLE])
    assert "unanswerable: declined – 1.000" in " ".join(printed.split())


def test_a_claim_without_a_usable_verdict_counts_neither_way(notes, evaluate, llm):
    llm.script(drafting(CANTEEN, supported="perhaps"))
    figures = evaluate("--ask", "--json", questions=[BY_QUOTE])["figures"]["answers"]
    assert judging(llm) and figures["claims_shown"] == 1 and "claims_judged" not in figures


def test_the_judge_gets_masked_text(add, evaluate, llm):
    sentence = "Permits are sent out by post@example.org every week."
    add("permits.txt", sentence)

    def reply(request):
        if "verdicts" in request.system:
            return "true"
        masked = request.user[request.user.index("Permits are sent") :].split("week.")[0] + "week."
        return f"{masked} [1]"

    llm.distrust()
    llm.script(reply)
    evaluate("--ask", questions=[{"question": "Who sends out permits?", "answers": ["post@example.org"]}])
    assert "Permits are sent" in judging(llm)[0].user
    assert not any("post@example.org" in request.text for request in llm.requests)


def test_a_collection_that_forbids_the_llm_is_neither_answered_nor_judged_by_it(notes, evaluate, llm):
    Collection.objects.update(allow_llm=False)
    figures = evaluate("--ask", "--json", questions=[BY_QUOTE])["figures"]["answers"]
    assert figures["groups"]["answerable"]["right"] == 1 and llm.requests == []


def test_an_unusable_reply_fails_one_answer_and_a_refusing_server_fails_the_run(notes, evaluate, llm):
    llm.script(Reply(finish_reason="content_filter"))
    figures = evaluate("--ask", "--json", questions=[BY_QUOTE])["figures"]["answers"]
    assert figures["groups"]["answerable"]["failed"] == 1
    llm.script(Failure(401))
    with pytest.raises(CommandError, match="RAG_LLM_API_KEY"):
        evaluate("--ask", questions=[BY_QUOTE])
    assert (Run.objects.first().status, Run.objects.first().figures) == ("failed", {})
