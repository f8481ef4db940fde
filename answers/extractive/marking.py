"""Marks the answer where no reader model can: the one date, number or name that the question lacks."""

import re
from dataclasses import replace

import regex

from answers.extractive.question import Question
from answers.extractive.statements import Statement
from answers.gate.evidence import language_of
from answers.gate.figures import mentions_in

_WHO = re.compile(r"\b(?:who|wer|wen|wem|quién|quem|chi|кто|кем|кого)\b|^qui\b", re.IGNORECASE)
_FULL_NAME = regex.compile(r"\p{Lu}[\p{L}-]+(?: \p{Lu}(?:\.|[\p{L}-]+))+")


def with_mark(statement: Statement, question: Question) -> Statement:
    """Where several would do, none is marked."""
    text, mentions = statement.text, mentions_in(statement.text, language_of(statement.passage))
    dates = [(date.start, date.end) for date in mentions.dates]
    if question.wants_time:
        spans = dates + [(figure.start, figure.end) for figure in mentions.figures if figure.is_year]
    elif question.wants_number:
        spans = [(figure.start, figure.end) for figure in mentions.figures if not figure.is_year]
    else:
        spans = [name.span() for name in _FULL_NAME.finditer(text)] if _WHO.search(question.text) else []
    new = [(start, end) for start, end in spans if text[start:end] not in question.text]
    if len(new) != 1:
        return statement
    shift = statement.sentence[0]
    return replace(statement, answer=(new[0][0] + shift, new[0][1] + shift))
