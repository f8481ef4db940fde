"""A question in, ranked passages out."""

import logging
import math
from dataclasses import dataclass, field, replace
from uuid import UUID

from django.conf import settings

from foundation.inference.memo import clear_memos
from foundation.llm import client
from foundation.llm.errors import ModelServerError
from foundation.llm.usage import Usage
from foundation.remote_models.permission import permitted
from retrieval.ideas import ALL_IDEAS, Idea
from retrieval.passages import Passage
from retrieval.question.query import Query, parse_query
from retrieval.question.rewriting import rewritten
from retrieval.ranking import rerank
from retrieval.ranking.first_stage import FirstStage
from retrieval.ranking.keyword import SubjectWord
from retrieval.ranking.variety import spread_out
from retrieval.scope import Scope
from retrieval.trace import Trace
from retrieval.vectors.questions import query_vector

FOUND_LITTLE = -4  # If no passage gets a better logit, other words are worth a try.
OTHER_LANGUAGE = (
    "The question is in another language than the documents. Ask in theirs, or have an administrator name "
    "an LLM, which translates questions."
)

logger = logging.getLogger(__name__)


@dataclass
class Results:
    passages: list[Passage]
    query: str  # The question as the models read it.
    named_documents: list[UUID] = field(default_factory=list)
    trace: Trace = field(default_factory=Trace)
    notice: str = ""  # Why nothing can match, or what the search had to do without.
    usage: Usage | None = None  # What rewriting the question took.
    words: list[SubjectWord] = field(default_factory=list)
    reranker: str = settings.RERANKER  # The one that reads the question and its best passages.

    @property
    def timings(self) -> dict[str, float]:
        return self.trace.timings

    def more_relevant_than(self, logit: float) -> list[Passage]:
        """Where the reranker read none, the first few have to do."""
        judged = [passage for passage in self.passages if passage.relevance is not None]
        return [p for p in judged if (p.relevance or 0) > logit] if judged else self.passages[:3]

    @property
    def best_relevance(self) -> float:
        """Neither good nor bad where the reranker read nothing."""
        if not self.passages:
            return -math.inf
        return max((p.relevance for p in self.passages if p.relevance is not None), default=0)


def search(scope: Scope, question: str, limit: int = 10, ideas: frozenset[Idea] = ALL_IDEAS) -> Results:
    trace = Trace()
    with permitted(scope.llm_allowed) as permit:
        results = _results(scope, question, limit, ideas, trace)
    notices = dict.fromkeys(filter(None, [results.notice, *trace.notices, *permit.notices]))
    return replace(results, notice=" ".join(notices))


def _results(scope: Scope, question: str, limit: int, ideas: frozenset[Idea], trace: Trace) -> Results:
    with trace.timed("scope"):
        query = parse_query(question, shorten=Idea.SHORTENING in ideas)
    results = _search(scope, query, limit, ideas, trace)
    if not (scope.extent.documents and query.asked):
        return results
    cannot_match = _cannot_match(scope, query)
    wanted = Idea.REWRITING in ideas and (cannot_match or results.best_relevance < FOUND_LITTLE)
    if wanted and scope.llm_allowed and client.is_configured() and client.can_send(query.text):
        return _with_rewriting(scope, query, limit, ideas, results, needed=cannot_match)
    return replace(results, notice=OTHER_LANGUAGE) if cannot_match else results


def clear_caches() -> None:
    """For measurements, none of which may come from a cache hit."""
    query_vector.cache_clear()
    clear_memos()


def _search(scope: Scope, query: Query, limit: int, ideas: frozenset[Idea], trace: Trace) -> Results:
    with scope.held_still():
        with trace.timed("scope"):
            if not (scope.extent.documents and query.asked):
                return Results([], query.asked, trace=trace)
        candidates = FirstStage(scope, query, limit, ideas, trace).run()
    with trace.timed("rerank"):
        passages = rerank.rerank(query, candidates) if Idea.RERANK in ideas else candidates.passages
    trace.note("rerank", {p.key: p.relevance for p in passages if p.relevance is not None})
    passages = (spread_out(passages) if Idea.VARIETY in ideas else passages)[:limit]
    trace.note("final", {passage.key: passage.score for passage in passages})
    results = Results(passages, candidates.wording, candidates.named_documents, trace, words=candidates.words)
    return replace(results, reranker=rerank.reranker_for(query, passages[: rerank.FIRST_FEW]))


def _cannot_match(scope: Scope, query: Query) -> bool:
    multilingual = any(embedder.multilingual for embedder in scope.embedders)
    return not (query.is_english or multilingual or query.language in scope.languages)


def _with_rewriting(
    scope: Scope, query: Query, limit: int, ideas: frozenset[Idea], first: Results, needed: bool
) -> Results:
    """The better of two searches. If the server fails, that is an error only where a translation was needed."""
    chat, trace = client.Chat(), Trace(first.timings)
    languages = sorted(scope.languages - {""})
    language = (
        query.language
        if query.language in languages
        else "en"
        if "en" in languages or not languages
        else languages[0]
    )
    try:
        with trace.timed("rewriting"):
            other = parse_query(rewritten(chat, query.text, language))
    except ModelServerError as error:
        if needed:
            raise
        logger.warning("A question could not be rewritten. %s", error.message)
        return replace(first, usage=chat.usage)
    second = _search(scope, other, limit, ideas, trace)
    return replace(
        second if needed or second.best_relevance > first.best_relevance else first, usage=chat.usage
    )
