"""Matches each word of a question to a table: to a column, a value, a limit or an operation."""

import re
from contextlib import suppress
from functools import reduce

import numpy as np

from answers.tables.conditions import MOST_SEARCHED, NEGATION, Condition, Unclear, named_values, one_of
from answers.tables.limits import COMPARING, Mention, limits
from answers.tables.sources import QueriedTable
from answers.tables.words import AskedWord, Question, implies, nearest
from ingestion.index.embedders import is_english
from ingestion.tables.table import UNITS, ColumnType
from ingestion.text.numbers import numbers_in

OPERATIONS = {
    "count": r"(?:how many|(?:total )?(?:number|count) of)(?: different| distinct| unique)?|count",
    "sum": r"totals?|sum|combined|add up",
    "avg": r"average|mean",
    "max": r"highest|largest|biggest|greatest|maximum|(?<!at )most(?: recent(?:ly)?)?|latest|newest",
    "min": r"lowest|smallest|minimum|(?<!at )least|fewest|earliest|oldest",
    "place": r"(?<=the )(?:first|last)",
}
MOST_COLUMNS, MOST_UNKNOWN_WORDS = 60, 3
_ANY_TABLE_HAS = "rows entries records items times per each"
_YES, _NO = {"yes", "y", "true", "x", "✓", "✔"}, {"no", "n", "false", "-", ""}
_YES_OR_NO = re.compile(r"(?i)\W*(?:is|are|was|were|do|does|did|has|have|can(?! you))\b")
_SIGN = re.compile(r"!=|[<>≤≥≠~≈%+×÷]|(?<=\w )[-−/](?= \w)")
_COUNTS = re.compile(r"(?i)(?:\d|how many|number of|most|fewest) $")
_BEFORE_A_SUBJECT = re.compile(
    r"(?i)(?:^|\b(?:how many|number of|which|list|all|most|fewest|first|last|only|these)(?: the)? )$"
)


