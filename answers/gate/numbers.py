"""Finds each number and date of a claim in its evidence, or else in its calculation."""

from dataclasses import dataclass, field

from answers.gate.calculation import Calculation, Miscalculation, redo
from answers.gate.dates import Date
from answers.gate.evidence import Fact, Source, has_decimal_commas
from answers.gate.figures import Figure, Mentions, mentions_in
from answers.gate.matching import Wording, matches, matches_label
from answers.gate.statements import Statement, is_misplaced, statement_of, statements_in
from answers.gate.verdicts import Reason, Refused
from answers.gate.words import content_terms


@dataclass
class Grounds:
    """Where a claim's numbers came from."""

    facts: list[Fact] = field(default_factory=list)
    calculation: str = ""


def grounds_for(claim: Wording, calculation: str, sources: list[Source]) -> Grounds | Refused:
    decimal_comma = has_decimal_commas(sources[0].passage)
    verdict = _Numbers(claim, mentions_in(claim.text, claim.language, decimal_comma), sources).check(
        calculation
    )
    if isinstance(verdict, Refused) and claim.translated:  # It may write numbers as its own language does.
        return _Numbers(claim, mentions_in(claim.text, claim.language), sources).check(calculation)
    return verdict


class _Numbers:
    def __init__(self, claim: Wording, mentions: Mentions, sources: list[Source]) -> None:
        self.claim, self.sources = claim, sources
        self.facts = [fact for source in sources for fact in source.facts]
        self.labels = [figure for source in sources for figure in source.label_figures]
        self.dates = [date for source in sources for date in source.dates]
        self.mentions = mentions.with_labels(self._is_label)
        self.whole = statement_of(claim.text, self.mentions, claim.language)
        self.statements = statements_in(claim.text, self.mentions, claim.language)

    def check(self, expression: str) -> Grounds | Refused:
        for date in self.mentions.dates:
            if not self._has_date(date):
                return Refused(Reason.NUMBER, self.claim.text[date.start : date.end])
        grounds, calculation = Grounds(), self._redone(expression)
        for figure in self.mentions.figures:
            found = self._facts_for(figure)
            if isinstance(found, list):
                grounds.facts += found
            elif calculation and calculation.gives(figure, self.claim):
                grounds.facts += calculation.operands
                grounds.calculation = calculation.shown
            else:
                reason = Reason.CALCULATION if any(map(str.isdigit, expression)) else found
                return Refused(reason, self.claim.text[figure.start : figure.end])
        return grounds

    def _redone(self, expression: str) -> Calculation | None:
        try:
            return redo(expression, self._best_first(self.facts, self.whole))
        except Miscalculation:
            return None

    def _has_date(self, date: Date) -> bool:
        """A table's header may give the day once, and the years under it."""
        years = {int(label.amount) for label in self.labels if label.is_year}
        return any(
            date.falls_on(other)
            and (date.year in (None, other.year) or (other.year is None and date.year in years))
            for other in self.dates
        )

    def _is_label(self, figure: Figure) -> bool:
        """Whether it repeats a number from a title, a heading, or a row's or column's name."""
        if figure.is_year and figure.amount in {date.year for date in self.dates}:
            return True
        if not any(matches_label(figure, self.claim, label) for label in self.labels):
            return False
        values = [fact for fact in self.facts if not fact.excerpt.cell or fact.excerpt.cell.row_label]
        is_also_a_value = any(matches(figure, self.claim, fact) for fact in values)
        return figure.is_year or not is_also_a_value or self._repeats_its_label(figure)

    def _repeats_its_label(self, figure: Figure) -> bool:
        """With the word before it, as "Bolt 12" does in a row that also has 12 in stock."""
        before = self.claim.text[: figure.start].split()[-1:]
        words = " ".join([*before, self.claim.text[figure.start : figure.end]])
        return bool(before) and any(words in label for source in self.sources for label in source.own_labels)

    def _facts_for(self, figure: Figure) -> list[Fact] | Reason:
        """The fact that the figure repeats. None is needed for a label."""
        if figure.is_label:
            return []
        claimed = next(
            (statement for statement in self.statements if figure in statement.figures), self.whole
        )
        same = self._best_first([fact for fact in self.facts if matches(figure, self.claim, fact)], claimed)
        if fitting := [fact for fact in same if self._fits(figure, claimed, fact)]:
            return fitting[:1]
        return Reason.MISPLACED_NUMBER if same else Reason.NUMBER

    @staticmethod
    def _best_first(facts: list[Fact], claimed: Statement) -> list[Fact]:
        return sorted(facts, key=lambda fact: -len(fact.statement.about & claimed.about))

    def _fits(self, figure: Figure, claimed: Statement, fact: Fact) -> bool:
        roles = {claimed.roles.get(figure), fact.statement.roles.get(fact.figure)}
        if len(roles - {None}) == 2 or self._is_borrowed(fact):
            return False
        rivals = fact.rivals + self._rivals_in_other_quotes(fact)
        return not any(is_misplaced(fact.figure, claimed, fact.statement, *rival) for rival in rivals)

    def _rivals_in_other_quotes(self, fact: Fact) -> list[tuple[Statement, bool]]:
        passage = fact.excerpt.passage
        return [
            (other.statement, False)
            for other in self.facts
            if other.excerpt.passage.document_id == passage.document_id and other.excerpt != fact.excerpt
        ]

    def _is_borrowed(self, fact: Fact) -> bool:
        """One quote has the claim's words, and another, about something else, has its number."""
        theirs = content_terms(fact.sentence, self.claim.language) - content_terms(fact.figure.unit, "en")
        return (
            len(self.sources) > 1
            and not self.claim.translated
            and bool(theirs)
            and not theirs & self.whole.about
        )
