"""Writes the SQL for a request: a look-up, a count, a total, an average, or the highest or lowest."""

import re

import numpy as np

from answers.tables.conditions import Unclear
from answers.tables.queries import quoted
from answers.tables.understanding import MOST_COLUMNS, Request
from answers.tables.words import implies, likeness, nearest
from ingestion.tables.table import ROW_NUMBER, Column, ColumnType

MOSTLY_UNIQUE = 0.6
_IN_TIME = re.compile(r"(?i)recent|latest|newest|earliest|oldest")
_CHOOSES = re.compile(r"(?i)\W*(?:which|who|list|name|show|what (?!is|was|does)\w+s )")
_LISTS = re.compile(r"(?i)^\W*list\b|\b(?:all|every)\b|\bare there\W*$")
_ASKED_FOR = {"where": "location", "how much": "amount"}
_NUMBERS_THINGS = re.compile(r"(?i)\b(?:no|nr|number|id|code|rank|position|place)\b(?! of)|^\W*$")
# A column that is near in meaning to one of these has no total.
_RATES = ("price", "rate", "age", "height", "percentage", "rating", "average", "temperature")
_NEAR_A_RATE = 0.7


def queries_for(request: Request) -> list[str]:
    """None unless the request is sure. A second query says more about the rows of the first."""
    try:
        return _Planner(request).queries() if request.is_whole else []
    except Unclear:
        return []


