"""Looks a value up in tables: the question names its row, and its column if there are several."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from answers.claims import Claim, Quote
from answers.extractive.question import Question, has_number, subject_terms
from answers.gate.cells import Table, TableCell, is_amount, tables_of
from answers.gate.evidence import language_of
from answers.gate.words import names_in
from ingestion.index.names import years_in
from ingestion.index.terms import words_of
from retrieval.passages import Passage

MOST_CELLS = 3  # Where the question does not choose between a row's columns.
LEAST_ROW_NAMED, LEAST_EXPLAINED = 0.7, 0.75
FULLY_NAMED = 0.95
LEAST_EXPLAINED_BY_A_CODE = 0.5  # A code picks its row out whatever else the question says.
_CODE = re.compile(r"(?!(?:19|20)\d\d$|\d+-[a-z]+$)\S*(?:\d|\w[._]\w)\S*")
_REMAINDER = re.compile(r"\bother\b", re.IGNORECASE)  # "Other costs" are not "costs".
_ASIDE = re.compile(r"\([^()]*\)")


@dataclass(frozen=True)
class Match:
    passage: Passage
    key: TableCell  # The cell that names the row.
    cells: list[TableCell]
    key_share: float  # The share of the question that the row's name has.
    row_named: float  # The share of the row's name that the question has.
    in_labels: float  # The share of the question that the row's and the column's names have.
    explained: float  # The same, counting also the text around the table.

    @property
    def score(self) -> float:
        return self.row_named / 2 + self.in_labels + self.explained + (self.passage.relevance or 0) / 20

    @property
    def is_by_code(self) -> bool:
        column_named = self.in_labels > self.key_share
        return column_named and self.row_named > FULLY_NAMED and bool(_CODE.fullmatch(self.key.text))

    def goes_with(self, other: "Match") -> bool:
        """Whether it gives the same column of a quite different row."""
        ours, theirs = (set(words_of(match.key.text.casefold())) for match in (self, other))
        same_columns = (self.key.column, self.cells[0].column) == (other.key.column, other.cells[0].column)
        return bool(self.key.column) and same_columns and not ours & theirs and ours != {"total"}

    @property
    def claims(self) -> list[Claim]:
        text, chunk_id = self.passage.text, self.passage.chunk_id
        return [
            Claim(cell.with_labels, (Quote(chunk_id, text[cell.start : cell.end], cell.start),), cell.text)
            for cell in self.cells
        ]


def look_up(question: Question, passages: Sequence[Passage]) -> list[Claim]:
    """The best match if it is sure, and the other rows that the question names beside it."""
    found = [] if question.wants_explanation else matches(question, passages)
    if not found or found[0].row_named < LEAST_ROW_NAMED:
        return []
    chosen = found[:1]
    for match in found[1:]:
        if match.row_named > FULLY_NAMED and all(match.goes_with(each) for each in chosen):
            chosen.append(match)
    explained = chosen[0].explained + sum(match.key_share for match in chosen[1:])
    least = LEAST_EXPLAINED_BY_A_CODE if chosen[0].is_by_code else LEAST_EXPLAINED
    return [claim for match in chosen for claim in match.claims] if explained >= least else []


def matches(question: Question, passages: Sequence[Passage]) -> list[Match]:
    """Best first."""
    found = [
        m for p in passages for table in tables_of(p) for m in _TableSearch(question, p, table).matches()
    ]
    return sorted(found, key=lambda match: -match.score)


class _TableSearch:
    def __init__(self, question: Question, passage: Passage, table: Table) -> None:
        self.question, self.passage, self.table = question, passage, table
        self.asked = question.terms(language_of(passage))
        self.names = self._terms(*names_in(question.text))
        self.around = self._terms(passage.document, passage.title, passage.section, table.caption)
        self.around |= self._terms(*table.columns[:1])

    def matches(self) -> Iterator[Match]:
        group = ""  # A row with a name alone heads those below it.
        for row in self.table.rows:
            filled = [cell for cell in row if any(map(str.isalnum, cell.text))]
            if len(filled) == 1:
                group = filled[0].text
            elif filled and (match := self._match(filled, group)):
                yield match

    def _match(self, row: list[TableCell], group: str) -> Match | None:
        names = [
            cell for cell in row if not (cell.row_label and is_amount(cell.text)) or self._is_numbered(cell)
        ]
        key = max(names, key=self._named, default=None)
        if key is None or not self._named(key):
            return None
        cells = self._chosen([cell for cell in row if cell is not key], key)
        named = f"{key.text} {cells[0].column}" if cells else ""
        if not cells or self.question.needs_calculation(named) or self.question.needs_ranking(named):
            return None
        labels = self._terms(key.text, cells[0].column, group)
        explained = labels | self.around | self._terms(key.column, key.row_label)
        # A row that only bears a name does not tell what its figures are, so the rest of the table must.
        is_name = self._terms(key.text) <= self.names and not _CODE.fullmatch(key.text)
        if is_name and not (self.asked <= explained or self._named_column(cells[0])):
            return None
        shares = (
            self._share(self._terms(key.text)),
            self._named(key),
            self._share(labels),
            self._share(explained),
        )
        return Match(self.passage, key, cells, *shares)

    def _named_column(self, cell: TableCell) -> bool:
        return self._terms(_ASIDE.sub(" ", cell.column)) <= self.asked

    def _is_numbered(self, cell: TableCell) -> bool:
        """As "error 88" names the cell 88 under "Error number"."""
        return cell.column == self.table.columns[0] and bool(self._terms(cell.column) & self.asked)

    def _chosen(self, cells: list[TableCell], key: TableCell) -> list[TableCell]:
        """Those whose columns fit the question best."""
        cells = [cell for cell in cells if self._may_answer(cell, key)]
        fits = [self._fit(cell.column, key) for cell in cells]
        best = [cell for cell, fit in zip(cells, fits, strict=True) if fit == max(fits)]
        return best if len(best) <= MOST_CELLS else []

    def _may_answer(self, cell: TableCell, key: TableCell) -> bool:
        years = set(years_in(f"{cell.column} {key.text}"))
        if self.question.years and years and not self.question.years & years:
            return False
        return has_number(cell.text) or not self.question.wants_number

    def _fit(self, column: str, key: TableCell) -> tuple[int, int]:
        """The most words of the question, and then the fewest others."""
        terms = self._terms(column)
        shared = len(terms & self.asked)
        return shared, -len(terms - self.asked) if shared else 0

    def _named(self, cell: TableCell) -> float:
        """Small words count a little: they alone tell "Above target" from "Below target"."""
        name = _ASIDE.sub(" ", cell.text)
        terms = self._terms(name)
        if len(terms) > 2:  # "Total running costs" are "running costs". One word alone could be anything.
            terms -= self._terms("total") - self.asked
        if _REMAINDER.match(name) and not _REMAINDER.search(self.question.text):
            return 0
        unasked = set(words_of(name.casefold())) - set(words_of(self.question.text.casefold()))
        if unasked and name[:1].isdigit() and " " not in name.strip():  # 5-day is not 50-day.
            return 0
        return max(len(terms & self.asked) / max(len(terms), 1) - len(unasked) / 100, 0)

    def _share(self, terms: set[str]) -> float:
        return len(terms & self.asked) / len(self.asked)

    def _terms(self, *texts: str) -> set[str]:
        return subject_terms("\n".join(texts), language_of(self.passage))
