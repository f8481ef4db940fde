"""Searches for each sentence's evidence, and has the gate judge it. Nothing is stored."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from django.contrib.auth.models import User
from pydantic import BaseModel, Field

from answers.claims import Claim, Passed, Reason, Refused
from answers.conversations.citing import Numbers, citations_of
from answers.conversations.presenting import Readable
from answers.conversations.shown import ShownCitation
from answers.gate.checking import Gate
from foundation.admission import searches
from retrieval.ideas import ALL_IDEAS, Idea
from retrieval.ranking.rerank import logits_of
from retrieval.scope import Scope
from retrieval.search import search
from retrieval.text.lines import as_prose, headings_of, labelled

PASSAGES = 3
# The reranker's logit. An entailment model finds a contradiction between any two unrelated sentences.
SAME_SUBJECT = 0.0


class Verdict(StrEnum):
    SUPPORTED = "supported"
    CONTRADICTED = "contradicted"
    NOT_FOUND = "not_found"


class Checked(BaseModel):
    text: str
    verdict: Verdict
    reason: str = Field(description="Why it is not supported.")
    citations: list[ShownCitation] = Field(description="What it was held against.")

    @property
    def label(self) -> str:
        return self.verdict.replace("_", " ").capitalize()


def check(user: User, scope: Scope, sentences: Sequence[str], question: str = "") -> Iterator[Checked]:
    """`question` is the one that the text answers, which tells what "yes" or "it" stands for."""
    numbers: Numbers = {}
    for sentence in sentences:
        with searches.turn():
            verdict = _verdict(scope, sentence, question)
        quotes = citations_of(verdict.excerpts, numbers)
        readable = Readable(user, quotes)
        citations = [readable.citation(quote, scope.day) for quote in quotes if quote in readable]
        if isinstance(verdict, Passed):
            yield Checked(text=sentence, verdict=Verdict.SUPPORTED, reason="", citations=citations)
        else:
            kind = Verdict.CONTRADICTED if verdict.reason is Reason.CONTRADICTED else Verdict.NOT_FOUND
            yield Checked(text=sentence, verdict=kind, reason=verdict.reason.value, citations=citations)


def _verdict(scope: Scope, sentence: str, question: str) -> Passed | Refused:
    ideas = ALL_IDEAS - {Idea.REWRITING, Idea.SHORTENING}
    results = search(scope, f"{question} {sentence}", PASSAGES, ideas)
    gate = Gate(question)
    gate.supply(results.passages)
    verdict = gate.check(Claim(sentence, tuple(results.passages[:1])))
    if isinstance(verdict, Refused) and verdict.excerpts:
        quoted = as_prose([*headings_of(verdict.excerpts[0].passage), *map(labelled, verdict.excerpts)])
        if logits_of(results.reranker, results.query, [quoted])[0] < SAME_SUBJECT:
            return Refused(Reason.NO_QUOTE)
    return verdict
