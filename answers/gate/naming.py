"""Whether a claim calls a cell by its own row and column. The entailment model often lets a near name pass."""

from collections.abc import Sequence
from typing import NamedTuple

from answers.gate.context import names_of
from answers.gate.evidence import Evidence
from answers.gate.figures import Fact
from answers.sentences import subject_terms
from retrieval.text.excerpts import Excerpt
from retrieval.text.lines import Line


class _Naming(NamedTuple):
    said: set[str]  # The terms of a cell's names that the claim has.
    unsaid: set[str]  # The words of its row's name that the claim lacks.

    def is_better_than(self, other: "_Naming") -> bool:
        return self.said > other.said or (self.said == other.said and bool(other.unsaid) and not self.unsaid)


def names_another_cell(claim: str, stated: Sequence[Fact], unused: Sequence[Fact]) -> bool:
    """Whether a figure that the claim states has a neighbour that its words fit better."""
    return any(
        _naming(claim, other.line, other.excerpt).is_better_than(_naming(claim, fact.line, fact.excerpt))
        for fact in stated
        for other in unused
        if fact.excerpt.cell and other.excerpt.cell and other.line.passage == fact.line.passage
    )


def names_every_cell(claim: str, evidence: Evidence) -> bool:
    """Whether all of the evidence is cells, and the claim has the whole name of each one's row."""
    cells = {line: evidence.cells_of(line) for line in evidence.lines}
    return all(own and not _naming(claim, line, own[0]).unsaid for line, own in cells.items())


def _naming(claim: str, line: Line, cell: Excerpt) -> _Naming:
    said, row, *others = (
        subject_terms(text, line.passage.language) for text in (claim, *names_of(line, cell))
    )
    return _Naming(row.union(*others) & said, {term for term in row - said if term.isalpha()})
