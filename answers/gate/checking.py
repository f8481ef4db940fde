"""The gate's verdict on one claim, whoever wrote it. It has no off switch."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from uuid import UUID

from answers.claims import Claim, Passed, Reason, Refused
from answers.gate.calculation import IN_BRACES
from answers.gate.conditions import loses_a_limit
from answers.gate.entailment import CONTRADICTED, SURELY, judge, judge_for
from answers.gate.evidence import Finder
from answers.gate.numbers import Worked, grounds_for
from answers.gate.support import support_for
from answers.sentences import YES_OR_NO
from ingestion.text.blocks import Kind
from ingestion.text.language import detect_language
from retrieval.passages import Passage
from retrieval.text.excerpts import Excerpt
from retrieval.text.lines import MARKER, Line, headings_of, lines_of

LONGEST_CLAIM = 800  # Characters, unless they are the source's own.
_MARKUP = re.compile(r"!\[|\]\(|\]:|<[A-Za-z/!?]")
_QUESTION = re.compile(
    rf"(?!{MARKER.pattern}).*[?？؟]"
)  # It states nothing, unless as an item of a checklist.
_FINAL = (Reason.CONTRADICTED, Reason.CONDITION)


class Gate:
    """Checks the claims of one answer, in order."""

    def __init__(self, question: str = "") -> None:
        self._question = question
        self._supplied: dict[UUID, Passage] = {}
        self._results: list[Worked] = []
        self._said_of: dict[Line, str] = {}  # By the last claim.

    def supply(self, passages: Iterable[Passage]) -> None:
        self._supplied |= {passage.chunk_id: passage for passage in passages}

    def check(self, claim: Claim) -> Passed | Refused:
        cited = [claim.quote.passage] if claim.quote else list(claim.passages)
        if any(passage.chunk_id not in self._supplied for passage in cited):
            return Refused(Reason.UNKNOWN_PASSAGE)
        if claim.quote:
            return _check_copy(claim, claim.quote)
        if _MARKUP.search(claim.text + claim.lead_in):
            return Refused(Reason.MARKUP)
        if len(claim.text + claim.lead_in) > LONGEST_CLAIM or _QUESTION.fullmatch(claim.text):
            return Refused(Reason.UNRELATED)
        others = [passage for passage in self._supplied.values() if passage not in cited]
        verdict = self._check_against(claim, cited or others)
        # Writers leave a passage's number out, or give the wrong one.
        if isinstance(verdict, Refused) and verdict.reason not in _FINAL and cited and others:
            second = self._check_against(claim, [*cited, *others])
            return second if isinstance(second, Passed) or not verdict.excerpts else verdict
        return verdict

    def _check_against(self, claim: Claim, passages: Sequence[Passage]) -> Passed | Refused:
        text = IN_BRACES.sub("", claim.text)
        bullet = marker[0] if (marker := MARKER.match(text)) else ""
        sentence = text.removeprefix(bullet)
        if not claim.lead_in and (copy := _own_sentence(sentence, passages)):
            return Passed(bullet + copy.text, claim.marked, (copy,), layout=claim.layout)
        reply = YES_OR_NO.match(sentence)
        rest = sentence[reply.end() :] if reply else sentence
        statement = f"{claim.lead_in} {rest}".strip()
        language = detect_language(statement) or detect_language(self._question)
        finder = Finder(statement, passages, language)
        grounds = grounds_for(finder, IN_BRACES.findall(claim.text), self._question, self._results)
        finder.complete(evidence := grounds.evidence)
        if not evidence.lines:
            return Refused(Reason.NO_QUOTE)
        if not (model := judge_for({language, *(line.passage.language for line in evidence.lines)})):
            return Refused(Reason.LANGUAGE, evidence.quotes)
        found = support_for(model, finder, grounds, self._question)
        if isinstance(found, Refused):
            return found
        # A writer may split one sentence of the source in two, and give its condition in the first.
        granted = " ".join([self._question, *(self._said_of.get(line, "") for line in found.lines)])
        if not grounds.results and loses_a_limit(model, statement, found, granted):
            return Refused(Reason.CONDITION, found.quotes)
        if reply and self._question:
            # The model reads a yes-or-no question as the statement that it asks about.
            asked = "".join(self._question.partition("?")[:2])
            agrees, disagrees = judge(model, statement, asked)[:: 1 if reply["yes"] else -1]
            if disagrees > SURELY:
                return Refused(Reason.CONTRADICTED, found.quotes)
            if agrees < CONTRADICTED:  # It cannot tell, so the sentence is shown without that word.
                text = bullet + rest[:1].upper() + rest[1:]
        self._results += grounds.results
        self._said_of = dict.fromkeys(found.lines, statement)
        shown = "; ".join(dict.fromkeys(result.calculation.shown for result in grounds.results))
        return Passed(text, claim.marked * (claim.marked in text), found.quotes, shown, layout=claim.layout)


def _check_copy(claim: Claim, quote: Excerpt) -> Passed | Refused:
    """The source's own whole sentences, rows and headings need no model."""
    lines = [line for line in lines_of(quote.passage) if quote.start <= line.excerpt.start < quote.end]
    wholes = {quote.passage.text[first.excerpt.start : last.excerpt.end] for first in lines for last in lines}
    rows = {line.meaning for line in lines if line.cells}
    if quote.text not in wholes or claim.text not in {*wholes, *rows, *headings_of(quote.passage)} - {""}:
        return Refused(Reason.QUOTE_NOT_FOUND)
    placed = replace(quote, offset=lines[0].excerpt.offset)
    return Passed(claim.text, claim.marked, (placed,), layout=claim.layout)


def _own_sentence(sentence: str, passages: Sequence[Passage]) -> Excerpt | None:
    """A list's item is none: its heading may turn it into its opposite."""
    lines = (line for passage in passages for line in lines_of(passage))
    own = (line for line in lines if line.kind is Kind.PARAGRAPH and not line.leads_on)
    return next((line.excerpt for line in own if line.excerpt.text == sentence), None)
