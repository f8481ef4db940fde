"""Finds each number and date of a sentence in the passages."""

import functools
import re
from decimal import Decimal
from typing import NamedTuple

from ingestion.tables.scales import scale_stated_in
from ingestion.text.dates import YEAR, Date, dates_in
from ingestion.text.identifiers import identifiers_in
from ingestion.text.numbers import DECIMAL_COMMA_LANGUAGES, SCALE, Number, numbers_in, read_number
from retrieval.text.excerpts import Excerpt
from retrieval.text.lines import Line, in_force


class Figure(NamedTuple):
    """A number as a sentence writes it."""

    text: str
    value: Decimal
    unit: str

    @property
    def is_year(self) -> bool:
        return bool(re.fullmatch(YEAR, self.text))

    def stands_for(self, value: Decimal) -> bool:
        """Rounding is allowed, except to one digit. Words such as "a loss of" may stand for a minus sign."""
        _, digits, exponent = self.value.as_tuple()
        slack = Decimal("0.5").scaleb(int(exponent)) if len(digits) > 1 or int(exponent) < 0 else 0
        return abs(abs(self.value) - abs(value)) <= slack and not self.value < 0 < value


class Fact(NamedTuple):
    """A number that a passage gives."""

    line: Line
    excerpt: Excerpt  # Its cell, or else its sentence.
    value: Decimal
    unit: str
    scale: int = 0  # A power of ten, from a table's "in millions".

    def gives(self, figure: Figure, sentence: str) -> bool:
        if self.unit and figure.unit and self.unit != figure.unit:
            return False
        drops_the_scale = self.excerpt.cell and self.scale and figure.unit and not re.search(SCALE, sentence)
        as_written = figure.stands_for(self.value) and not drops_the_scale
        return as_written or figure.stands_for(self.value.scaleb(self.scale))


def figures_in(text: str, language: str) -> list[Figure]:
    """Less those inside dates and identifiers, and "one", which is as often a pronoun."""
    for date in dates_in(text):
        text = text[: date.start] + "·" * (date.end - date.start) + text[date.end :]
    for identifier in [*codes_in(text), *re.findall(r"\b\d+-[A-Z]\b", text)]:
        text = text.replace(identifier, "·")
    figures = (Figure(text[n.start : n.end].strip("() "), n.value, n.unit) for n in _numbers(text, language))
    return [figure for figure in figures if figure.text.lower() != "one"]


def codes_in(text: str) -> list[str]:
    """Identifiers, less quantities that are written without a space, such as 250kg."""
    return [
        code
        for code in identifiers_in(text)
        if not re.fullmatch(r"[\d.,]+[a-zA-Z/]*", code) or code.count(".") > 1
    ]


def has_code(code: str, text: str) -> bool:
    """X-200 is X200, and neither is X2000."""
    letters = r"[\W_]?".join(re.escape(character) for character in code if character.isalnum())
    return bool(re.search(rf"(?<![a-z\d]){letters}(?![a-z\d])", text, re.IGNORECASE))


def has_date(date: Date, text: str) -> bool:
    """A table's header may give the day once, and the years under it. A sentence may list years after it."""
    for other in filter(date.falls_on, dates_in(text)):
        listed = re.match(rf"(?:\W{{1,2}}(?:\w{{1,3}} )?{YEAR})+", text[other.end :])
        if str(date.year or "") in (f"{other.year} {listed and listed[0]}" if other.year else text):
            return True
    return False


@functools.lru_cache(maxsize=2000)
def facts_in(line: Line) -> list[Fact]:
    language = line.passage.language
    if not line.cells:
        # A table that was read as text has its "in millions" all the same.
        scale = _power(scale_stated_in(line.passage.section, line.passage.text))
        numbers = _numbers(line.meaning, language)
        return [
            Fact(line, line.excerpt, n.value, n.unit, scale * (n.unit != "%" and n.value < 10**6))
            for n in numbers
        ]
    return [
        Fact(line, cell, number.value, number.unit, _power(cell.cell.unit if cell.cell else ""))
        for cell in line.cells
        for whole in [read_number(cell.text, language in DECIMAL_COMMA_LANGUAGES)]
        for number in (
            [whole] if whole and not whole.unit.isalpha() else _numbers(in_force(cell.text), language)
        )
    ]


def _numbers(text: str, language: str) -> list[Number]:
    return numbers_in(text, language in DECIMAL_COMMA_LANGUAGES)


def _power(stated_scale: str) -> int:
    """Of words such as "in millions" or "$000"."""
    word = re.search(rf"{SCALE}|000|\b[mk]\b", stated_scale)
    return read.value.adjusted() if word and (read := read_number(f"$1{word[0]}")) else 0
