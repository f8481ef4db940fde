"""Chooses the sentences and cells that a claim is held against. They become its quotes."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.conf import settings

from answers.gate.context import context_of, names_of
from answers.gate.figures import Fact
from answers.sentences import subject_terms
from foundation.inference.runtime import relevance
from ingestion.text.blocks import Kind
from retrieval.passages import Passage
from retrieval.text.excerpts import Excerpt, joined
from retrieval.text.lines import Line, lines_of

MOST_LINES = 4  # That are chosen for their words. A long premise lets inventions pass.
LEAST_GAIN = 0.12  # The share of the claim's weight for which one more line is quoted.
WELL_COVERED = 0.6  # Below this share, the claim is in other words, and a model looks for its source.
MOST_RERANKED = 16


@dataclass
class Evidence:
    lines: list[Line] = field(default_factory=list)
    cells: dict[Excerpt, str] = field(default_factory=dict)  # Those in use, each as the claim spells it.
    is_wide: bool = False  # For a second try, with all that stands around the quotes.

    def add(self, fact: Fact, spelling: str = "") -> None:
        self.lines += [fact.line] * (fact.line not in self.lines)
        if fact.excerpt.cell:
            self.cells[fact.excerpt] = self.cells.get(fact.excerpt) or spelling

    @property
    def quotes(self) -> tuple[Excerpt, ...]:
        cells = (self.cells_of(line) or [line.excerpt] for line in self.in_order())
        return tuple(joined(excerpt for own in cells for excerpt in own))

    def in_order(self) -> list[Line]:
        """Less the introduction of an inner list to which none of the quoted items belongs."""
        items = [line for line in self.lines if line.kind is Kind.LIST and not line.leads_on]
        binding = {label for item in items for label in context_of(item).binding}
        lines = [
            x
            for x in self.lines
            if not (items and x.kind is Kind.LIST and x.leads_on) or x.meaning in binding
        ]
        documents = [line.passage.chunk_set_id for line in lines]
        return sorted(lines, key=lambda x: (documents.index(x.passage.chunk_set_id), x.excerpt.offset))

    def cells_of(self, line: Line) -> list[Excerpt]:
        return [cell for cell in line.cells if cell in self.cells]


class Finder:
    """Looks for one claim's support among some passages."""

    def __init__(self, claim: str, passages: Sequence[Passage], language: str) -> None:
        self.claim = claim
        self.language = language or next((passage.language for passage in passages), "")
        self.lines = [line for p in passages for line in lines_of(p) if line.kind is not Kind.HEADING]
        self._terms = {code: subject_terms(claim, code) for code in {p.language for p in passages}}
        self._shared = {line: self._terms_in(line.meaning, line) for line in self.lines}
        self._around = {line: self._terms_in(" ".join(context_of(line).labels), line) for line in self.lines}
        self._frequency = Counter(term for terms in self._shared.values() for term in terms)
        self._whole = max(map(self._weight, self._terms.values()), default=0) or 1

    def likeliest(self, facts: Sequence[Fact]) -> Fact:
        """Of several places with one number, that whose words or labels are the claim's."""

        def fit(fact: Fact) -> tuple[float, float]:
            own = self._terms_in(" ".join(names_of(fact.line, fact.excerpt)), fact.line)
            return self._weight(own | self._around[fact.line]), self._weight(own)

        return max(facts, key=fit)

    def complete(self, evidence: Evidence) -> None:
        """Adds the lines that have most of the claim's remaining words."""
        # Beside a figure's cell, another row would only lend its name to it.
        offered = [line for line in self.lines if not (line.cells and evidence.cells)]
        for _ in range(MOST_LINES if offered else 0):
            covered = self._covered(evidence)
            best = max(offered, key=lambda line: self._gain(line, covered))
            if self._gain(best, covered) < (LEAST_GAIN if evidence.lines else 1e-9):
                break
            evidence.lines += [best] * (best not in evidence.lines)
        is_reworded = self._weight(self._covered(evidence)) < WELL_COVERED * self._whole
        if self.lines and is_reworded and not evidence.cells:
            is_english = {self.language, *self._terms} <= {"", "en"}
            model = settings.RERANKER if is_english else settings.MULTILINGUAL_RERANKER
            lines = sorted(self.lines, key=lambda line: -self._gain(line, set()))[:MOST_RERANKED]
            logits = relevance(model, self.claim, [line.meaning for line in lines])
            evidence.lines = list(dict.fromkeys([lines[logits.index(max(logits))], *evidence.lines]))
        for line in evidence.lines:
            self._add_named_cells(line, evidence)

    def widened(self, evidence: Evidence) -> Evidence:
        """With the sentences before these, which a pronoun may point to, and others with more of the claim."""
        lines, covered = list(evidence.lines), self._covered(evidence)
        for line in evidence.lines:
            own = lines_of(line.passage)
            at = own.index(line.intro if line.cells and line.intro in own else line)
            lines += [
                other
                for index, other in enumerate(own)
                if other.kind in (Kind.PARAGRAPH, Kind.LIST) and other in self._shared
                if (index == at - 1 and not line.cells)
                or (at - 2 <= index <= at + 1 and self._shared[other] - self._shared[line])
                or (other.kind is Kind.LIST and self._shared[other] - covered)
            ]
        return Evidence(list(dict.fromkeys(lines)), evidence.cells, is_wide=True)

    def _add_named_cells(self, line: Line, evidence: Evidence) -> None:
        """Numbers have their cells already. These are the ones whose columns or words the claim repeats."""
        if not evidence.cells_of(line):
            named = {cell: self._terms_in(cell.cell.column, line) for cell in line.cells if cell.cell}
            evidence.cells |= {cell: "" for cell in named if any(named[cell] - x for x in named.values())}
        for cell in line.cells if evidence.cells_of(line) else ():
            if any(map(str.isalpha, self._terms_in(cell.text, line))):
                evidence.cells.setdefault(cell, "")

    def _covered(self, evidence: Evidence) -> set[str]:
        # An earlier result brings its own lines, which may be from other passages.
        own = (line for line in evidence.lines if line in self._shared)
        return {term for line in own for term in self._shared[line] | self._around[line]}

    def _gain(self, line: Line, covered: set[str]) -> float:
        own, around = self._shared[line] - covered, self._around[line] - self._shared[line] - covered
        return (self._weight(own) + self._weight(around) / 2 * bool(own or not covered)) / self._whole

    def _terms_in(self, text: str, line: Line) -> set[str]:
        return subject_terms(text, line.passage.language) & self._terms.get(line.passage.language, set())

    def _weight(self, terms: set[str]) -> float:
        # A plain sum depends on the set's order, and would break ties by chance.
        return math.fsum(1 / (1 + math.log(self._frequency[term] or 1) / 2) for term in terms)
