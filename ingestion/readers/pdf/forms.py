"""Text whose arrangement is neither prose nor a table: numbered lines, and labels with their values."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from ingestion.readers.pdf.content.phrases import Phrase, Row, ends_sentence, joined, may_continue, rows_of

_TICK_BOXES = "☐☒☑"
_COLONS = (":", "：")


class Field(NamedTuple):
    lines: list[Phrase]  # The first holds the label.


def without_line_numbers(phrases: list[Phrase]) -> list[Phrase]:
    """Less the numbers in a margin that count the lines, as in court papers and manuscripts."""
    figures = [phrase for phrase in phrases if phrase.text.isdecimal() and len(phrase.text) < 5]
    prose = [phrase for phrase in phrases if phrase.ems > 15] if len(figures) > 1 else []
    if len(prose) < 2:
        return phrases
    left, right = min(phrase.x0 for phrase in prose), max(phrase.x1 for phrase in prose)
    for margin in ([p for p in figures if p.x1 < left], [p for p in figures if p.x0 > right]):
        margin.sort(key=lambda phrase: phrase.y0)
        runs = groupby(pairwise(margin), lambda pair: int(pair[1].text) - int(pair[0].text))
        for step, pairs in runs:
            numbers = dict.fromkeys(phrase for pair in pairs for phrase in pair)
            rest = [phrase for phrase in phrases if phrase not in numbers]
            if step in (1, 2, 3, 5, 10) and _count_lines([*numbers], step, rest):
                return rest
    return phrases


def _count_lines(numbers: list[Phrase], step: int, others: list[Phrase]) -> bool:
    """The numbers of list items and of a table's rows stand at the starts of sentences. These stand anywhere."""
    rows = rows_of(p for p in others if numbers[0].y0 - 2 < p.middle < numbers[-1].y1 + 2)
    lines = [row[0] for row in rows if len(row) == 1]
    counted = step * (len(numbers) - 1) + 1
    if counted < 4 or len(lines) < 0.7 * len(rows):
        return False
    levels = [number.middle for number in numbers]
    in_mid_sentence = sum(
        upper.ems > 15 and not ends_sentence(upper.text) and may_continue(lower.text)
        for upper, lower in pairwise(lines)
        if step > 1 or any(abs(lower.middle - level) < 0.6 * lower.style.size for level in levels)
    )
    pitches = [lower - upper for upper, lower in pairwise(levels)]
    is_printed_paper = len(numbers) > 20 and max(pitches) - min(pitches) < 1.5 and len(rows) != counted
    return is_printed_paper or (len(rows) <= 1.3 * counted and in_mid_sentence >= max(2, 0.2 * len(lines)))


def are_label_blocks(left: list[Row], right: list[Row]) -> bool:
    """Two blocks side by side, such as the buyer's details and the terms of an order."""
    counts = [sum(map(_is_labelled, side)) for side in (left, right)]
    if min(counts) > 1 and 2 * counts[1] > len(right):
        return True
    are_headed = all(side[0][0].text.endswith(_COLONS) and len(side) > 2 for side in (left, right))
    is_plain = all(len(row) == 1 and not row[0].is_value for row in left + right)
    return are_headed and is_plain and not any(row[0].text.endswith(_COLONS) for row in left[1:])


def _is_labelled(row: Row) -> bool:
    label, colon, value = row[0].text.replace("：", ": ").partition(": ")
    return len(label) < 40 and (bool(colon and value) or (len(row) > 1 and row[0].text.endswith(_COLONS)))


def fields_and_rows(rows: list[Row]) -> Iterator[Field | list[Row]]:
    """Takes out each label with its value, or each question with its boxes, and leaves the other rows together."""
    done = index = 0
    while index < len(rows):
        fields, end = _fields_from(rows, index)
        beside_table = any(
            len(row) > 2 and row[-1].numeric for row in (*rows[index - 1 : index], *rows[end : end + 1])
        )
        if fields and (_offers_choices(rows[index]) or (len(fields) > 1 and not beside_table)):
            yield rows[done:index]
            yield from fields
            done = end
        index = max(end, index + 1)
    yield rows[done:]


def _fields_from(rows: list[Row], start: int) -> tuple[list[Field], int]:
    fields: list[Field] = []
    value_start, end = 0.0, start
    while end < len(rows):
        row, above = rows[end], rows[end - 1][0]
        if (
            end
            and not fields
            and above.ems > 25
            and not ends_sentence(above.text)
            and row[0].y0 - above.y1 < 4
        ):
            break  # It ends the sentence above.
        if _offers_choices(row) or (len(row) == 2 and row[0].text.endswith(_COLONS)):
            fields.append(Field([joined(row)]))
            value_start = row[1].x0
        elif (
            fields
            and len(row) == 1
            and abs(row[0].x0 - value_start) < 2
            and _is_close(rows[end - 1][0], row[0])
        ):
            fields[-1].lines.append(row[0])
        else:
            break
        end += 1
    return fields, end


def _offers_choices(row: Row) -> bool:
    """Boxes with their own words. Bare boxes belong to a table, whose header says what they mean."""
    boxed = [phrase for phrase in row if any(sign in phrase.text for sign in _TICK_BOXES)]
    if len(row) < 2 or not boxed:
        return False
    words = sum(not all(token.text in _TICK_BOXES for token in phrase.tokens) for phrase in row[1:])
    return any(len(phrase.text) > 1 for phrase in boxed) and words > 0 and not any(p.is_value for p in row)


def _is_close(upper: Phrase, lower: Phrase) -> bool:
    return lower.y0 - upper.y1 < lower.style.size
