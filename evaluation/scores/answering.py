"""Scores the answer to one question, and leaves no trace of having asked it."""

import time
from enum import StrEnum
from uuid import UUID

import pydantic
from django.contrib.auth.models import User
from django.db import transaction

from answers.conversations.presenting import present
from answers.conversations.shown import ShownAnswer
from answers.models import Answer, AnswerStatus, Conversation
from answers.pipeline import write_answer
from answers.understanding.inquiry import understand
from answers.writing import Writer
from evaluation.errors import FAULTS_OF_ONE_CALL
from evaluation.golden.cases import Case
from evaluation.scores.judging import is_supported
from evaluation.scores.scoring import is_right
from foundation.llm.client import Chat
from ingestion.models import Collection
from retrieval.ideas import Idea
from retrieval.search import clear_caches

AS_ASKED, UNRERANKED = "answers", "answers_without_reranking"


class Outcome(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    DECLINED = "declined"
    FAILED = "failed"  # The model's reply could not be used, or the question could not be sent.


class Reply(pydantic.BaseModel):
    outcome: Outcome
    text: str
    cited: list[UUID] = []  # Documents.
    seconds: float | None = None
    claims_shown: int = 0
    claims_removed: int = 0
    claims_judged: int = 0
    claims_unsupported: int = 0
    tokens: int = 0
    cost: float = 0
    judging_cost: float = 0


def variants(ideas: frozenset[Idea]) -> dict[str, frozenset[Idea]]:
    return {AS_ASKED: ideas} | ({UNRERANKED: ideas - {Idea.RERANK}} if Idea.RERANK in ideas else {})


def score_answer(user: User, collection: Collection, case: Case, ideas: frozenset[Idea]) -> Reply:
    clear_caches()
    started = time.perf_counter()
    answer, used_llm = _unrecorded_answer(user, collection, case, ideas)
    seconds, record = time.perf_counter() - started, answer.record
    reply = Reply(
        outcome=_outcome(answer, case),
        text=answer.error.message if answer.error else answer.answer,
        cited=sorted({citation.document_id for citation in answer.citations}),
        seconds=round(seconds, 4),
        claims_shown=record.passed,
        claims_removed=record.removed,
        tokens=answer.usage.prompt_tokens + answer.usage.completion_tokens,
        cost=answer.usage.cost,
    )
    if used_llm:
        judge = Chat()
        verdicts = [is_supported(judge, claim) for claim in answer.claims]
        reply.claims_judged = len(verdicts) - verdicts.count(None)
        reply.claims_unsupported, reply.judging_cost = verdicts.count(False), judge.usage.cost
    return reply


@transaction.atomic
def _unrecorded_answer(
    user: User, collection: Collection, case: Case, ideas: frozenset[Idea]
) -> tuple[ShownAnswer, bool]:
    """The answer, and whether the LLM may be used. It is stored like any other, and never committed."""
    answer = Answer.objects.create(
        conversation=Conversation.objects.create(author=user), question=case.question
    )
    inquiry, writer = understand(case.question, case.scope(user, collection), ideas=ideas), Writer(answer)
    try:
        write_answer(inquiry, writer)
    except FAULTS_OF_ONE_CALL as error:
        writer.fail(error)
    outcome = present(user, answer), inquiry.may_use_llm
    transaction.set_rollback(True)
    return outcome


def _outcome(answer: ShownAnswer, case: Case) -> Outcome:
    if answer.error:
        return Outcome.FAILED
    if answer.status == AnswerStatus.NOT_FOUND:
        return Outcome.DECLINED
    return Outcome.RIGHT if is_right(answer.text, case.answers) else Outcome.WRONG
