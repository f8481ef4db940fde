"""Chooses the sentence or the table cell that answers, or declines."""

from collections.abc import Sequence

from django.conf import settings

from answers.claims import Claim
from answers.extractive.lookup import Match, matches
from answers.extractive.marking import with_mark
from answers.extractive.question import Question, has_number
from answers.extractive.statements import LONGEST_ANSWER, Statement
from answers.gate.evidence import language_of
from ingestion.language import detect_language
from rag_project.foundation.inference.runtime import relevance
from retrieval.passages import Passage
from retrieval.reader import Reading, read
from retrieval.search import Results

LEAST_RELEVANCE = -3
NEARLY_AS_RELEVANT = 4
MOST_READ = 4
LEAST_MARGIN = 1
SURE_CELL = 0.75
LEAST_SENTENCE = -3
W_REL = 2
W_SHARE = 5
CLOSE = 0


def draft(question: str, results: Results) -> list[Claim]:
    """No claim means NOT FOUND."""
    asked = Question(results.query or question)
    passages = results.more_relevant_than(LEAST_RELEVANCE)
    if not passages:
        return []
    cell = next(iter(matches(asked, passages)), None)
    if cell and _is_sure(cell, asked):
        return _as_many_as_fit(cell.claims)
    best = [p for p in passages if _relevance(p) > _relevance(passages[0]) - NEARLY_AS_RELEVANT]
    best = [passage for passage in best if passage.sentences]
    if {detect_language(question), passages[0].language} <= {"", "en"}:
        return _by_reader(asked, [p for p in best if language_of(p) == "en"][:MOST_READ])
    return _by_reranker(asked, best[:2])


def _is_sure(match: Match, question: Question) -> bool:
    return match.row_named >= 0.7 and match.explained >= SURE_CELL and not question.wants_explanation


def _by_reader(question: Question, passages: Sequence[Passage]) -> list[Claim]:
    readings = [reading for reading in read(question.text, passages) if _is_credible(reading, question)]
    if not readings:
        return []
    best = _statement(max(readings, key=lambda r: r.margin + W_REL * _relevance(r.passage)))
    claims = [best.claim(question)]
    if before := best.antecedent():
        return _as_many_as_fit([*claims, before.claim(question)])[::-1]
    return claims


def _statement(reading: Reading) -> Statement:
    return Statement(reading.passage, reading.sentence, reading.answer)


def _is_credible(reading: Reading, question: Question) -> bool:
    statement = _statement(reading)
    if question.wants_number and not has_number(statement.marked):
        return False
    return reading.margin > LEAST_MARGIN and not question.needs_calculation(statement.text)


def _by_reranker(question: Question, passages: Sequence[Passage]) -> list[Claim]:
    statements = [Statement(passage, span) for passage in passages for span in passage.sentences]
    logits = relevance(settings.MULTILINGUAL_RERANKER, question.text, [s.text for s in statements])
    scores = {
        s: logit + _relevance(s.passage) + W_SHARE * question.share_in(s.text, language_of(s.passage))
        for s, logit in zip(statements, logits, strict=True)
        if logit > LEAST_SENTENCE
    }
    return [with_mark(max(scores, key=scores.__getitem__), question).claim(question)] if scores else []


def _as_many_as_fit(claims: list[Claim]) -> list[Claim]:
    while len(claims) > 1 and sum(len(claim.text) for claim in claims) > LONGEST_ANSWER:
        claims = claims[:-1]
    return claims


def _relevance(passage: Passage) -> float:
    return passage.relevance or 0