class _Planner:
    def __init__(self, request: Request) -> None:
        self.request, self.table, self.text = request, request.table, request.question.text
        self.rows = request.rows
        self.groups = [each.column for each in request.asked if request.question.is_grouping(each.start)]
        self.asked = [each.column for each in request.asked if each.column not in self.groups]
        self.amounts = list(filter(_is_amount, self.asked))
        where = " AND ".join(condition.sql for condition in request.conditions)
        self.source = f"FROM {request.source.name}{where and ' WHERE '}{where}"

    def queries(self) -> list[str]:
        operation, found = next(iter(self.request.operations.items()), ("", None))
        if found and operation in ("max", "min"):
            return [self._extreme("DESC" if operation == "max" else "ASC", found)]
        if found and operation == "place":
            return [self._at_an_end("DESC" if found[0].lower() == "last" else "ASC")]
        if found and operation == "count":
            return self._count(found)
        if (
            not operation
            and self.groups
            and all(map(self._names_rows, self.asked))
            and not _CHOOSES.match(self.text)
        ):
            return [self._select("count(*)")]
        if operation and not self.amounts and re.match(r"(?i)which|who", self.text):
            # "Which school has a total of 117 pupils" asks for no sum.
            return self._look_up(self.asked) if operation == "sum" and len(self.rows) == 1 else []
        if operation or (self.amounts and (self.groups or not self.request.conditions)):
            return self._sum(operation)
        return self._look_up([*self.asked, *self.groups])

    def _count(self, words: re.Match[str]) -> list[str]:
        """Two people with one name are two, but two rows with one country are one country."""
        subject = next((m for m in self.request.asked if not self.text[words.end() : m.start].strip()), None)
        if subject and subject.is_partial and not self._names_rows(subject.column):
            # "How many orders" does not ask for the column "Order value".
            if _is_amount(subject.column) and len(self.rows) > 1:
                raise Unclear
            if not _is_amount(subject.column):
                self.asked.remove(subject.column)
                subject = None
        if subject and _is_amount(subject.column):
            return self._sum("")
        if not all(
            self._names_rows(column) or (subject and column is subject.column) for column in self.asked
        ):
            raise Unclear
        if not subject:
            return [self._select("count(*)")]
        different = self._select(f"count(DISTINCT {quoted(subject.column.name)})")
        if not self._names_rows(subject.column) or re.search("(?i)different|distinct|unique", words[0]):
            return [different]
        return [self._select("count(*)"), *[different] * self._repeats(subject.column)]

    def _sum(self, operation: str) -> list[str]:
        """Where no operation is named, a total is meant, if the column has one."""
        amounts = self._measured()
        if len(amounts) != 1 or not all(
            column in amounts or self._names_rows(column) for column in self.asked
        ):
            raise Unclear
        if len(self.rows) == 1 and not self.groups:
            return [f"SELECT {quoted(amounts[0].name)} {self.source}"]
        if not (operation or _adds_up(amounts[0])):
            raise Unclear
        if (units := self.table.column(amounts[0].unit_column)) and units not in self.groups:
            self.groups.append(units)  # Amounts in different units are not added together.
        return [self._select(f"{operation or 'sum'}({quoted(amounts[0].name)})")]

    def _extreme(self, order: str, words: re.Match[str]) -> str:
        """With all that share it."""
        measures = self._timed() if _IN_TIME.search(words[0]) else self._measured()
        named = [column for column in (*self.asked, *self.groups) if column not in measures]
        shown = [c for c in named if not self._names_rows(c)] or named or self._implied()
        if len(measures) > 1 or len(shown) > 1 or any(measure.unit_column for measure in measures):
            raise Unclear
        is_grouped = bool(shown) and not self._names_rows(shown[0]) and self._repeats(shown[0])
        if not measures and not (is_grouped and re.fullmatch("(?i)most|fewest", words[0])):
            raise Unclear
        key, figure = (
            quoted((shown or [self.table.label])[0].name),
            quoted(measures[0].name) if measures else "",
        )
        grouping = ""
        if is_grouped and (not measures or (_is_amount(measures[0]) and _adds_up(measures[0]))):
            figure, grouping = f"sum({figure})" if measures else "count(*)", f"GROUP BY {key}"
        selected = ", ".join(dict.fromkeys([key, figure] if shown else [figure, key]))
        return (
            f"SELECT {selected} {self.source} {grouping} QUALIFY rank() OVER (ORDER BY {figure} {order}) = 1"
        )

    def _at_an_end(self, order: str) -> str:
        """The first or last row, unless the table's order is not that of its dates."""
        shown = [c for c in self.asked if not self._names_rows(c)] or self.asked or self._implied()
        dated = (column.numbers[self.rows] for column in self._timed()[:1])
        if (
            len(shown) != 1
            or self.groups
            or any((np.diff(days[~np.isnan(days)]) < 0).any() for days in dated)
        ):
            raise Unclear
        return f"SELECT {quoted(shown[0].name)} {self.source} ORDER BY {ROW_NUMBER} {order} LIMIT 1"

    def _look_up(self, named: list[Column]) -> list[str]:
        """Every row that matches, after their total where they are amounts."""
        shown = named if _CHOOSES.match(self.text) else [c for c in named if not self._names_rows(c)]
        shown = shown or self._implied() or named
        if not (shown and len(self.rows) and (self.request.conditions or _LISTS.search(self.text))):
            raise Unclear
        column, names = shown[0], ", ".join(quoted(column.name) for column in shown)
        if len(shown) == 1 and len(self.rows) > 1:
            if self.table.is_sheet and _is_amount(column) and _adds_up(column):
                return [*self._sum("sum"), f"SELECT {names} {self.source}"]
            if column.type == ColumnType.TEXT and not self._names_rows(column) and self._repeats(column):
                return [f"SELECT DISTINCT {names} {self.source} ORDER BY 1"]
        return [f"SELECT {names} {self.source}"]

    def _implied(self) -> list[Column]:
        """What a question asks for by its first word alone."""
        opening, limited = self.text.lower(), [condition.column for condition in self.request.conditions]
        columns = [column for column in self.table.columns[:MOST_COLUMNS] if column not in limited]
        if opening.startswith("when") and len(timed := self._timed()) == 1:
            return timed
        for start, meaning in _ASKED_FOR.items():
            index = nearest(meaning, [c.bare_name for c in columns]) if opening.startswith(start) else None
            if index is not None and implies(
                f"What is the {columns[index].bare_name}?", f"What is the {meaning}?"
            ):
                return [columns[index]]
        if opening.startswith(("when", *_ASKED_FOR)):
            raise Unclear
        return [self.table.label] if _CHOOSES.match(opening) and self.table.label in columns else []

    def _measured(self) -> list[Column]:
        """The amounts that are asked for. Of those with a limit, a highest needs one that is named again."""
        named = [mention.column for mention in self.request.mentions if _is_amount(mention.column)]
        least = 1 if self.request.operations.keys() & {"sum", "avg"} else 2
        return self.amounts or [column for column in dict.fromkeys(named) if named.count(column) >= least]

    def _timed(self) -> list[Column]:
        timed = [c for c in self.table.columns if c.type == ColumnType.DATE or c.holds_years]
        return [column for column in timed if column in self.asked] or timed

    def _names_rows(self, column: Column) -> bool:
        is_label = column is self.table.label and column.type == ColumnType.TEXT
        return (is_label or _numbers_things(column)) and len(column.texts) > MOSTLY_UNIQUE * len(column.codes)

    def _repeats(self, column: Column) -> bool:
        return len(np.unique(column.codes[self.rows])) < len(self.rows)

    def _select(self, figure: str) -> str:
        keys = ", ".join(quoted(column.name) for column in self.groups)
        if not keys:
            return f"SELECT {figure} {self.source}"
        is_timed = self.groups[0].type != ColumnType.TEXT
        return f"SELECT {keys}, {figure} {self.source} GROUP BY {keys} ORDER BY {f'{figure} DESC, ' * (not is_timed)}1"


def _numbers_things(column: Column) -> bool:
    """By its name, or by counting up from row to row."""
    if column.type != ColumnType.NUMBER:
        return False
    steps = np.diff(column.numbers[:20])
    return bool(_NUMBERS_THINGS.search(column.name) or (len(steps) > 2 and (steps == 1).all()))


def _is_amount(column: Column) -> bool:
    return column.type == ColumnType.NUMBER and not (column.holds_years or _numbers_things(column))


def _adds_up(column: Column) -> bool:
    is_rate = column.unit == "%" or re.search(r"(?i)\bper\b|%", column.name)
    return not is_rate and likeness(column.bare_name, _RATES).max() < _NEAR_A_RATE
