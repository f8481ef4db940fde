"""Rows that take several lines, and numbers that only stand near a table."""

import re
from dataclasses import replace
from itertools import groupby, pairwise

from ingestion.readers.pdf.content.phrases import Phrase, Row, bounds, phrase_of, rows_of
from ingestion.readers.pdf.content.rules import Rule, Rules, between, holds
from ingestion.readers.pdf.content.sheet import Sheet
from ingestion.text.numbers import read_number

_MOST_LINES = 7
# As on a receipt: "3 x 1.20", "0.5 kg @ £4.00/kg".
_QUANTITY = re.compile(r"(\d[\d.,]*) ?(?:[^\W\dxX]{1,4}\.? ?)?[xX×@*à] ?\D{0,4}?(\d[\d.,]*)\D{0,8}")


def records_in(rows: list[Row]) -> list[list[Row]]:
    """The groups of close lines, if each of them starts in every column at once. Columns of prose do not."""
    groups = [rows[:1]]
    for upper, lower in pairwise(rows):
        if lower[0].y0 - upper[0].y1 > 0.6 * lower[0].style.size:
            groups.append([])
        groups[-1].append(lower)
    width = max(map(len, rows))
    whole = [group for group in groups if len(group[0]) == width and len(group) <= _MOST_LINES]
    are_records = len(whole) >= max(3, 0.8 * len(groups)) and 2 * sum(len(each) > 1 for each in whole) >= len(
        whole
    )
    return groups if width > 1 and are_records else []


def with_items_joined(rows: list[Row]) -> list[Row]:
    """An item of a receipt or an invoice, whose quantity or total has a line of its own, as one row."""
    hanging = [_is_total_of(upper, lower) for upper, lower in pairwise(rows)]
    joined: list[Row] = []
    waiting: Row = []
    for index, row in enumerate(rows):
        above = joined[-1] if joined and row[0].y0 - rows[index - 1][0].y1 < row[0].style.size else None
        is_quantity = _QUANTITY.fullmatch(row[0].text)
        if waiting:
            joined.append(_one_row(row, waiting))
            waiting = []
        elif is_quantity and above and (len(above) == 1 < len(row) or _multiplies_to(row, above)):
            joined[-1] = _one_row(above, row)
        elif is_quantity and any(_multiplies_to(row, below) for below in rows[index + 1 : index + 2]):
            waiting = row
        elif above and hanging[index - 1] and sum(hanging) > 1:
            joined[-1] = [*above, replace(row[0], y0=above[0].y0, y1=above[0].y1)]
        else:
            joined.append(row)
    return joined


def _is_total_of(upper: Row, lower: Row) -> bool:
    is_alone = len(lower) == 1 and lower[0].is_value and lower[0].x0 > upper[-1].x1
    return is_alone and not upper[0].numeric and bool(re.search(r"[.,]\d\d\b", lower[0].text))


def _multiplies_to(quantity: Row, item: Row) -> bool:
    found = _QUANTITY.fullmatch(quantity[0].text)
    if not found or len(quantity) > 1 or len(item) < 2:
        return False
    texts = (*found.groups(), item[-1].tokens[0].text if item[-1].text[0].isdigit() else item[-1].text)
    numbers = [float(number.value) for text in texts if (number := read_number(text))]
    return len(numbers) == 3 and abs(numbers[0] * numbers[1] - numbers[2]) < 0.011


def _one_row(item: Row, quantity: Row) -> Row:
    name = item[0]
    label = replace(name.with_tokens(name.tokens + quantity[0].tokens), x1=max(name.x1, quantity[0].x1))
    return [label, *item[1:], *(replace(phrase, y0=name.y0, y1=name.y1) for phrase in quantity[1:])]


def set_axes_aside(sheet: Sheet) -> None:
    """With the labels inside their charts. A scale falls in equal steps, and lines point at its numbers."""
    axes = {
        phrase: rule
        for phrase in sheet.phrases
        if phrase.numeric and (rule := _pointing_at(phrase, sheet.rules))
    }
    for foot in sorted(axes, key=lambda phrase: -phrase.y0):
        column = [p for p in sheet.phrases if p.numeric and abs(p.x1 - foot.x1) < 3 and p.y0 <= foot.y0]
        scale = _equal_steps(sorted(column, key=lambda phrase: -phrase.y0))[::-1]
        if len(scale) < 4 or scale[-1] is not foot:
            continue
        plot = foot.x1, scale[0].y0, axes[foot].end, axes[foot].at + 2 * foot.style.size
        names = [phrase for phrase in sheet.phrases if holds(plot, bounds([phrase]))]
        sheet.phrases = [phrase for phrase in sheet.phrases if phrase not in scale and phrase not in names]
        for labels in (scale, *rows_of(names)):
            _, top, _, bottom = bounds(labels)
            tokens = [token for phrase in labels for token in phrase.tokens]
            sheet.asides.append(phrase_of(tokens, top, bottom, foot.style, foot.order))


def _pointing_at(phrase: Phrase, rules: Rules) -> Rule | None:
    size = phrase.style.size
    heights = phrase.y0 + size / 4, phrase.y1 - size / 4
    level = between(rules.horizontal, *heights) + between(rules.inked, *heights)
    return next((rule for rule in level if 0 <= rule.start - phrase.x1 < 2 * size), None)


def _equal_steps(upwards: list[Phrase]) -> list[Phrase]:
    def step(pair: tuple[Phrase, Phrase]) -> float:
        lower, upper = (read_number(phrase.text) for phrase in pair)
        return float(upper.value - lower.value) if lower and upper else 0

    for size, pairs in groupby(pairwise(upwards), step):
        return upwards[: len(list(pairs)) + 1] if size > 0 else []
    return []