class Request:
    """What a question asks of one table. It is whole only if every word is accounted for."""

    def __init__(self, text: str, source: QueriedTable) -> None:
        self.source, self.table = source, source.table
        self.question = Question(text, source.passage.language)
        self.around = self.question.terms(source.subject, _ANY_TABLE_HAS)
        self.columns = [column for column in self.table.columns if not column.name.endswith(UNITS)]
        self.conditions: list[Condition] = []
        self.mentions: list[Mention] = []
        self.operations: dict[str, re.Match[str]] = {}
        self.is_whole = False
        with suppress(Unclear):
            self._read()

    @property
    def rows(self) -> np.ndarray:
        """Those that meet the conditions that were found."""
        met = (np.isin(each.column.codes, each.codes) for each in self.conditions)
        return np.flatnonzero(reduce(np.logical_and, met, ~self.table.is_total))

    @property
    def asked(self) -> list[Mention]:
        """The first mention of each column that has no condition."""
        limited = [condition.column for condition in self.conditions]
        first = {each.column: each for each in reversed(self.mentions) if each.column not in limited}
        return sorted(first.values(), key=lambda mention: mention.start)

    def _read(self) -> None:
        question = self.question
        self.conditions += named_values(question, self.table, whole=True)
        self._take_columns()
        self._take_operations()
        unknown = [word for word in question.free_words() if word.text.isalpha() and self._is_unknown(word)]
        # The models are asked only where the table already accounts for much of the question.
        is_about_it = self.conditions or self.mentions or self.table.is_sheet
        if is_about_it and len(unknown) <= MOST_UNKNOWN_WORDS and is_english(question.language):
            for word in unknown:
                if not self._take_by_meaning(word):
                    break
        self.mentions.sort(key=lambda mention: mention.start)
        self.conditions += limits(question, self.table, self.mentions)
        self._take_ticks()
        for word in question.free_words():
            if word.term in self.around:
                question.take(word.start, word.end)
        self.conditions += named_values(question, self.table, whole=False)
        self.is_whole = not (
            question.free_words() or self._has_a_free_sign() or _YES_OR_NO.match(question.text)
        )

    def _has_a_free_sign(self) -> bool:
        """A sign says as much as a word, unless it is part of a column's name or of a value."""
        values = (each.sql for each in self.conditions if each.column.type == ColumnType.TEXT)
        names = "\n".join([*(mention.column.name for mention in self.mentions), *values])
        question = self.question
        signs = _SIGN.finditer(question.text)
        return any(question.rest[sign.start()] != " " and sign[0] not in names for sign in signs)

    def _take_columns(self) -> None:
        """By their own words. Of "Supplier" and "Supplier city", the one that the question has most of."""
        question, fits = self.question, []
        for column in self.columns:
            terms = question.terms(column.name) or {column.name.lower()}
            for run in _runs([word for word in question.words if question.is_free(word)], terms):
                said = {word.term for word in run}
                fits.append((-len(said), len(question.terms(column.bare_name) - said), run, column))
        for *fit, run, column in sorted(fits, key=lambda each: each[:2]):
            words = " ".join(word.text for word in run)
            if all(map(question.is_free, run)) and not re.fullmatch(
                "|".join([*OPERATIONS.values(), "number"]), words
            ):
                if sum(list(other[:3]) == [*fit, run] for other in fits) == 1:
                    self.mentions.append(Mention(column, run[0].start, run[-1].end, is_partial=fit[1] > 0))
                elif not _BEFORE_A_SUBJECT.search(question.text, 0, run[0].start):
                    raise Unclear
                question.take(run[0].start, run[-1].end)

    def _take_operations(self) -> None:
        for name, pattern in OPERATIONS.items():
            for found in self.question.find(pattern):
                self.operations.setdefault(name, found)
                self.question.take(*found.span())
        has_amount = any(mention.column.type == ColumnType.NUMBER for mention in self.mentions)
        if (total := self.table.column("total")) and "sum" in self.operations and not has_amount:
            self.mentions.append(Mention(total, *self.operations.pop("sum").span()))
        for name in ("sum", "count"):  # As in "the highest total number of".
            if len(self.operations) > 1:
                self.operations.pop(name, None)
        if len(self.operations) > 1:
            raise Unclear

    def _is_unknown(self, word: AskedWord) -> bool:
        """A word that a cell has may be a value."""
        texts = ("\n".join(c.texts[:MOST_SEARCHED]) for c in self.table.columns if c.type == ColumnType.TEXT)
        in_cell = (re.search(rf"(?i)\b{word.text.removesuffix('s')}s?\b", text) for text in texts)
        return not (word.text in COMPARING or word.term in self.around or any(in_cell))

    def _take_by_meaning(self, word: AskedWord) -> bool:
        """It may stand for a column, as "cost" does for "Price", say what the table holds, or add nothing."""
        question, columns = self.question, self.columns[:MOST_COLUMNS]
        before = next((mention for mention in self.mentions if mention.end + 1 == word.start), None)
        index = None if before else nearest(word.text, [column.bare_name for column in columns])
        name = "" if index is None else columns[index].bare_name.lower()
        if index is not None and implies(question.with_word(word, name), question.text):
            self.mentions.append(Mention(columns[index], word.start, word.end))
        elif not (self._describes_the_table(word, before) or self._adds_nothing(word)):
            return False
        question.take(word.start, word.end)
        return True

    def _describes_the_table(self, word: AskedWord, before: Mention | None) -> bool:
        """As "players" does for its rows, or "medals" after the column "Gold"."""
        first, shown = self.table.data_rows[:2], self.columns[:8]
        rows = (", ".join(f"{column.name}: {column.text(row)[:30]}" for column in shown) for row in first)
        sample = f"{self.source.subject[-200:]}. {'. '.join(rows)}."
        if (
            before
            and before.column.type == ColumnType.NUMBER
            and _COUNTS.search(self.question.text, 0, before.start)
        ):
            cell = f"{before.column.text(first[0])} {self.question.text[before.start : word.end]}"
            return implies(sample, f"{self.table.label.text(first[0])} has {cell}.")
        is_subject = _BEFORE_A_SUBJECT.search(self.question.text, 0, word.start)
        return bool(is_subject) and implies(sample, f"This is about {word.text}.")

    def _adds_nothing(self, word: AskedWord) -> bool:
        """Beside prose, a word that the table lacks suggests that the prose has the answer."""
        is_needed = numbers_in(word.text) or word.text.endswith("st")  # A number, or a superlative.
        question = self.question
        return self.table.is_sheet and not is_needed and implies(question.with_word(word, ""), question.text)

    def _take_ticks(self) -> None:
        """A column of yes and no that is named is a condition, unless it is asked of one row."""
        for column, start, *_ in self.asked:
            said = [text.lower() for text in column.texts[:10]]
            ticks = [code for code, text in enumerate(said) if text in _YES]
            if (
                ticks
                and set(said) <= _YES | _NO
                and len(self.rows) > 1
                and not self.question.is_grouping(start)
            ):
                self.conditions.append(one_of(column, ticks, self.question.take_before(start, NEGATION)))


def _runs(words: list[AskedWord], terms: set[str]) -> list[list[AskedWord]]:
    """Stretches of the question that have only these terms, and small words between them."""
    runs: list[list[AskedWord]] = [[]]
    for word in words:
        if word.term in terms:
            runs += [[]] * any(word.term == other.term for other in runs[-1])
            runs[-1].append(word)
        elif word.is_content or word.text in ("and", "or"):
            runs.append([])
    return [run for run in runs if run and not re.fullmatch(r"\d{1,3}", "".join(word.text for word in run))]
