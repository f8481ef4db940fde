"""Chooses the sentence or the table cell that answers, or declines."""

from answers.claims import Claim
from answers.extractive.lookup import sure_match
from answers.extractive.question import Question
from answers.extractive.sentences import by_reader, by_reranker
from answers.extractive.statements import LONGEST_ANSWER
from answers.gate.evidence import language_of
from ingestion.language import detect_language
from retrieval.search import Results

LEAST_RELEVANCE = -6


def draft(question: str, results: Results) -> list[Claim]:
    """No claim means NOT FOUND."""
    asked = Question(results.query or question)
    passages = results.more_relevant_than(LEAST_RELEVANCE)
    if not passages:
        return []
    if cell := sure_match(asked, passages):
        return _as_many_as_fit(cell.claims)
    prose = [passage for passage in passages if passage.sentences]
    if {detect_language(question), passages[0].language} <= {"", "en"}:
        statement = by_reader(asked, [passage for passage in prose if language_of(passage) == "en"])
    else:
        statement = by_reranker(asked, prose)
    statements = filter(None, [statement, statement and statement.antecedent()])
    return _as_many_as_fit([each.claim(asked) for each in statements])[::-1]


def _as_many_as_fit(claims: list[Claim]) -> list[Claim]:
    while len(claims) > 1 and sum(len(claim.text) for claim in claims) > LONGEST_ANSWER:
        claims = claims[:-1]
    return claims
