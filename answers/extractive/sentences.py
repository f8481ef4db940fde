"""Finds the sentence that answers.

The reader sees whether a sentence has the kind of thing that is asked for, and the reranker whether it is
about what is asked. Each errs where the other does not, so their logits are added up.
"""

import heapq
from collections.abc import Sequence

from django.conf import settings

from answers.extractive.marking import with_mark
from answers.extractive.question import Question, has_number, subject_terms
from answers.extractive.statements import Statement
from answers.gate.evidence import language_of
from answers.gate.negation import is_negated
from rag_project.foundation.inference.runtime import relevance
from retrieval.passages import Passage
from retrieval.reader import heading_of, read

MOST_READ = 3  # Passages.
NEARLY_AS_RELEVANT = 6
MOST_JUDGED = 3  # Sentences.
# What each sign counts, beside the reader's margin.
SENTENCE_WEIGHT, SHARE_WEIGHT, RANK_WEIGHT = 1.3, 6, 3
LEAST_CONFIDENCE = 6
LEAST_SENTENCE_LOGIT = -3  # Where the reranker decides alone.


def by_reader(question: Question, passages: Sequence[Passage]) -> Statement | None:
    passages = _nearly_best(passages)[:MOST_READ]
    margins = {Statement(r.passage, r.sentence, r.answer): r.margin for r in read(question.text, passages)}
    likeliest = heapq.nlargest(
        MOST_JUDGED,
        (statement for statement in margins if _could_answer(statement, question)),
        key=lambda s: margins[s] + 1.5 * _relevance(s.passage) + 12 * question.share_in(s.text, "en"),
    )
    logits = relevance(settings.RERANKER, question.text, [heading_of(s.passage) + s.text for s in likeliest])
    confidence = {
        statement: margins[statement]
        + SENTENCE_WEIGHT * logit
        + SHARE_WEIGHT * question.share_in(statement.with_context, "en")
        - RANK_WEIGHT * passages.index(statement.passage)
        for statement, logit in zip(likeliest, logits, strict=True)
    }
    return _best(confidence, LEAST_CONFIDENCE)


def by_reranker(question: Question, passages: Sequence[Passage]) -> Statement | None:
    """For the languages that the reader cannot read."""
    statements = [Statement(p, span) for p in _nearly_best(passages)[:2] for span in p.sentences]
    logits = relevance(settings.MULTILINGUAL_RERANKER, question.text, [s.text for s in statements])
    scores = {
        s: logit + _relevance(s.passage) + SHARE_WEIGHT * question.share_in(s.text, language_of(s.passage))
        for s, logit in zip(statements, logits, strict=True)
        if logit > LEAST_SENTENCE_LOGIT
    }
    return with_mark(max(scores, key=scores.__getitem__), question) if scores else None


def _could_answer(statement: Statement, question: Question) -> bool:
    return not (
        (question.wants_number and not has_number(statement.marked))
        or subject_terms(statement.marked, "en") <= question.terms("en")  # It only repeats the question.
        or (question.is_negated and not is_negated(statement.text, "en"))
        or question.needs_calculation(statement.text)
    )


def _nearly_best(passages: Sequence[Passage]) -> list[Passage]:
    least = max(map(_relevance, passages), default=0) - NEARLY_AS_RELEVANT
    return [passage for passage in passages if _relevance(passage) > least]


def _best(scores: dict[Statement, float], least: float) -> Statement | None:
    return max((s for s, score in scores.items() if score > least), key=scores.__getitem__, default=None)


def _relevance(passage: Passage) -> float:
    return passage.relevance or 0
