"""Finds the question itself in a document, as in a FAQ, or its topic as a heading, and gives what follows."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from answers.extractive.question import Question, subject_terms
from answers.extractive.statements import Statement
from answers.gate.evidence import language_of
from ingestion.text.blocks import BLOCK_SEPARATOR
from retrieval.passages import Passage

LEAST_ALIKE = 0.75  # The share of their words that the two questions have in common.


def ready_reply(question: Question, passages: Sequence[Passage]) -> list[Statement]:
    def asks_the_same(statement: Statement) -> bool:
        if not statement.is_question:
            return False
        language, theirs = language_of(statement.passage), Question(statement.text)
        terms, asked = theirs.terms(language), question.terms(language)
        return theirs.form == question.form and len(terms & asked) > LEAST_ALIKE * len(terms | asked)

    return _after(asks_the_same, passages)


def section_on(question: Question, passages: Sequence[Passage]) -> list[Statement]:
    def heads_it(statement: Statement) -> bool:
        """A heading may also open its paragraph."""
        language = language_of(statement.passage)
        words = subject_terms(statement.text.lstrip("0123456789. "), language)
        return bool(words) and words == question.terms(language) and statement.opens_its_part

    return _after(heads_it, passages) if question.is_topic or question.wants_definition else []


def _after(is_opening: Callable[[Statement], bool], passages: Sequence[Passage]) -> list[Statement]:
    for passage in passages:
        statements = [Statement(passage, span) for span in passage.sentences]
        for index, statement in enumerate(statements):
            if is_opening(statement) and (following := _running_on(statements[index:])):
                return following
    return []


def _running_on(statements: list[Statement]) -> list[Statement]:
    """Those after the first, up to the next heading, question or table."""
    following = []
    for before, statement in pairwise(statements):
        skips_a_table = statement.sentence[0] - before.sentence[1] > len(BLOCK_SEPARATOR)
        if skips_a_table or statement.is_question or statement.is_heading:
            break
        following.append(statement)
    return following
