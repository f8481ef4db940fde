"""Searches for a question. A follow-up is searched alone and with the earlier turns."""

from dataclasses import dataclass
from itertools import chain, zip_longest

from answers.understanding.clauses import is_one_task, parts_of
from answers.understanding.inquiry import Inquiry
from answers.understanding.intents import Intent
from retrieval.ideas import Idea
from retrieval.passages import Passage
from retrieval.question.query import parse_query, subject_words
from retrieval.search import Results, search

PASSAGES_FOR_A_LIST = 50


@dataclass(frozen=True)
class Findings:
    alone: Results
    in_context: Results  # The same, unless there are earlier turns, or a frame around the subject.

    @property
    def searches(self) -> list[Results]:
        """The one that found more first."""
        both = [self.alone] if self.alone is self.in_context else [self.in_context, self.alone]
        return sorted(both, key=lambda results: -results.best_relevance)

    @property
    def passages(self) -> list[Passage]:
        """The searches take turns."""
        merged: dict[object, Passage] = {}
        for passage in filter(None, chain(*zip_longest(*(results.passages for results in self.searches)))):
            merged.setdefault(passage.key, passage)
        return list(merged.values())


def find(inquiry: Inquiry) -> Findings:
    # An LLM that drafts can search in other words by itself, but it may need passages to tell their language.
    ideas = inquiry.ideas - ({Idea.REWRITING} if parse_query(inquiry.subject).is_english else set())
    if inquiry.intent is Intent.DOCUMENTS:
        return Findings(*[search(inquiry.scope, inquiry.subject, PASSAGES_FOR_A_LIST, ideas)] * 2)
    alone = search(inquiry.scope, inquiry.subject, ideas=ideas)
    has_context = inquiry.subject not in ("", inquiry.in_context)
    return Findings(alone, search(inquiry.scope, inquiry.in_context, ideas=ideas) if has_context else alone)


def find_by_part(inquiry: Inquiry, whole: Findings) -> list[Findings]:
    """Each part of a question leans on the subject of the parts before it, as a follow-up does."""
    parts = parts_of(whole.alone.query)
    if len(parts) == 1 or inquiry.intent is not Intent.ANSWER or is_one_task(inquiry.question):
        return [whole]
    by_part = []
    for before, part in enumerate(parts):
        subject = " ".join(subject_words(" ".join(parts[:before])))
        turns = [*inquiry.turns, subject] if subject else inquiry.turns
        by_part.append(
            find(Inquiry(part, inquiry.scope, turns, inquiry.ideas - {Idea.REWRITING}, subject=part))
        )
    return by_part
