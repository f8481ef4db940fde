"""Searches for a question. A follow-up is searched alone and with the earlier turns."""

from dataclasses import dataclass
from itertools import chain, zip_longest

from answers.understanding.inquiry import Inquiry
from answers.understanding.intents import Intent
from retrieval.ideas import Idea
from retrieval.passages import Passage
from retrieval.question.query import parse_query
from retrieval.search import Results, search

PASSAGES_FOR_A_LIST = 50


@dataclass(frozen=True)
class Findings:
    alone: Results
    in_context: Results  # The same, unless there are earlier turns.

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
    follows_up = inquiry.turns and inquiry.subject
    return Findings(alone, search(inquiry.scope, inquiry.in_context, ideas=ideas) if follows_up else alone)
