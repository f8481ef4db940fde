"""What is drawn around a page's words, and how they are set, changes what they say."""

import pymupdf
import pytest

from tests.ingestion.pdf.pdfs import PROSE, cells


def width(text, size=10):
    return pymupdf.get_text_length(text, "helv", size)


def test_a_line_through_words_strikes_them_out_and_one_under_them_does_not(pdf):
    pdf.text(60, 100, "The fee is 3045 euros.")
    pdf.page.draw_line((60 + width("The fee is "), 97), (60 + width("The fee is 30"), 97))
    pdf.page.draw_line((60, 102), (60 + width("The fee"), 102))
    pdf.text(60, 140, "Dogs may come. Cats too.")
    pdf.page.add_strikeout_annot(pdf.page.search_for("Dogs may come. Cats too."))
    pdf.text(200, 180, "On a gridline.")
    pdf.page.draw_line((60, 177), (500, 177))
    assert pdf.texts() == [
        "The fee is [struck out: 30] 45 euros.",
        "[struck out: Dogs may come.] [struck out: Cats too.]",
        "On a gridline.",
    ]


def test_raised_and_lowered_figures_and_signs_keep_their_meaning(pdf):
    x = 60
    for text, size, rise in (
        ("Use 10", 10, 0),
        ("-6", 6, 4),
        (" g CO", 10, 0),
        ("2", 6, -1.5),
        (" per m", 10, 0),
        ("3", 6, 4),
    ):
        pdf.text(x, 100 - rise, text, size)
        x += width(text, size)
    pdf.text(60, 140, "Dose")
    pdf.text(86, 140, "m", fontname="symb")
    pdf.map_characters(lambda code: 0xF000 + code, font="Symbol")
    assert pdf.texts() == ["Use 10⁻⁶ g CO₂ per m³", "Dose μ"]


def test_text_that_cannot_be_seen_is_left_out(pdf):
    pdf.wrapped(60, 60, 400, PROSE)
    pdf.text(60, 140, "White on white.", color=(1, 1, 1))
    pdf.text(60, 170, "Never drawn.", render_mode=3)
    pdf.page.draw_rect((50, 190, 300, 240), fill=(0, 0, 0))
    pdf.text(60, 205, "Blacked out.")
    pdf.text(60, 230, "White on black.", color=(1, 1, 1))
    assert pdf.texts() == [PROSE, "White on black."]


def test_drawn_boxes_are_ticked_or_empty_and_the_key_of_a_chart_is_neither(pdf):
    for x, label in (60, "Safe to use"), (215, "Yes"), (285, "No"):
        pdf.text(x, 100, label)
    pdf.page.draw_rect((200, 91, 210, 101))
    pdf.page.draw_rect((270, 91, 280, 101))
    pdf.page.draw_polyline([(272, 96), (275, 100), (281, 90)], closePath=False)
    pdf.page.draw_rect((60, 191, 70, 201), fill=(0.9, 0.2, 0.2))
    pdf.text(75, 200, "Sales")
    assert pdf.texts() == ["Safe to use ☐ Yes ☒ No", "Sales"]


def test_a_note_is_read_with_its_author(pdf):
    pdf.text(60, 100, "It stands for 21 days.")
    pdf.page.add_text_annot((400, 90), "Agreed: only 14.").set_info(title="Ana")
    assert pdf.texts() == ["It stands for 21 days.", "Comment by Ana: Agreed: only 14."]


@pytest.mark.parametrize(("step", "x"), [(1, 40), (5, 40), (1, 400)])
def test_line_numbers_stay_out_of_the_sentences(pdf, step, x):
    lines = ["the contractor shall pay to the owner the whole of the sum and"] * 15
    for number, line in enumerate(lines, 1):
        pdf.text(70, 100 + 14 * number, line)
        if number % step == 0:
            pdf.text(x, 100 + 14 * number, str(number))
    assert pdf.texts() == [" ".join(lines)]


