"""Accounts for each number of a claim: a passage gives it, or a calculation from passages does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from answers.claims import Reason
from answers.gate.calculation import CONSTANTS, Calculation, Miscalculation, redo
from answers.gate.context import context_of, names_of
from answers.gate.evidence import Evidence, Finder
from answers.gate.figures import Fact, Figure, facts_in, figures_in
from answers.gate.naming import names_another_cell


class Worked(NamedTuple):
    """A calculation that code has redone, with the quoted numbers that went into it."""

    calculation: Calculation
    facts: list[Fact]

    def gives(self, figure: Figure) -> bool:
        """The figure may be in any scale that an operand stands for."""
        written_out = {max(fact.value.adjusted() // 3 * 3, 0) for fact in self.facts if not fact.excerpt.cell}
        powers = {0, 2} if figure.unit == "%" else {0, *written_out, *(fact.scale for fact in self.facts)}
        result = self.calculation.result
        return result is not None and any(figure.stands_for(result.scaleb(power)) for power in powers)


@dataclass
class Grounds:
    evidence: Evidence = field(default_factory=Evidence)
    results: list[Worked] = field(default_factory=list)  # Those that the claim rests on.
    fault: Reason | None = None


def grounds_for(
    finder: Finder, expressions: Sequence[str], question: str, earlier: Sequence[Worked]
) -> Grounds:
    """`earlier` are the results of the claims before this one, which it may repeat or calculate with."""
    grounds, facts = Grounds(), [fact for line in finder.lines for fact in facts_in(line)]
    asked = {abs(figure.value) for figure in figures_in(question, finder.language)}
    try:
        for expression in expressions:
            known = [*grounds.results, *earlier]
            grounds.results.append(_result(redo(expression), finder, facts, known, asked))
    except Miscalculation:
        return Grounds(fault=Reason.CALCULATION)
    # A sign needs no arithmetic, so the model judges such a sentence like any other.
    grounds.results = [
        each for each in grounds.results if 0 not in each.calculation.operands or each.facts[1:]
    ]
    for figure in figures_in(finder.claim, finder.language):
        same = [fact for fact in facts if fact.gives(figure, finder.claim)]
        # A year, or a number with letters after it, is more often part of a name than an amount.
        is_name = figure.is_year or re.search(rf"{re.escape(figure.text)}[A-Z]", finder.claim)
        if any(result.gives(figure) for result in grounds.results) or (is_name and _is_label(figure, finder)):
            continue
        if result := next((result for result in earlier if result.gives(figure)), None):
            grounds.results.append(result)
        elif same:
            fact = finder.likeliest(same)
            grounds.evidence.add(fact, _as_claimed(fact, figure, facts, bool(expressions)))
        elif not (_is_label(figure, finder) or (expressions and abs(figure.value) in asked | CONSTANTS)):
            grounds.fault = Reason.CALCULATION if expressions else Reason.NUMBER
    operands = [fact for result in grounds.results for fact in result.facts]
    stated = [fact for fact in facts if fact.excerpt in grounds.evidence.cells]
    used = {fact.excerpt for fact in (*stated, *operands)}
    unused = [fact for fact in facts if fact.excerpt not in used]
    if not grounds.fault and names_another_cell(finder.claim, stated, unused):
        grounds.fault = Reason.LABEL
    for fact in operands:
        grounds.evidence.add(fact)
    return grounds


def _result(
    calculation: Calculation, finder: Finder, facts: list[Fact], earlier: list[Worked], asked: set[Decimal]
) -> Worked:
    used: list[Fact] = []
    for operand in calculation.operands:
        figure = Figure("", operand, "")
        same = [fact for fact in facts if operand in _spellings(fact)]
        if operand in CONSTANTS | asked and (used or len(set(calculation.operands) - CONSTANTS - asked)):
            continue
        if same:
            used.append(finder.likeliest([fact for fact in same if fact not in used] or same))
        elif result := next(
            (r for r in earlier if r.gives(figure) or r.gives(figure._replace(unit="%"))), None
        ):
            used += result.facts
        elif operand not in CONSTANTS | asked:
            raise Miscalculation
    if not used:
        raise Miscalculation
    return Worked(calculation, used)


def _as_claimed(fact: Fact, figure: Figure, facts: list[Fact], tests_its_sign: bool) -> str:
    """A model cannot tell that "$1.6 billion" is 1,577 in millions, or that a unit is given in the first row alone."""
    column = names_of(fact.line, fact.excerpt)[1:2]
    units = {other.unit for other in facts if names_of(other.line, other.excerpt)[1:2] == column}
    if fact.value < 0 < figure.value or (tests_its_sign and fact.value > 0):
        return f"a {'negative' if fact.value < 0 else 'positive'} amount of {figure.text}"
    has_words = any(map(str.isalpha, fact.excerpt.text))  # The model must see those, as in "17 days".
    return figure.text if fact.scale or (figure.unit in units and not has_words) else ""


def _spellings(fact: Fact) -> set[Decimal]:
    """An operand may be in any of the usual scales, and a percentage may be a fraction."""
    powers = (
        (0, -2) if fact.unit == "%" else (0, fact.scale, *range(-3, -max(fact.value.adjusted(), 0) - 1, -3))
    )
    return {abs(fact.value).scaleb(power) for power in powers}


def _is_label(figure: Figure, finder: Finder) -> bool:
    """Whether it repeats a number from a title, a heading, a caption, or the name of a row or a column."""
    labels = {
        label
        for line in finder.lines
        for label in (
            *context_of(line).labels,
            str(line.passage.date.year) if line.passage.date else "",
            *(name for cell in line.cells if cell.cell for name in cell.cell),
        )
    }
    if figure.is_year:
        return any(figure.text in label for label in labels)
    return any(other.value == figure.value for label in labels for other in figures_in(label, ""))
