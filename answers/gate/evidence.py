"""Chooses the sentences and cells that a claim is held against. They become its quotes."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from django.conf import settings

from answers.claims import Excerpt
from answers.gate.figures import Fact
from answers.lines import Line, as_prose, headings_of, in_force, joined, labelled, lines_of, subject_terms
from foundation.inference.runtime import relevance
from ingestion.text.blocks import Kind
from retrieval.passages import Passage

MOST_LINES = 4  # That are chosen for their words. A long premise lets inventions pass.
LEAST_GAIN = 0.12  # The share of the claim's weight for which one more line is quoted.
WELL_COVERED = 0.6  # Below this share, the claim is in other words, and a model looks for its source.
MOST_RERANKED = 16


@dataclass
class Evidence:
    lines: list[Line] = field(default_factory=list)
    cells: dict[Excerpt, str] = field(default_factory=dict)  # Those in use, each as the claim spells it.

    def add(self, fact: Fact, spelling: str = "") -> None:
        self.lines += [fact.line] * (fact.line not in self.lines)
        if fact.excerpt.cell:
            self.cells[fact.excerpt] = spelling

    @property
    def quotes(self) -> tuple[Excerpt, ...]:
        cells = (self._cells_of(line) or [line.excerpt] for line in self._in_order())
        return tuple(joined(excerpt for own in cells for excerpt in own))

    @property
    def premise(self) -> str:
        """The quotes, each after its title, headings and introduction."""
        texts: list[str] = []
        for line in self._in_order():
            *labels, last = ["", *labels_of(line.passage), *([line.intro.meaning] if line.intro else [])]
            texts += [
                *labels,
                f"{last.rstrip(':')}:" if line.kind is Kind.LIST and last and not line.intro else last,
            ]
            texts += [self._as_sentence(cell) for cell in self._cells_of(line) or line.cells] or [
                line.meaning
            ]
        return as_prose(dict.fromkeys(texts))

    def widened(self) -> "Evidence":
        """With the sentences next to these, which may name what a pronoun stands for."""
        near = [
            other
            for line in self.lines
            for own in [lines_of(line.passage)]
            for other in own[max(own.index(line) - 2, 0) : own.index(line) + 2]
            if {other.kind, line.kind} <= {Kind.PARAGRAPH, Kind.LIST}
        ]
        return Evidence(list(dict.fromkeys([*self.lines, *near])), self.cells)

    def _in_order(self) -> list[Line]:
        documents = [line.passage.chunk_set_id for line in self.lines]
        return sorted(self.lines, key=lambda x: (documents.index(x.passage.chunk_set_id), x.excerpt.offset))

    def _cells_of(self, line: Line) -> list[Excerpt]:
        return [cell for cell in line.cells if cell in self.cells]

    def _as_sentence(self, cell: Excerpt) -> str:
        """Models judge this more surely than a row with pipes."""
        assert cell.cell
        value = self.cells.get(cell) or in_force(f"{cell.text} {cell.cell.unit}".strip())
        return f"For {cell.cell.row_label}, {cell.cell.column or 'the value'} is {value}"


def labels_of(passage: Passage) -> list[str]:
    name = re.sub(r"[_\s]+", " ", PurePath(passage.document).stem)
    return [name] * any(map(str.isalpha, name)) + headings_of(passage)


class Finder:
    """Looks for one claim's support among some passages."""

    def __init__(self, claim: str, passages: Sequence[Passage], language: str) -> None:
        self.claim = claim
        self.language = language or next((passage.language for passage in passages), "")
        self.lines = [line for p in passages for line in lines_of(p) if line.kind is not Kind.HEADING]
        self._terms = {code: subject_terms(claim, code) for code in {p.language for p in passages}}
        self._shared = {line: self._terms_in(line.meaning, line) for line in self.lines}
        self._around = {
            line: self._terms_in(
                " ".join([*labels_of(line.passage), line.intro.meaning if line.intro else ""]), line
            )
            for line in self.lines
        }
        self._frequency = Counter(term for terms in self._shared.values() for term in terms)
        self._whole = max(map(self._weight, self._terms.values()), default=0) or 1

    def likeliest(self, facts: Sequence[Fact], words_before: str = "") -> Fact:
        """Of several places with one number, that whose words or labels are the claim's."""

        def fit(fact: Fact) -> tuple[float, float]:
            text = labelled(fact.excerpt) if fact.excerpt.cell else fact.line.meaning
            shared = self._terms_in(text, fact.line)
            nearby = shared & subject_terms(words_before, fact.line.passage.language)
            return self._weight(shared | self._around[fact.line]), self._weight(nearby)

        return max(facts, key=fit)

    def complete(self, evidence: Evidence) -> Evidence:
        """Adds the lines that have most of the claim's remaining words."""
        for _ in range(MOST_LINES if self.lines else 0):
            covered = self._covered(evidence)
            best = max(self.lines, key=lambda line: self._gain(line, covered))
            if self._gain(best, covered) < (LEAST_GAIN if evidence.lines else 1e-9):
                break
            evidence.lines += [best] * (best not in evidence.lines)
        if self.lines and not evidence.cells and self.coverage(evidence) < WELL_COVERED:
            is_english = {self.language, *self._terms} <= {"", "en"}
            model = settings.RERANKER if is_english else settings.MULTILINGUAL_RERANKER
            lines = sorted(self.lines, key=lambda line: -self._gain(line, set()))[:MOST_RERANKED]
            logits = relevance(model, self.claim, [line.meaning for line in lines])
            evidence.lines = list(dict.fromkeys([lines[logits.index(max(logits))], *evidence.lines]))
        return evidence

    def coverage(self, evidence: Evidence) -> float:
        return self._weight(self._covered(evidence)) / self._whole

    def _covered(self, evidence: Evidence) -> set[str]:
        return {term for line in evidence.lines for term in self._shared[line] | self._around[line]}

    def _gain(self, line: Line, covered: set[str]) -> float:
        own, around = self._shared[line] - covered, self._around[line] - self._shared[line] - covered
        return (self._weight(own) + self._weight(around) / 2 * bool(own or not covered)) / self._whole

    def _terms_in(self, text: str, line: Line) -> set[str]:
        return subject_terms(text, line.passage.language) & self._terms[line.passage.language]

    def _weight(self, terms: set[str]) -> float:
        return sum(1 / (1 + math.log(self._frequency[term] or 1) / 2) for term in terms)
