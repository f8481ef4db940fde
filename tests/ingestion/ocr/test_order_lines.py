import random

from ingestion.ocr.ordering import in_paragraphs
from ingestion.ocr.words import text_of
from ingestion.text.blocks import Word


def line(text, left, row):
    words, top = [], row * 0.025
    for word in text.split():
        words.append(Word(word, 1, (left, top, left + 0.01 * len(word), top + 0.02)))
        left += 0.01 * (len(word) + 1)
    return words


def ordered(*lines):
    shuffled = random.Random(1).sample(lines, len(lines))
    return [[text_of(row) for row in rows] for rows in in_paragraphs(shuffled, 1)]


def test_columns_are_read_one_after_the_other_between_lines_that_span_them():
    title, note = (
        "a title that is long enough to span both of the columns",
        "a note that is also long enough to span both columns",
    )
    columns = [
        line(f"{side} line {row}", left, row)
        for side, left in (("left", 0.1), ("right", 0.5))
        for row in (2, 3)
    ]
    assert ordered(line(title, 0.1, 0), *columns, line(note, 0.1, 5)) == [
        [title],
        ["left line 2", "left line 3"],
        ["right line 2", "right line 3"],
        [note],
    ]


def test_a_table_keeps_its_rows():
    rows = [("Steel bolts and nuts", "40", "12.5"), ("Long copper pipes", "7", "3.0")]
    cells = [
        line(cell, 0.1 + 0.3 * across, down)
        for down, row in enumerate(rows)
        for across, cell in enumerate(row)
    ]
    assert ordered(*cells) == [[" ".join(row) for row in rows]]


def test_an_indent_or_a_gap_starts_a_paragraph():
    lines = [
        ("one long line of text", 0.1, 0),
        ("ends", 0.1, 1),
        ("a new one starts", 0.14, 2),
        ("and ends", 0.1, 3),
        ("last", 0.1, 5),
    ]
    assert [len(rows) for rows in ordered(*(line(*given) for given in lines))] == [2, 2, 1]
