"""Finds the values of a table's columns in a question."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from answers.tables.queries import literal, quoted
from answers.tables.words import AskedWord, Question, words_in
from ingestion.tables.table import Column, ColumnType, Table

MOST_SEARCHED = 3000  # A column with more different texts is matched only by whole cells, as written.
LONGEST_VALUE = 12  # Words.
_ITEM_BREAK = re.compile(r"[,;/&+()]| and ")
NEGATION = (
    r"(?:(?:but )?not|non|no|neither|nor|without|never|\w+n['’]t"
    r"|outside|except|excluding|besides|other than|all but)"
)


class Unclear(Exception):
    """The question can be read in several ways, or in none."""


class Condition(NamedTuple):
    column: Column
    sql: str
    codes: np.ndarray  # The column's texts that meet it.


def named_values(question: Question, table: Table, whole: bool) -> Iterator[Condition]:
    """Takes the longest phrases that are whole cells, or else parts of cells. Those of one column are alternatives."""
    columns = [column for column in table.columns if column.type == ColumnType.TEXT]
    if not (whole or table.is_sheet):  # In a statement, "Other costs" are not "costs".
        columns = [column for column in columns if column is not table.label]
    finders = {column: _Values(question, column, table.data_rows, whole) for column in columns}
    headers = [question.terms(column.name) for column in table.columns]
    wanted: dict[tuple[Column, bool], set[int]] = {}
    for phrase in _phrases(question):
        if not all(map(question.is_free, phrase)) or {word.term for word in phrase} in headers:
            continue
        holders = {column: codes for column, finder in finders.items() if (codes := finder.holding(phrase))}
        if len(holders) > 1:
            holders = {
                c: codes
                for c, codes in holders.items()
                if question.terms(c.name) & question.terms(question.rest)
            }
            if len(holders) != 1:
                raise Unclear
        for column, codes in holders.items():
            question.take(phrase[0].start, phrase[-1].end)
            is_negated = question.take_before(phrase[0].start, NEGATION)
            if any(column is other for other, _ in wanted):
                question.take_or_beside(phrase[0].start, phrase[-1].end)
            wanted.setdefault((column, is_negated), set()).update(codes)
    for (column, is_negated), alternatives in wanted.items():
        if (column, not is_negated) in wanted:
            raise Unclear  # In "without A and B", the denial may or may not reach B.
        yield one_of(column, sorted(alternatives), is_negated)


def one_of(column: Column, codes: list[int], is_negated: bool = False) -> Condition:
    name = quoted(column.name)
    sql = f"{name} {'NOT ' * is_negated}IN ({', '.join(literal(column.texts[code]) for code in codes)})"
    sql = f"({sql} OR {name} IS NULL)" if is_negated and "" in column.texts else sql
    return Condition(
        column, sql, np.setdiff1d(np.arange(len(column.texts)), codes) if is_negated else np.array(codes)
    )


def _phrases(question: Question) -> Iterator[list[AskedWord]]:
    words = question.words
    for length in range(min(LONGEST_VALUE, len(words)), 0, -1):
        for phrase in (words[start : start + length] for start in range(len(words) - length + 1)):
            is_name = phrase[0].start and question.text[phrase[0].start].isupper() and phrase[0].text != "i"
            if is_name or any(word.is_content for word in phrase):
                yield phrase


class _Values:
    """The texts of a column that share a word with the question."""

    def __init__(self, question: Question, column: Column, rows: np.ndarray, whole: bool) -> None:
        self.question, self.whole, self.texts = question, whole, column.texts
        self.spelled: dict[int, list[str]] = {}
        self.lines = ""
        # "Total" is no city, even if it stands under the cities.
        self.is_used = np.bincount(column.codes[rows], minlength=len(column.texts))
        if len(column.texts) > MOST_SEARCHED:
            self.lines = "\n".join(["", *column.texts, ""]).lower() if whole else ""
        elif stems := "|".join(word.text[:3] for word in question.words if question.is_free(word)):
            for code in np.flatnonzero(self.is_used).tolist():
                if re.search(rf"(?i)\b(?:{stems})", column.texts[code]):
                    self.spelled[code] = self._forms(column.texts[code])

    def _forms(self, text: str) -> list[str]:
        """Its terms, and those of each item if it is a list."""
        items = (words_in(item, self.question.language) for item in (text, *_ITEM_BREAK.split(text)))
        return [" ".join(word.term for word in item) for item in items]

    def holding(self, phrase: list[AskedWord]) -> list[int]:
        if self.lines:
            written = self.question.text[phrase[0].start : phrase[-1].end].lower()
            places = re.finditer(rf"\n{re.escape(written)}(?=\n)", self.lines)
            codes = [self.lines.count("\n", 0, place.start()) for place in places]
            return [code for code in codes if self.is_used[code]]
        terms, is_number = (
            " ".join(word.term for word in phrase),
            all(word.text[0].isdigit() for word in phrase),
        )
        if self.whole:
            return [
                code for code, forms in self.spelled.items() if terms in forms[: 1 if is_number else None]
            ]
        codes = [code for code, forms in self.spelled.items() if f" {terms} " in f" {forms[0]} "]
        if any(re.search(rf"(?i)\b{NEGATION}\b", self.texts[code]) for code in codes):
            raise Unclear  # "No screen" does not have a screen.
        return codes if phrase[0].is_content and phrase[-1].is_content and not is_number else []
