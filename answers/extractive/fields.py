"""Looks a value up among lines such as "Fax: 555 0199", as forms, letterheads and minutes have them."""

import re
from collections.abc import Iterator, Sequence

from answers.extractive.question import Question, has_number, subject_terms
from answers.extractive.statements import Statement
from answers.gate.evidence import language_of
from retrieval.passages import Passage

LEAST_EXPLAINED = 0.75  # The share of the rest of the question that the passage has.
_FIELD = re.compile(r"[^\w(]*(?P<label>[^\W\d][^:.]{1,40}?)\.? ?: (?P<value>[^:]{1,100})")
_TELEPHONE = re.compile(r"\b(?:tel|telephone)\b", re.IGNORECASE)
# A phone number is labelled "Phone", and an e-mail address "Email".
_KINDS_OF_VALUE = subject_terms("number address id name", "en")


def field_value(question: Question, passages: Sequence[Passage]) -> Statement | None:
    """Where a passage has the label twice, it takes a reader to choose."""
    for passage in passages if not question.wants_explanation else ():
        if len(found := list(_named_fields(question, passage))) == 1:
            return found[0]
    return None


def _named_fields(question: Question, passage: Passage) -> Iterator[Statement]:
    language = language_of(passage)
    asked = _terms(question.subject, language)
    names = "\n".join([passage.document, passage.title, passage.section])
    for sentence in passage.sentences:
        field = _FIELD.fullmatch(passage.text, *sentence)
        label = _terms(field["label"], language) if field else set()
        if field and label and label <= asked and (has_number(field["value"]) or not question.wants_number):
            rest = asked - label - _KINDS_OF_VALUE
            # Other fields of the passage tell whose this one is, and its sentences do not.
            fields = [passage.text[slice(*s)] for s in passage.sentences if passage.text[s[1] - 1] != "."]
            if len(rest & _terms("\n".join([names, *fields]), language)) >= LEAST_EXPLAINED * len(rest):
                yield Statement(passage, sentence, field.span("value"))


def _terms(text: str, language: str) -> set[str]:
    return subject_terms(_TELEPHONE.sub("phone", text), language)
