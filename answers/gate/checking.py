"""The gate's verdict on one claim, whoever wrote it. It has no off switch."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from uuid import UUID

from answers.claims import Claim, Passed, Reason, Refused
from answers.gate.calculation import IN_BRACES
from answers.gate.conditions import SURELY, loses_a_limit
from answers.gate.context import context_of
from answers.gate.entailment import (
    CONTRADICTED,
    ENTAILED,
    ENTAILED_BY_CELLS,
    HOPELESS,
    UNCONTRADICTED,
    judge,
    judge_for,
)
from answers.gate.evidence import Evidence, Finder
from answers.gate.figures import codes_in, figures_in, has_code, has_date
from answers.gate.naming import names_every_cell
from answers.gate.numbers import Grounds, Worked, grounds_for
from answers.gate.premise import premise_of, trends_in
from answers.sentences import YES_OR_NO, subject_terms
from ingestion.text.blocks import Kind
from ingestion.text.dates import dates_in
from ingestion.text.language import detect_language
from retrieval.passages import Passage
from retrieval.text.excerpts import Excerpt
from retrieval.text.lines import MARKER, headings_of, lines_of

LONGEST_CLAIM = 800  # Characters, unless they are the source's own.
_MARKUP = re.compile(r"!\[|\]\(|\]:|<[A-Za-z/!?]")
_FINAL = (Reason.CONTRADICTED, Reason.CONDITION)


class Gate:
    """Checks the claims of one answer, in order."""

    def __init__(self, question: str = "") -> None:
        self._question = question
        self._supplied: dict[UUID, Passage] = {}
        self._results: list[Worked] = []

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
        if len(claim.text + claim.lead_in) > LONGEST_CLAIM:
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
        evidence = finder.complete(grounds.evidence)
        if not evidence.lines:
            return Refused(Reason.NO_QUOTE)
        if not (model := judge_for({language, *(line.passage.language for line in evidence.lines)})):
            return Refused(Reason.LANGUAGE, evidence.quotes)
        found = self._support(model, finder, evidence, grounds)
        if isinstance(found, Refused):
            return found
        if reply and self._question:
            # The model reads a yes-or-no question as the statement that it asks about.
            agrees, disagrees = judge(model, statement, self._question)[:: 1 if reply["yes"] else -1]
            if disagrees > SURELY:
                return Refused(Reason.CONTRADICTED, found.quotes)
            if agrees < CONTRADICTED:  # It cannot tell, so the sentence is shown without that word.
                text = bullet + rest[:1].upper() + rest[1:]
        self._results += grounds.results
        shown = "; ".join(dict.fromkeys(result.calculation.shown for result in grounds.results))
        return Passed(text, claim.marked * (claim.marked in text), found.quotes, shown, layout=claim.layout)

    def _support(
        self, model: str, finder: Finder, evidence: Evidence, grounds: Grounds
    ) -> Evidence | Refused:
        """The evidence that implies the statement, or why there is none."""
        statement = finder.claim
        if grounds.results:
            fault = grounds.fault or _inexact(statement, evidence) or self._foreign_words(statement, evidence)
            trends = [] if fault else list(trends_in(evidence, with_figures=False))
            # With two, it is of a ratio, which may go either way.
            if len(trends) == 1 and judge(model, trends[0], statement).contradiction > SURELY:
                fault = Reason.CONTRADICTED
            return Refused(fault, evidence.quotes) if fault else evidence
        refusals = []
        for attempt in (evidence, finder.widened(evidence))[: 1 if grounds.fault else 2]:
            judgment = judge(model, premise_of(attempt, statement), statement)
            is_matched = judgment.contradiction < UNCONTRADICTED and names_every_cell(statement, attempt)
            least = ENTAILED_BY_CELLS if is_matched else ENTAILED
            if judgment.contradiction > CONTRADICTED:
                refusals.append(Refused(Reason.CONTRADICTED, attempt.quotes))
                if judgment.contradiction > HOPELESS:
                    break
            elif (fault := grounds.fault or _inexact(statement, attempt)) or judgment.entailment < least:
                refusals.append(Refused(fault or Reason.UNRELATED, attempt.quotes))
            elif loses_a_limit(model, statement, attempt, self._question):
                return Refused(Reason.CONDITION, attempt.quotes)
            else:
                return attempt
        return refusals[0]

    def _foreign_words(self, statement: str, evidence: Evidence) -> Reason | None:
        """No model knows what a result is called. So its words must lean on the asker's or the source's."""
        language = evidence.lines[0].passage.language
        words = {term for term in subject_terms(statement, language) if term.isalpha()}
        known = subject_terms(f"{self._question} {_source_of(evidence)}", language)
        return Reason.UNRELATED if 4 * len(words & known) < len(words) else None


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


def _source_of(evidence: Evidence) -> str:
    return " ".join(
        text
        for line in evidence.in_order()
        for text in (*context_of(line).labels, line.meaning, str(line.passage.date or ""))
    )


def _inexact(statement: str, evidence: Evidence) -> Reason | None:
    source = _source_of(evidence)
    # A number does not count if it is only in the introduction of another list.
    stated, sourced = ({figure.value for figure in figures_in(text, "")} for text in (statement, source))
    strays = (line.meaning for line in evidence.lines if line not in evidence.in_order())
    if any(figure.value in stated - sourced for text in strays for figure in figures_in(text, "")):
        return Reason.NUMBER
    for date in reversed(dates_in(statement)):
        if not has_date(date, source):
            return Reason.NUMBER
        statement = statement[: date.start] + statement[date.end :]
    return None if all(has_code(code, source) for code in codes_in(statement)) else Reason.NAME
