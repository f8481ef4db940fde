"""Entailment lets a sentence drop "only if" or turn "at most" round. Two more questions to the model notice that."""

from answers.gate.entailment import CONTRADICTED, judge
from answers.gate.evidence import Evidence
from answers.gate.figures import figures_in
from answers.lines import subject_terms
from ingestion.index.terms import words_of
from ingestion.text.blocks import Kind

SURELY = 0.8
_WORDS_OF_A_BOUND = 2  # Before a number.


def loses_a_limit(model: str, statement: str, evidence: Evidence, question: str) -> bool:
    prose = [line for line in evidence.lines if line.kind is not Kind.TABLE]
    if not prose:
        return False
    said, asked = (subject_terms(text, prose[0].passage.language) for text in (statement, question))
    source = max(
        prose, key=lambda line: len(said & subject_terms(line.meaning, line.passage.language))
    ).meaning
    if set(words_of(source.casefold())) <= set(words_of(statement.casefold())):
        return False
    dropped = subject_terms(source, prose[0].passage.language) - said
    is_the_askers_case = 3 * len(dropped & asked) > len(dropped)
    return _changes_a_bound(model, statement, source) or (
        not is_the_askers_case and _drops_a_condition(model, statement, source)
    )


def _drops_a_condition(model: str, statement: str, source: str) -> bool:
    """The source denies that it holds in all cases, and the statement itself does not."""
    always = f"In all cases, {statement[:1].lower()}{statement[1:]}"
    is_conditional = judge(model, source, always).contradiction > SURELY
    return is_conditional and judge(model, statement, always).contradiction < CONTRADICTED


def _changes_a_bound(model: str, statement: str, source: str) -> bool:
    """A contradiction holds both ways, and the model often sees it in just one."""
    openings = (
        " ".join([*statement.partition(figure.text)[0].split()[-_WORDS_OF_A_BOUND:], figure.text])
        for figure in figures_in(statement, "")
        if not figure.is_year
    )
    is_reworded = any(opening.casefold() not in source.casefold() for opening in openings)
    return is_reworded and judge(model, statement, source).contradiction > CONTRADICTED
