"""Reads a question as a query over one table. Unless the table accounts for its every word, it is none."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from answers.claims import Operation, Tally
from answers.gate.cells import Table
from answers.gate.evidence import has_decimal_commas
from answers.gate.figures import amount_of
from answers.gate.negation import is_negated
from answers.gate.tallies import figure_in, signed
from answers.gate.units import units_in
from answers.gate.words import is_function_word
from answers.kinds.whole_tables import Row
from ingestion.index.terms import terms_of, words_of
from retrieval.passages import Passage

_WHAT_IS = r"(?:what(?: is|'s| are| was| were) )?(?:the )?"
_OPENINGS = {
    "count": rf"how many|{_WHAT_IS}(?:total )?(?:number|count) of|count",
    "list": r"(?:please )?(?:list|name|enumerate)|(?:show|give)(?: me)? (?:a list of|all|every)|(?:what|who|which) are"
    r"|(?:which|what)(?= \w+s (?:are|have|do we)\b)",
    "sum": rf"{_WHAT_IS}(?:total|sum|combined)|add up",
    "average": rf"{_WHAT_IS}(?:average|mean)",
}
_OPERATIONS = {
    "count": Operation.COUNT,
    "list": Operation.COUNT,
    "sum": Operation.SUM,
    "average": Operation.AVERAGE,
}
_ALL = re.compile(r"(?i)^(?:please )?(?:list|enumerate)\b|\b(?:all|every)\b")
_COMPARISONS: dict[str, Callable[[Decimal, Decimal], bool]] = {
    "more than|greater than|longer than|higher than|over|above": operator.gt,
    "less than|fewer than|shorter than|lower than|under|below": operator.lt,
    "at least": operator.ge,
    "at most|up to": operator.le,
}
_THRESHOLD = re.compile(rf"(?i)\b({'|'.join(_COMPARISONS)}) ([$€£]?)(\d+(?:[.,]\d+)*)(%| \w+)?")
# These change what is asked for, though they are no content words.
_BEYOND_A_FILTER = re.compile(
    r"(?i)\b(?:without|except|other|before|after|since|until|between|most|least|more|less|over|under|above|below"
    r"|first|last|next|each|per|by|only|both|same|than|few|own|outside)\b"
)
_FILLER = {
    *terms_of(
        "total different distinct unique sheet spreadsheet file list located contain include names", "en"
    )
}
_ANY_ROW = {*terms_of("rows entries records items lines", "en")}
_NAMES_A_ROW = re.compile(r"(?i)\b(?:name|title|id|code)\b")
_HOLDS_COUNTS = re.compile(r"(?i)\b(?:count|number of|total)\b|^number$")
_TOTAL_ROW = re.compile(r"(?i)(?:grand |sub-?)?totals?\b|(?:sum|average)\W*$")
_LONGEST_VALUE = 6  # Words.


@dataclass(frozen=True)
class Request:
    operation: Operation
    wants_list: bool
    wants_all: bool
    rest: str  # The question after its opening words.


@dataclass(frozen=True)
class Selection:
    tally: Tally
    rows: list[Row]
    noun: str  # What is counted, in the question's word.
    filtered: bool


def request_in(question: str) -> Request | None:
    for name, opening in _OPENINGS.items():
        if match := re.match(rf"(?i)(?:{opening})\b", question):
            wants_list = name == "list"
            wants_all = wants_list and bool(_ALL.search(question))
            return Request(_OPERATIONS[name], wants_list, wants_all, question[match.end() :])
    return None


def could_answer(request: Request, passage: Passage, table: Table) -> bool:
    """A first look at one chunk, which spares most questions the loading of a table."""
    asked = _terms(request.rest) - _FILLER
    if not all(table.columns[1:]) or is_negated(request.rest, "en"):
        return False
    in_columns = any(asked & _terms(column) for column in table.columns)
    is_listing = any(map(_NAMES_A_ROW.search, table.columns)) and bool(asked & _label_terms(passage, table))
    return in_columns or (
        request.operation == Operation.COUNT and (is_listing or asked <= _ANY_ROW or bool(asked & _ANY_ROW))
    )


def select(request: Request, passage: Passage, table: Table, rows: list[Row]) -> Selection | None:
    data = [
        row
        for row in rows
        if not _TOTAL_ROW.match(next((cell.text for cell in row.cells if cell.text), "total"))
    ]
    query = _Query(request.rest, table.columns, data, has_decimal_commas(passage))
    if not (query.apply_threshold() and query.apply_values() and query.rows):
        return None
    words = [word for word in words_of(query.rest) if not is_function_word(word)]
    labels = _label_terms(passage, table)
    known = _FILLER | _ANY_ROW | labels | {term for column in table.columns for term in _terms(column)}
    if _BEYOND_A_FILTER.search(query.rest) or not _terms(query.rest) <= known:
        return None
    named = query.columns_named(words)
    if request.operation == Operation.COUNT:
        return _counted(query, named, words, labels)
    amounts = [column for column in named if query.is_numeric(column)] or sorted(query.limited)
    # The table's own total is better than ours, which might add subtotals in. One row is a plain fact.
    has_total = request.operation == Operation.SUM and len(data) < len(rows) and not query.filters
    if len(amounts) != 1 or len(query.rows) < 2 or (has_total and not _adds_up(query, amounts[0], rows)):
        return None
    return Selection(Tally(request.operation, amounts[0]), query.rows, "", bool(query.filters))


class _Query:
    """Takes conditions out of the question, and applies them to the rows."""

    def __init__(self, rest: str, columns: list[str], rows: list[Row], decimal_comma: bool) -> None:
        self.rest, self.columns, self.all_rows, self.rows = rest, columns, rows, rows
        self.decimal_comma = decimal_comma
        self.filters: set[int] = set()
        self.limited: set[int] = set()

    def is_numeric(self, column: int) -> bool:
        cells = [row.cells[column] for row in self.all_rows[:20] if row.cells[column].text]
        figures = [figure for cell in cells if (figure := figure_in(cell, self.decimal_comma))]
        return 2 * len(figures) > len(cells) and not _NAMES_A_ROW.search(self.columns[column])

    def columns_named(self, words: list[str]) -> list[int]:
        """In the question's order, less those that a condition uses. Of "Supplier" and "Supplier city", the best."""
        asked, named = _terms(" ".join(words)), []
        for terms in (_terms(word) - _FILLER for word in words):
            fitting = [index for index, column in enumerate(self.columns) if terms & _terms(column)]
            if fitting:
                fits = [(_terms(self.columns[index]), index) for index in fitting]
                named.append(
                    min(fits, key=lambda fit: (-len(fit[0] & asked), len(fit[0] - asked - _FILLER)))[1]
                )
        return [column for column in dict.fromkeys(named) if column not in self.filters]

    def apply_threshold(self) -> bool:
        if not (match := _THRESHOLD.search(self.rest)):
            return True
        before = self.columns_named(words_of(self.rest[: match.start()] + (match[4] or "")))
        if not (columns := [column for column in before if self.is_numeric(column)]):
            return False
        column, limit = columns[-1], amount_of(match[3], decimal_comma=False)
        compare = next(test for words, test in _COMPARISONS.items() if match[1].lower() in words.split("|"))
        figures = [figure_in(row.cells[column], self.decimal_comma) for row in self.rows]
        unit = units_in(f"{match[2]} {match[4] or ''}")
        known_units = units_in(self.columns[column]) | {figure.unit for figure in figures if figure}
        if not unit <= known_units or any(row.cells[column].unit for row in self.rows):
            return False
        self.rows = [
            row
            for row, figure in zip(self.rows, figures, strict=True)
            if figure and compare(signed(figure), limit)
        ]
        self.rest = self.rest[: match.start()] + self.rest[match.end() if unit else match.end(3) :]
        self.filters.add(column)
        self.limited.add(column)
        return True

    def apply_values(self) -> bool:
        """Values of one column are alternatives. A value that two columns hold is ambiguous."""
        values = [
            {_phrase(row.cells[column].text) for row in self.all_rows} for column in range(len(self.columns))
        ]
        headers = set(map(_phrase, self.columns))
        wanted: dict[int, set[str]] = {}
        for length in range(_LONGEST_VALUE, 0, -1):
            words = words_of(self.rest)
            for run in (words[start : start + length] for start in range(len(words) - length + 1)):
                phrase = _phrase(" ".join(run))
                holders = [column for column, known in enumerate(values) if phrase in known]
                if (
                    holders
                    and phrase not in headers
                    and not all(w.islower() and is_function_word(w) for w in run)
                ):
                    if len(holders) > 1:
                        return False
                    wanted.setdefault(holders[0], set()).add(phrase)
                    self.rest = re.sub(r"\W+".join(map(re.escape, run)).join([r"\b", r"\b"]), " ", self.rest)
        for column, phrases in wanted.items():
            self.rows = [row for row in self.rows if _phrase(row.cells[column].text) in phrases]
        self.filters |= wanted.keys()
        return len(self.filters) < 2 or " or " not in self.rest


