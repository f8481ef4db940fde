"""Finds the sentence that answers.

The reader sees whether a sentence has the kind of thing that is asked for, and the reranker whether it is
about what is asked. Each errs where the other does not, so their logits are added up.
"""

import heapq
import re
from collections.abc import Sequence

from django.conf import settings

from answers.extractive.marking import with_mark
from answers.extractive.question import Question, has_number, subject_terms
from answers.extractive.statements import Statement
from answers.gate.evidence import language_of
from answers.gate.negation import is_negated
from foundation.inference.runtime import relevance
from retrieval.passages import Passage
from retrieval.ranking.reader import heading_of, read

MOST_READ = 3  # Passages.
NEARLY_AS_RELEVANT = 6
MOST_JUDGED = 3  # Sentences.
# What each sign counts, beside the reader's margin.
SENTENCE_WEIGHT, SHARE_WEIGHT, OUTRIGHT_WEIGHT, RANK_WEIGHT = 1.3, 6, 6, 3
LEAST_CONFIDENCE = 7
LOWEST_MARGIN = -7  # Below it, the reader is as often put off by the wording as by the facts.
UNREAD_MARGIN = 3  # Where the reader has nothing to point at.
LEAST_WITHOUT_READER = 2
# A table's caption, or figures without a word, such as a chart's.
_SAYS_NOTHING = re.compile(r"^Table \d+[:.]|^(?!.*[^\W\d]{2})")


def by_reader(question: Question, passages: Sequence[Passage]) -> Statement | None:
    passages = _nearly_best(passages)[:MOST_READ]
    margins = _margins(question, passages)
    likeliest = heapq.nlargest(
        MOST_JUDGED,
        (statement for statement in margins if _could_answer(statement, question)),
        key=lambda s: margins[s] + 1.5 * _relevance(s.passage) + 12 * question.share_in(s.text, "en"),
    )
    logits = relevance(
        settings.RERANKER,
        question.text,
        [heading_of(s.passage, question.text) + s.as_meant for s in likeliest],
    )
    confidence = {
        statement: max(margins[statement], LOWEST_MARGIN)
        + SENTENCE_WEIGHT * logit
        + SHARE_WEIGHT * question.share_in(statement.with_context, "en")
        + OUTRIGHT_WEIGHT * question.is_settled_by(statement.before_the_answer)
        - RANK_WEIGHT * passages.index(statement.passage)
        for statement, logit in zip(likeliest, logits, strict=True)
    }
    return _best(confidence, LEAST_CONFIDENCE)


def by_reranker(question: Question, passages: Sequence[Passage]) -> Statement | None:
    """For the languages that the reader cannot read."""
    statements = [Statement(p, span) for p in _nearly_best(passages)[:2] for span in p.sentences]
    statements = [each for each in statements if not (each.is_heading or each.is_question)]
    logits = relevance(settings.MULTILINGUAL_RERANKER, question.text, [s.text for s in statements])
    scores = {
        s: logit
        + _relevance(s.passage) / 2
        + SHARE_WEIGHT * question.share_in(s.with_context, language_of(s.passage))
        for s, logit in zip(statements, logits, strict=True)
    }
    best = _best(scores, LEAST_WITHOUT_READER)
    return best and with_mark(best, question)


def _best(scores: dict[Statement, float], least: float) -> Statement | None:
    return max((s for s, score in scores.items() if score > least), key=scores.__getitem__, default=None)


def _margins(question: Question, passages: Sequence[Passage]) -> dict[Statement, float]:
    if question.has_short_answer:
        return {Statement(r.passage, r.sentence, r.answer): r.margin for r in read(question.text, passages)}
    statements = [Statement(passage, span) for passage in passages for span in passage.sentences]
    # With no reader to vouch for it, a sentence may lack one of the question's words at most.
    near = (s for s in statements if len(question.terms("en") - subject_terms(s.with_context, "en")) <= 1)
    return {statement: UNREAD_MARGIN for statement in near if not statement.is_heading}


def _could_answer(statement: Statement, question: Question) -> bool:
    only_repeats = statement.answer and subject_terms(statement.marked, "en") <= question.terms("en")
    return not (
        only_repeats
        or statement.is_question
        or _SAYS_NOTHING.search(statement.text)
        or (statement.text.endswith(":") and not (question.wants_number and statement.answer))
        or (question.wants_number and not has_number(statement.marked))
        or (question.is_negated and not is_negated(statement.as_meant, "en"))
        or (question.has_short_answer and question.is_about_another(statement.text))
        or question.needs_calculation(statement.text)
        or question.needs_ranking(statement.with_context)
    )


def _nearly_best(passages: Sequence[Passage]) -> list[Passage]:
    least = max(map(_relevance, passages), default=0) - NEARLY_AS_RELEVANT
    return [passage for passage in passages if _relevance(passage) > least]


def _relevance(passage: Passage) -> float:
    return passage.relevance or 0
