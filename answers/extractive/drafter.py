"""Chooses the sentence or the table cell that answers, or declines."""

from collections.abc import Sequence

from answers.claims import Claim
from answers.extractive.fields import field_value
from answers.extractive.question import Question
from answers.extractive.replies import ready_reply, section_on
from answers.extractive.sentences import by_reader, by_reranker
from answers.extractive.statements import LONGEST_ANSWER, Statement
from answers.gate.evidence import language_of
from ingestion.text.language import detect_language
from retrieval.passages import Passage
from retrieval.search import Results

LEAST_RELEVANCE = -6


def draft(question: str, results: Results) -> list[Claim]:
    """No claim means NOT FOUND."""
    asked = Question.of(results.query or question)
    passages = results.more_relevant_than(LEAST_RELEVANCE)
    if not passages:
        return []
    prose = [passage for passage in passages if passage.sentences]
    section = section_on(asked, prose)
    reply = ready_reply(asked, prose) or (section if asked.is_topic else [])
    if not reply and (found := _found(asked, prose, {detect_language(question), passages[0].language})):
        return _in_context(asked, found)
    return _as_many_as_fit([each.claim(asked) for each in reply or section])


def _found(question: Question, passages: Sequence[Passage], languages: set[str]) -> Statement | None:
    if field := field_value(question, passages):
        return field
    if languages <= {"", "en"}:
        return by_reader(question, [passage for passage in passages if language_of(passage) == "en"])
    return by_reranker(question, passages)


def _in_context(question: Question, found: Statement) -> list[Claim]:
    """After what it needs to be understood."""
    if lead_in := found.lead_in():
        return [lead_in.claim(question), found.claim(question)]
    return _as_many_as_fit([each.claim(question) for each in (found, found.antecedent()) if each])[::-1]


def _as_many_as_fit(claims: list[Claim]) -> list[Claim]:
    while len(claims) > 1 and sum(len(claim.text) for claim in claims) > LONGEST_ANSWER:
        claims = claims[:-1]
    return claims