def _counted(query: _Query, named: list[int], words: list[str], labels: set[str]) -> Selection | None:
    if any(map(query.is_numeric, named)) or len(named) > 1:
        return None  # "How many employees" asks for a cell of the column Employees, not for its length.
    filtered = bool(query.filters)
    first = next((word for word in words if _terms(word) - _FILLER), "rows")
    if named and _terms(first) & _terms(query.columns[named[0]]):
        noun = [word for word in words if _terms(word) & _terms(query.columns[named[0]])][-1]
        return Selection(Tally(Operation.COUNT, named[0]), query.rows, noun, filtered)
    naming = [index for index, column in enumerate(query.columns) if _NAMES_A_ROW.search(column)]
    counts_itself = any(map(_HOLDS_COUNTS.search, query.columns))
    if named or not (_terms(first) <= _ANY_ROW or (naming and _terms(first) <= labels and not counts_itself)):
        return None
    column = min(naming, key=lambda index: "name" not in query.columns[index].lower(), default=0)
    return Selection(Tally(Operation.ROWS, column), query.rows, first, filtered)


def _adds_up(query: _Query, column: int, rows: list[Row]) -> bool:
    """Whether the last row is the table's total, and ours agrees with it."""
    figures = [figure_in(row.cells[column], query.decimal_comma) for row in (*query.rows, rows[-1])]
    amounts = [signed(figure) if figure else Decimal(0) for figure in figures]
    return sum(amounts[:-1]) == amounts[-1]


def _label_terms(passage: Passage, table: Table) -> set[str]:
    caption = table.caption.rpartition("\n")[2]
    name = "" if caption.endswith(".") else caption  # A sentence above a table may be about anything.
    return _terms(re.sub("[_.]", " ", f"{passage.document} {passage.title} {passage.section} {name}"))


def _terms(text: str) -> set[str]:
    """With numbers, which would be conditions."""
    return {term for word in words_of(text) if not is_function_word(word) for term in terms_of(word, "en")}


def _phrase(text: str) -> str:
    return " ".join(words_of(text.casefold()))
