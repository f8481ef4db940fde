"""Whether a claim calls a cell by its own row and column. The entailment model often lets a near name pass."""

from collections.abc import Sequence

from answers.gate.context import names_of
from answers.gate.evidence import Evidence
from answers.gate.figures import Fact
from answers.sentences import subject_terms
from retrieval.text.excerpts import Excerpt
from retrieval.text.lines import Line


def names_another_cell(claim: str, stated: Sequence[Fact], unused: Sequence[Fact]) -> bool:
    """Whether a cell that the claim states has a neighbour that its words fit better."""
    return any(
        its_said > said or (its_said == said and its_unsaid < unsaid)
        for fact in stated
        for said, unsaid in [_naming(claim, fact.line, fact.excerpt)]
        for other in unused
        if other.excerpt.cell and other.line.passage == fact.line.passage
        for its_said, its_unsaid in [_naming(claim, other.line, other.excerpt)]
    )


def names_every_row(claim: str, evidence: Evidence) -> bool:
    return not any(_naming(claim, line, line.cells[0])[1] for line in evidence.lines if line.cells)


def _naming(claim: str, line: Line, cell: Excerpt) -> tuple[set[str], set[str]]:
    """The terms of the cell's names that the claim has, and the words of its row's name that the claim lacks."""
    said, row, *others = (
        subject_terms(text, line.passage.language) for text in (claim, *names_of(line, cell))
    )
    return row.union(*others) & said, {term for term in row - said if term.isalpha()}
