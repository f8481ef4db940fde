"""Gives a list whole, where the question names its heading or the sentence that introduces it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from answers.extractive.question import Question, subject_terms
from answers.gate.evidence import language_of
from answers.gate.negation import is_negated
from answers.inquiry import Inquiry
from answers.kinds.lines import REACH, Line, lines_around, lists_in, show_lines
from answers.models import AnswerKind
from ingestion.text.blocks import Kind
from ingestion.text.sentences import sentence_spans
from retrieval.passages import Passage
from retrieval.search import Results

LEAST_RELEVANCE = -2
# Shares of the question's subject: in the list's own introduction, and with the names above that.
LEAST_INTRODUCED, LEAST_EXPLAINED = 0.5, 0.75
LEAST_HEADING_NAMED = 0.6
_ASKS_FOR_ONE = re.compile(r"what(?: is| was|['’]s) the\b", re.IGNORECASE)


def give_list(inquiry: Inquiry, results: Results) -> bool:
    question = Question(results.query)
    if inquiry.chat or not question.may_want_list:
        return False
    for found in results.more_relevant_than(LEAST_RELEVANCE)[:2]:
        for lead, *items in _introduced_lists(found):
            if _is_asked_for(lead, question):
                inquiry.writer.answer.kind = AnswerKind.LIST
                show_lines(inquiry, [lead, *items])
                if items[-1].passage.position - found.position >= REACH:
                    inquiry.writer.notice("This list may have more items. Open the source to see.")
                return True
    return False


def _introduced_lists(found: Passage) -> Iterator[list[Line]]:
    """Those that the passage has a part of, each after its introduction."""
    lines = lines_around(found) if any(part.kind == Kind.LIST for part in found.parts) else []
    for run in lists_in(lines):
        lead, last = lines[max(run.start - 1, 0)], lines[run[-1]]
        introduces = run.start and (lead.kind == Kind.HEADING or lead.text.endswith(":"))
        # A list below a table holds its footnotes.
        has_table = lead.passage.text[lead.start + len(lead.text) :].lstrip().startswith("|")
        if introduces and not has_table and lead.passage.position <= found.position <= last.passage.position:
            *_, (start, _) = sentence_spans(lead.text)
            yield [
                replace(lead, start=lead.start + start, text=lead.text[start:]),
                *lines[run.start : run.stop],
            ]


def _is_asked_for(lead: Line, question: Question) -> bool:
    passage, language = lead.passage, language_of(lead.passage)
    own = subject_terms(lead.text, language)
    names = "\n".join([passage.document, passage.title, passage.section, lead.text])
    return (
        question.share_in(lead.text, language) >= LEAST_INTRODUCED
        and question.share_in(names, language) >= LEAST_EXPLAINED
        and (
            lead.kind != Kind.HEADING or len(own & question.terms(language)) >= LEAST_HEADING_NAMED * len(own)
        )
        and (lead.kind == Kind.HEADING or not _ASKS_FOR_ONE.match(question.text))
        and question.is_negated == is_negated(lead.text, "en")
    )