def test_blocks_of_labels_side_by_side_are_read_one_after_the_other(pdf):
    for index, (label, value, other, more) in enumerate(
        [("Name:", "Ana", "Terms:", "21 days"), ("Town:", "Leeds", "Fee:", "9")]
    ):
        for x, text in (40, label), (120, value), (320, other), (420, more):
            pdf.text(x, 100 + 14 * index, text)
    assert pdf.texts() == ["Name: Ana", "Town: Leeds", "Terms: 21 days", "Fee: 9"]


@pytest.mark.parametrize("quantity_first", [False, True])
def test_an_item_of_a_receipt_keeps_its_quantity_and_total(pdf, quantity_first):
    items = [("Tea", "2 x 4.50", "9.00"), ("Oat milk", "3 x 1.20", "3.60"), ("Cups", "5 x 0.30", "1.50")]
    for index, (name, quantity, total) in enumerate(items):
        lines = [[quantity], [name, total]] if quantity_first else [[name], [quantity, total]]
        for offset, line in enumerate(lines):
            pdf.row(100 + 24 * index + 12 * offset, line)
    assert cells(pdf.tables()[0]) == [[f"{name} {quantity}", total] for name, quantity, total in items]


def test_records_of_several_lines_are_read_row_by_row(pdf):
    records = [
        (f"{name} is the clerk for all\nthe claims", f"Room {name[0]} in the east wing of\nthe house")
        for name in ("Ana", "Ben", "Cleo")
    ]
    for column, x in enumerate((60, 260)):
        pdf.text(x, 80, ("Person", "Office")[column], bold=True)
        for index, record in enumerate(records):
            pdf.text(x, 104 + 40 * index, record[column])
    assert cells(pdf.tables()[0])[1:] == [[cell.replace("\n", " ") for cell in record] for record in records]


def test_the_axis_of_a_chart_stays_out_of_the_table_beside_it(pdf):
    rows = [["Site", "Beds"], ["Leeds", "412"], ["York", "388"], ["Hull", "290"], ["Bath", "175"]]
    for index, row in enumerate(rows):
        pdf.row(100 + 16 * index, [*row, str(400 - 100 * index)], edges=(60, 170, 260))
        pdf.page.draw_line((265, 97 + 16 * index), (500, 97 + 16 * index))
    assert cells(pdf.tables()[0]) == rows


def test_a_heading_without_a_rule_stands_over_its_whole_group(pdf):
    edges = (60, 200, 260, 340, 400)
    pdf.row(80, ["", "", "Adults", "", "Children"], edges, bold=True)
    pdf.row(94, ["Pool", "Day", "Week", "Half", "Term"], edges, bold=True)
    pdf.row(110, ["Lido", "7", "30", "4", "55"], edges)
    pdf.row(124, ["Spa", "9", "41", "6", "70"], edges)
    assert cells(pdf.tables()[0])[0][1:] == ["Adults", "Adults", "Children", "Children"]


def test_japanese_that_runs_downwards_is_read_from_the_right(pdf):
    text = "本の貸出期間は二週間です。延長は一回だけ。"
    for index, character in enumerate(text):
        pdf.text(500 - 20 * (index // 8), 100 + 12 * (index % 8), character, 12, fontname="japan")
    assert "".join(pdf.texts()) == text


def test_letters_that_are_drawn_after_their_line_go_back_into_their_words(pdf):
    pdf.text(60, 100, "Ti")
    pdf.text(60 + width("Tie"), 100, "n thu")
    for before in "Ti", "Tien thu":
        pdf.text(60 + width(before), 100, "ê")
    assert pdf.texts() == ["Tiên thuê"]


def test_a_vowel_sign_that_is_given_twice_is_read_once(pdf):
    pdf.text(60, 100, "abccd")
    pdf.map_characters(lambda code: ord(dict(zip("abcd", "पचीस", strict=True)).get(chr(code), chr(code))))
    assert pdf.texts() == ["पचीस"]
