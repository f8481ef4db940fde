"""A claim's evidence: its quotes, and what code attaches to them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath

from answers.gate.cells import Table, TableCell, is_amount, tables_of, unit_stated_in
from answers.gate.dates import Date
from answers.gate.figures import DECIMAL_COMMA_LANGUAGES, Figure, Mentions, mentions_in
from answers.gate.quotes import excerpt_at
from answers.gate.statements import Statement, statement_of, statements_in
from answers.gate.units import CURRENCIES, PERCENT, scale_of, units_in
from answers.gate.verdicts import Excerpt
from answers.gate.words import content_terms
from ingestion.text.blocks import Kind
from ingestion.text.sentences import sentence_spans
from retrieval.passages import Passage

_COMMA_DECIMALS = re.compile(r"(?<![\d,])\d+(?:\.\d{3})*,\d{1,2}(?![\d,])")
_POINT_DECIMALS = re.compile(r"(?<![\d.])\d+(?:,\d{3})*\.\d{1,2}(?![\d.])")


def language_of(passage: Passage) -> str:
    return passage.language or "en"


def has_decimal_commas(passage: Passage) -> bool:
    """A table of figures has little language, so its own decimals speak first."""
    commas, points = (len(pattern.findall(passage.text)) for pattern in (_COMMA_DECIMALS, _POINT_DECIMALS))
    if any(part.kind == Kind.TABLE for part in passage.parts) and bool(commas) != bool(points):
        return bool(commas)
    return passage.language in DECIMAL_COMMA_LANGUAGES


def _is_words(text: str) -> bool:
    return any(map(str.isalpha, text)) and not any(map(str.isdigit, text))


@dataclass
class Fact:
    """A figure in a quote, with all that tells what it is."""

    figure: Figure
    excerpt: Excerpt  # Its cell, or else the whole quote.
    statement: Statement
    sentence: str
    rivals: list[tuple[Statement, bool]] = field(default_factory=list)  # With whether each one follows it.
    table_scale: int = 0  # From words such as "in millions".
    table_units: set[str] = field(default_factory=set)  # Those that its labels or its column allow.


class Source:
    """One excerpt, read in its surroundings."""

    def __init__(self, excerpt: Excerpt) -> None:
        self.excerpt, self.passage = excerpt, excerpt.passage
        self.language = language_of(self.passage)
        self._decimal_comma = has_decimal_commas(self.passage)
        self._places = [
            (table, row, column)
            for table in tables_of(self.passage)
            for row in table.rows
            for column, cell in enumerate(row)
            if cell.text and cell.start < excerpt.end and excerpt.start < cell.end
        ]
        self.cells = [row[column] for _, row, column in self._places]
        self._statements: dict[TableCell, Statement] = {}

    def read(self, text: str) -> Mentions:
        return mentions_in(text, self.language, self._decimal_comma)

    def excerpt_of(self, cell: TableCell) -> Excerpt:
        excerpt = excerpt_at(self.passage, cell.start, cell.end)
        assert excerpt  # A cell lies within one part.
        return replace(excerpt, cell=cell)

    @cached_property
    def sentence_spans(self) -> list[tuple[int, int]]:
        """The whole sentences that the quote touches, since it may have left out a "not" or a minus sign."""
        spans = [
            (part.start + start, part.start + end)
            for part in self.passage.parts
            if part.kind != Kind.TABLE
            for start, end in sentence_spans(self.passage.text[part.start : part.end])
        ]
        return [(start, end) for start, end in spans if start < self.excerpt.end and self.excerpt.start < end]

    @cached_property
    def sentences(self) -> list[str]:
        cells = [f"{cell.row_label} {cell.column} {cell.text}" for cell in self.cells]
        return [*(self.passage.text[start:end] for start, end in self.sentence_spans), *cells]

    @cached_property
    def own_labels(self) -> list[str]:
        """Those of its cells."""
        labels = [label for cell in self.cells for label in (cell.row_label, cell.column, cell.unit)]
        return list(dict.fromkeys(filter(None, labels)))

    @cached_property
    def labels(self) -> list[str]:
        """All that code attaches."""
        passage = self.passage
        name = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", PurePath(passage.document).stem)
        captions = {table.caption for table, _, _ in self._places}
        named = [name, name.replace("-", " "), passage.document, passage.title]
        return [*named, str(passage.date or ""), passage.section, *captions, *self.own_labels]

    @cached_property
    def terms(self) -> set[str]:
        """Of the quote and its cells' labels."""
        return content_terms("\n".join([self.excerpt.text, *self.own_labels]), self.language)

    @cached_property
    def facts(self) -> list[Fact]:
        return [*self._prose_facts(), *(fact for place in self._places for fact in self._cell_facts(*place))]

    @cached_property
    def dates(self) -> list[Date]:
        texts = [self.excerpt.text, *self.labels]
        return [date for text in texts for date in self.read(text).dates]

    @cached_property
    def label_figures(self) -> list[Figure]:
        """With the years of the quote, which are labels too."""
        years = [figure for figure in self.read(self.excerpt.text).figures if figure.is_year]
        return [*years, *(figure for label in self.labels for figure in self.read(label).figures)]

    def _prose_facts(self) -> Iterator[Fact]:
        text, quote = self.passage.text, self.excerpt
        found = [
            (statement, start, text[start:end])
            for start, end in self.sentence_spans
            for statement in statements_in(text[start:end], self.read(text[start:end]), self.language)
        ]
        # A table that was not told from prose still has its unit above it.
        scale = scale_of(unit_stated_in(text[: quote.start]))
        for index, (statement, start, sentence) in enumerate(found):
            rivals = [
                (other, at > index and of == start) for at, (other, of, _) in enumerate(found) if at != index
            ]
            for figure in statement.figures:
                digits = re.search(r"\d|\w\w\w(?!\.? ?\d)", sentence[figure.start : figure.end])
                if quote.start <= start + figure.start + (digits.start() if digits else 0) < quote.end:
                    yield Fact(figure, quote, statement, sentence, rivals, scale)

    def _cell_facts(self, table: Table, row: list[TableCell], column: int) -> Iterator[Fact]:
        cell = row[column]
        if not (figures := self.read(cell.text).figures):
            return
        others = [
            other
            for other in (*row, *(r[column] for r in table.rows))
            if other is not cell and other.row_label
        ]
        # A cell of words describes the row, and a claim may use it beside any of the row's numbers.
        rivals = [(self._statement(other), False) for other in others if not _is_words(other.text)]
        sentence, units = f"{cell.row_label} {cell.column} {cell.text}", self._units(table, row, column)
        for figure in figures:
            if figure.bracketed and is_amount(cell.text):
                figure = replace(figure, negative=True)
            yield Fact(
                figure,
                self.excerpt_of(cell),
                self._statement(cell),
                sentence,
                rivals,
                scale_of(cell.unit),
                units,
            )

    def _statement(self, cell: TableCell) -> Statement:
        if cell not in self._statements:
            labels = f"{cell.row_label}\n{cell.column}"
            statement = statement_of(labels, self.read(labels).with_labels(lambda _: True), self.language)
            value = self.read(cell.text)
            statement.terms |= content_terms(value.words, self.language) if value.figures else set()
            self._statements[cell] = replace(statement, figures=value.figures, is_cell=True)
        return self._statements[cell]

    def _units(self, table: Table, row: list[TableCell], column: int) -> set[str]:
        """Tables print a sign once a column, or in a cell of its own, and often no currency at all."""
        cell = row[column]
        signs = [other.text for other in row[max(column - 1, 0) : column + 2] if len(other.text) <= 2]
        units = units_in(" ".join([cell.row_label, cell.column, cell.unit, *signs]))
        above = units_in(
            " ".join(other[column].text for other in table.rows if is_amount(other[column].text))
        )
        units |= above | units_in(table.caption)
        if scale_of(cell.unit):
            return (units | (units_in(self.passage.text) & CURRENCIES.keys() or {"$"})) - {PERCENT}
        return units
