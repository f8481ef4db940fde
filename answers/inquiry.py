"""One question on its way to an answer: the steps that every kind of question shares."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from django.contrib.auth.models import User

from answers.claims import Claim
from answers.conversations.shown import ShownAnswer
from answers.conversations.writing import Writer
from answers.extractive import drafter as extractive
from answers.gate.checking import Gate
from answers.gate.verdicts import Passed, Refused
from answers.kinds.named_things import about_the_named, is_about_another
from answers.models import Answer
from foundation.llm import client
from retrieval.ideas import ALL_IDEAS, Idea
from retrieval.passages import Passage
from retrieval.scope import Scope
from retrieval.search import Results, search


class Inquiry:
    def __init__(
        self,
        answer: Answer,
        user: User,
        scope: Scope,
        follows_up: bool,
        ideas: frozenset[Idea] = ALL_IDEAS,
        earlier: Sequence[ShownAnswer | str] = (),
    ) -> None:
        self.user, self.scope, self.follows_up, self.ideas = user, scope, follows_up, ideas
        self.earlier = earlier  # As a caller that keeps its own history recounts it.
        self.question = answer.question  # Until a follow-up is spelled out.
        self.writer = Writer(answer)
        # With none, code alone answers, and no text leaves the machine.
        self.chat = client.Chat() if client.is_configured() and scope.llm_allowed else None

    def search(self, question: str) -> Results:
        """Without the passages that are about something other than what the question names."""
        with self.writer.timed("search"):
            results = search(self.scope, question, ideas=self.ideas)
            passages = about_the_named(results.query, results.passages, self.scope, several=bool(self.chat))
        for stage, seconds in results.timings.items():
            self.writer.add_time(f"search: {stage}", seconds)
        if results.usage:
            self.writer.add_usage(results.usage)
        self.writer.notice(results.notice)
        self.writer.nearest = self.writer.nearest or passages or results.passages
        return replace(results, passages=passages)

    def extract(self, question: str, results: Results) -> list[Passed]:
        """The local drafter's claims, less those about another thing than the question names."""
        if not results.passages:
            return []
        with self.writer.timed("draft"):
            claims = extractive.draft(question, results)
        passed = self.check(claims, results.passages)
        return [claim for claim in passed if not is_about_another(results.query, claim)]

    def check(self, claims: Iterable[Claim], passages: Sequence[Passage]) -> list[Passed]:
        """For claims that code drafted, which get no second attempt."""
        self.writer.supply(passages)
        with self.writer.timed("gate"):
            verdicts = list(map(Gate(passages, self.question).check, claims))
        refusals = [verdict for verdict in verdicts if isinstance(verdict, Refused)]
        self.writer.count_refusals(refusals)
        self.writer.answer.removed_count += len(refusals)
        return [verdict for verdict in verdicts if isinstance(verdict, Passed)]

    def needs_llm(self, task: str) -> None:
        cause = "a collection here does not allow it" if client.is_configured() else "none is set up"
        self.writer.notice(f"{task} needs an LLM, and {cause}. The best passages are shown instead.")
