"""Entailment lets a sentence drop "only if" or turn "at most" round. Two more questions to the model notice that."""

from collections.abc import Iterator

from answers.gate.entailment import CONTRADICTED, SURELY, judge
from answers.gate.evidence import Evidence
from answers.gate.figures import figures_in
from answers.sentences import subject_terms
from ingestion.text.blocks import Kind
from retrieval.text.lines import as_prose

# A sentence that sets two cases side by side denies the first of these too, but seldom the second.
_PROBES = ("In all cases, {}.", "No matter what, {}.")


def loses_a_limit(model: str, statement: str, evidence: Evidence, granted: str) -> bool:
    """`granted` is what the reader has in mind already, such as the question."""
    prose = [line for line in evidence.lines if line.kind is not Kind.TABLE]
    if not prose:
        return False
    source = as_prose(line.meaning for line in evidence.in_order() if line in prose)
    said, asked, quoted = (subject_terms(x, prose[0].passage.language) for x in (statement, granted, source))
    dropped = quoted - said
    is_the_askers_case = 3 * len(dropped & asked) > len(dropped)
    nearest = max(prose, key=lambda line: len(said & subject_terms(line.meaning, line.passage.language)))
    bounds = list(_reworded_bounds(statement, nearest.meaning))
    # A contradiction holds both ways, and the model often sees it in just one.
    if any(judge(model, statement, bound).contradiction > CONTRADICTED for bound in bounds):
        return True
    probes = _PROBES[: 1 if bounds else None]
    may_have = (dropped or bounds) and not is_the_askers_case
    return bool(may_have) and all(_denies(model, source, statement, probe) for probe in probes)


def _denies(model: str, source: str, statement: str, probe: str) -> bool:
    """The source denies that it holds always, and the statement itself does not."""
    always = probe.format(statement[:1].lower() + statement[1:].rstrip("."))
    is_denied = judge(model, source, always).contradiction > SURELY
    return is_denied and judge(model, statement, always).contradiction < CONTRADICTED


def _reworded_bounds(statement: str, source: str) -> Iterator[str]:
    """The source up to each number that has other words before it than in the statement."""
    for figure in figures_in(statement, ""):
        ours, theirs = (text.split(figure.text) for text in (statement, source))
        is_reworded = all(ours[0].casefold().split()[-1:] != t.casefold().split()[-1:] for t in theirs[:-1])
        if theirs[1:] and is_reworded and not (figure.is_year or figures_in(theirs[0], "")):
            yield theirs[0] + figure.text + " ".join(theirs[1].split(" ")[:2])
