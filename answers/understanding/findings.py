"""Searches for a question. A follow-up is searched alone and with the earlier turns."""

from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from answers.understanding.clauses import parts_of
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

    @property
    def by_part(self) -> list["Findings"]:
        """Each part leans on the subject of what was asked before it, as a follow-up does."""
        parts = parts_of(self.alone.query)
        if len(parts) == 1:
            return [self]
        by_part = []
        for part in parts:
            before = self.in_context.query.rpartition(part)[0]
            in_context = f"{' '.join(subject_words(before))}, {part}" if before else part
            by_part.append(Findings(_asking(part, self.alone), _asking(in_context, self.in_context)))
        return by_part


def _asking(query: str, results: Results) -> Results:
    return replace(results, query=query, words=[word for word in results.words if word.text in query])


def find(inquiry: Inquiry) -> Findings:
    # An LLM that drafts can search in other words by itself, but it may need passages to tell their language.
    ideas = inquiry.ideas - ({Idea.REWRITING} if parse_query(inquiry.subject).is_english else set())
    if inquiry.intent is Intent.DOCUMENTS:
        return Findings(*[search(inquiry.scope, inquiry.subject, PASSAGES_FOR_A_LIST, ideas)] * 2)
    alone = search(inquiry.scope, inquiry.subject, ideas=ideas)
    follows_up = inquiry.turns and inquiry.subject
    return Findings(alone, search(inquiry.scope, inquiry.in_context, ideas=ideas) if follows_up else alone)
