"""Looks a cell up where the question names its row and its column, as in a statement of accounts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from answers.claims import Passed
from answers.tables.sources import Source
from answers.tables.understanding import OPERATIONS
from answers.tables.words import Question
from ingestion.tables.table import Column, ColumnType
from ingestion.text.dates import MONTHS
from ingestion.text.numbers import numbers_in

MOST_ROWS = 500  # A longer table is one of records, whose rows a query finds.
LEAST_NAMED, LEAST_EXPLAINED = 0.7, 0.75
AS_GOOD = 0.1  # A match whose score is this near to the best is its rival.
_ASIDE = re.compile(r"\([^()]*\)")
_ASKS_FOR_MORE = "|".join(
    [
        *list(OPERATIONS.values())[2:],
        "why|change|increase|decrease|difference|growth|ratio|percent(?:age)?|than|not|before|after",
    ]
)


@dataclass(frozen=True)
class Match:
    source: Source
    row: int
    column: Column
    score: float

    @property
    def text(self) -> str:
        return self.column.text(self.row)

    def claim(self, with_title: bool) -> Passed:
        excerpt, table = self.source.cited_cell(self.row, self.column), self.source.table
        labels = [
            *(column.text(self.row) for column in table.columns[table.width :] if with_title),
            _label(self.source, self.row),
        ]
        scale = excerpt.cell.unit if excerpt.cell else ""
        labels += [] if re.fullmatch(r"Column \d+", self.column.name) else [self.column.name]
        text = f"{', '.join(dict.fromkeys(filter(None, labels)))}: {self.text} {scale}"
        return Passed(text.strip() + f" ({self.source.title})" * with_title, self.text, (excerpt,))


def best_cells(text: str, sources: Sequence[Source]) -> list[Match]:
    """The best match, and those as good that have another value."""
    found = [
        match
        for source in sources
        if len(source.table.starts) <= MOST_ROWS
        for match in _Search(text, source).matches()
    ]
    found.sort(key=lambda match: -match.score)
    values: dict[str, Match] = {}
    for match in found:
        if match.score >= found[0].score - AS_GOOD:
            values.setdefault(re.sub(r"[\s$€£,]", "", match.text), match)
    return list(values.values())


def _label(source: Source, row: int) -> str:
    return source.table.label.text(row)


class _Search:
    def __init__(self, text: str, source: Source) -> None:
        self.source, self.table = source, source.table
        self.question = question = Question(text, source.passage.language)
        self.asked = question.terms(text)
        numbers = (text[number.start : number.end] for number in numbers_in(text))
        months = (word.text for word in question.words if word.text in MONTHS and word.text != "may")
        # A near miss in these is another figure.
        self.exact = question.terms(*numbers, *months, *(found[0] for found in question.find(_ASKS_FOR_MORE)))
        self.names = question.terms(
            source.passage.document, source.passage.title
        )  # They tell nothing of a figure.
        self.around = question.terms(
            source.subject, source.table.caption, source.table.label.name, source.table.scale
        )
        self.columns = {
            c: question.terms(c.name)
            for c in self.table.columns[: self.table.width]
            if c is not self.table.label
        }

    def matches(self) -> Iterator[Match]:
        for row in range(len(self.table.starts)):
            name = self.question.terms(_ASIDE.sub(" ", _label(self.source, row)))
            name -= self.question.terms("total") - self.asked if len(name) > 2 else set()
            if name and (named := len(name & self.asked) / len(name)) >= LEAST_NAMED:
                yield from self._in_row(row, named)

    def _in_row(self, row: int, named: float) -> Iterator[Match]:
        own = self.question.terms(_label(self.source, row))
        section = self.question.terms(
            *(column.text(row) for column in self.table.columns[self.table.width :])
        )
        left = self.asked - own
        fits = {
            c: (len(terms & left), -len(terms - self.asked) if terms & left else 0)
            for c, terms in self.columns.items()
            if c.text(row)
        }
        for column in (column for column, fit in fits.items() if fit == max(fits.values())):
            labels = own | self.columns[column] | section
            explained = labels | self.around
            # What tells this column or row from another cannot come from the text around the table.
            of_others = set().union(*self.columns.values()) - labels
            is_sure = (
                self.exact <= explained
                and not self.exact & of_others
                and (fits[column][0] or len(fits) == 1 or column.type != ColumnType.TEXT)
            )
            share = len(explained & self.asked) / len(self.asked)
            if is_sure and share >= (1 if self.table.is_sheet or own <= self.names else LEAST_EXPLAINED):
                yield Match(
                    self.source,
                    row,
                    column,
                    named / 2 + share + len(labels & self.asked) / len(self.asked) / 2,
                )
