"""Looks a cell up where the question names its row and its column, as in a statement of accounts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from answers.claims import Passed
from answers.tables.sources import QueriedTable
from answers.tables.understanding import OPERATIONS
from answers.tables.wording import formatted
from answers.tables.words import Question
from ingestion.tables.table import Column, ColumnType
from ingestion.text.dates import MONTHS, YEAR, dates_in
from ingestion.text.numbers import numbers_in

MOST_ROWS = 500  # A longer table is one of records, whose rows a query finds.
LEAST_NAMED, LEAST_EXPLAINED = 0.7, 0.75
AS_GOOD = 0.06  # A match whose score is this near to the best is its rival.
_ASIDE = re.compile(r"\([^()]*\)")
_CHANGE = r"(?:(?:percent(?:age)?|%) )?(?:change|increase|decrease|growth|difference)"
_ASKS_FOR_MORE = "|".join(
    [
        *map(OPERATIONS.__getitem__, ("avg", "max", "min")),
        _CHANGE,
        "why|ratio|percent(?:age)?|than|not|before|after",
    ]
)


@dataclass(frozen=True)
class Match:
    source: QueriedTable
    row: int
    column: Column
    score: float

    @property
    def text(self) -> str:
        return self.column.text(self.row)

    @property
    def label(self) -> str:
        return self.source.table.label.text(self.row)

    def claim(self, with_title: bool) -> Passed:
        excerpt = self.source.cited_cell(self.row, self.column)
        column = "" if re.fullmatch(r"Column \d+", self.column.name) else self.column.name
        labels = dict.fromkeys([self.source.table.section(self.row) * with_title, self.label, column])
        asides = [excerpt.cell.unit if excerpt.cell else "", self.source.title * with_title]
        text = f"{', '.join(filter(None, labels))}: {self.text}" + "".join(
            f" ({each})" for each in asides if each
        )
        return Passed(text, self.text, (excerpt,))


def change_between_years(text: str, sources: Sequence[QueriedTable]) -> list[Passed] | None:
    """For a question on how a row changed from one year to another. Empty if a cell of it is not sure."""
    years, asked = sorted(set(re.findall(rf"\b{YEAR}\b", text))), re.search(rf"(?i)\b{_CHANGE}\b", text)
    if len(years) != 2 or not asked or not re.match(r"(?i)(?:by )?(?:what|how much)\b", text):
        return None
    plain = re.sub(rf"(?i)\b(?:{asked[0]}|between|compared)\b", "", text)
    old, new = (best_cells(_without_year(plain, other), sources) for other in reversed(years))
    if not (old and new):
        return None
    before, after = (
        each[0].column.numbers[each[0].row] if len(each[0].column.values) else 0 for each in (old, new)
    )
    is_one_row = len(old) == len(new) == 1 and (old[0].source, old[0].row) == (new[0].source, new[0].row)
    if (
        not (is_one_row and old[0].column is not new[0].column and before > 0 and after > 0)
        or "%" in new[0].text
    ):
        return []
    excerpts = tuple(excerpt for cell in (*old, *new) for excerpt in cell.claim(False).excerpts)
    scale = f" ({excerpts[1].cell.unit})" if excerpts[1].cell and excerpts[1].cell.unit else ""
    difference, percent = formatted(after - before), formatted(round(100 * (after - before) / before, 2), "%")
    words = f"{new[0].label}, from {old[0].column.name} to {new[0].column.name}: {difference}{scale}, or {percent}"
    calculation = f"{formatted(after)} − {formatted(before)} = {difference}"
    calculation += f", and {difference} ÷ {formatted(before)} = {percent}"
    return [Passed(words, percent if " " in asked[0] else difference, excerpts, calculation)]


def _without_year(text: str, year: str) -> str:
    dates = (text[date.start : date.end] for date in dates_in(text) if date.year == int(year))
    return text.replace(next(dates, year), "")


def best_cells(text: str, sources: Sequence[QueriedTable]) -> list[Match]:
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


class _Search:
    def __init__(self, text: str, source: QueriedTable) -> None:
        self.source, self.table = source, source.table
        self.question = question = Question(text, source.passage.language)
        self.asked = question.terms(text)
        numbers = (text[number.start : number.end] for number in numbers_in(text))
        months = (word.text for word in question.words if word.text in MONTHS and word.text != "may")
        # A near miss in these is another figure.
        self.exact = question.terms(*numbers, *months, *(found[0] for found in question.find(_ASKS_FOR_MORE)))
        # A row that only bears the document's name does not tell what its figures are.
        self.names = question.terms(source.passage.document, source.passage.title)
        self.around = question.terms(
            source.subject, source.table.caption, source.table.label.name, source.table.scale
        )
        self.columns = {
            c: question.terms(c.name)
            for c in self.table.columns[: self.table.width]
            if c is not self.table.label
        }

    def matches(self) -> Iterator[Match]:
        names = {}
        for row in range(len(self.table.starts)):
            name = self.question.terms(_ASIDE.sub(" ", self.table.label.text(row)))
            name -= self.question.terms("total") - self.asked if len(name) > 2 else set()
            if name and len(name & self.asked) / len(name) >= LEAST_NAMED:
                names[row] = name
        is_list = any(self.question.find("and"))
        for row, name in names.items():
            beside = (
                other for other in names.values() if is_list and other <= self.asked and not other & name
            )
            yield from self._in_row(row, len(name & self.asked) / len(name), set().union(*beside))

    def _in_row(self, row: int, named: float, other_rows: set[str]) -> Iterator[Match]:
        """`other_rows` are the words of the further rows that the question asks for."""
        own = self.question.terms(self.table.label.text(row)) | other_rows
        section = self.question.terms(self.table.section(row))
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
                in_labels = len(labels & self.asked) / len(self.asked)
                yield Match(self.source, row, column, share + (named + in_labels) / 2)
