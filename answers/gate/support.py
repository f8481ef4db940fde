"""Whether the evidence that was found for a statement implies it."""

from answers.claims import Reason, Refused
from answers.gate.context import context_of
from answers.gate.entailment import CONTRADICTED, judge
from answers.gate.evidence import Evidence, Finder
from answers.gate.figures import codes_in, has_code, has_date
from answers.gate.naming import names_every_row
from answers.gate.numbers import Grounds
from answers.gate.premise import premise_of, trends_in
from answers.sentences import subject_terms
from ingestion.index.terms import terms_of
from ingestion.text.dates import dates_in

# The model may be less sure where code has matched each figure's name, and still less where it has matched each word.
ENTAILED, ENTAILED_BY_CELLS, ENTAILED_BY_WORDS = 0.92, 0.8, 0.4
DOUBTFUL, HOPELESS = 0.15, 0.98  # Contradictions. From the second on, more text could only hide it.
MOST_OWN_WORDS = 0.75  # Their share of a sentence that calculates.


def support_for(model: str, finder: Finder, grounds: Grounds, question: str) -> Evidence | Refused:
    statement, evidence = finder.claim, grounds.evidence
    if grounds.results:
        fault = grounds.fault or _inexact(statement, evidence)
        # No model knows what a result is called. So its words must lean on the asker's or the source's.
        if not fault and _own_share(statement, evidence, question) > MOST_OWN_WORDS:
            fault = Reason.UNRELATED
        # What is calculated from several rows, such as a ratio, may go either way.
        is_of_one_row = len({fact.line for result in grounds.results for fact in result.facts}) == 1
        trend = " ".join(trends_in(evidence, with_figures=False)) * is_of_one_row
        if trend and not fault and judge(model, trend, statement).contradiction > DOUBTFUL:
            fault = Reason.CONTRADICTED
        return Refused(fault, evidence.quotes) if fault else evidence
    faults, doubt = [], 0.0
    for attempt in (evidence, finder.widened(evidence)):
        entailment, contradiction = judge(model, premise_of(attempt, statement), statement)
        doubt = max(doubt, contradiction)
        least = _least_entailment(statement, attempt, question) if doubt < DOUBTFUL else ENTAILED
        fault = grounds.fault or _inexact(statement, attempt)
        if entailment >= least and not fault:
            return attempt
        # The model also sees contradictions in quotes that lack the figure because they are on something else.
        is_denied = contradiction > CONTRADICTED and not (fault and _own_share(statement, attempt, "") > 0.5)
        faults.append(Reason.CONTRADICTED if is_denied else fault or Reason.UNRELATED)
        if grounds.fault or contradiction > HOPELESS:
            break
    return Refused(faults[0], evidence.quotes)


def _least_entailment(statement: str, evidence: Evidence, question: str) -> float:
    if not names_every_row(statement, evidence):
        return ENTAILED
    if not _own_share(statement, evidence, question) and _keeps_the_order(statement, evidence, question):
        return ENTAILED_BY_WORDS
    return ENTAILED_BY_CELLS if all(map(evidence.cells_of, evidence.lines)) else ENTAILED


def _own_share(statement: str, evidence: Evidence, question: str) -> float:
    """The share of its words that neither the asker nor the quotes have."""
    language = evidence.lines[0].passage.language
    words = {term for term in subject_terms(statement, language) if term.isalpha()}
    return len(words - subject_terms(f"{question} {_source_of(evidence)}", language)) / (len(words) or 1)


def _keeps_the_order(statement: str, evidence: Evidence, question: str) -> bool:
    """The same words in another order may have other roles. Those of the question and of labels may go anywhere."""
    language = evidence.lines[0].passage.language
    prose = " ".join(line.meaning for line in evidence.in_order() if not line.cells)
    free = " ".join([question, *(label for line in evidence.lines for label in context_of(line).labels)])
    bound, source = (
        subject_terms(prose, language) - subject_terms(free, language),
        iter(terms_of(prose, language)),
    )
    return all(term in source for term in terms_of(statement, language) if term in bound)


def _inexact(statement: str, evidence: Evidence) -> Reason | None:
    source = _source_of(evidence)
    for date in reversed(dates_in(statement)):
        if not has_date(date, source):
            return Reason.NUMBER
        statement = statement[: date.start] + statement[date.end :]
    return None if all(has_code(code, source) for code in codes_in(statement)) else Reason.NAME


def _source_of(evidence: Evidence) -> str:
    return " ".join(
        text
        for line in evidence.in_order()
        for text in (*context_of(line).labels, line.meaning, str(line.passage.date or ""))
    )
