import random
from collections import Counter

import pymupdf
import pytest

from ingestion.text.blocks import Kind
from tests.ingestion.pdf.pdfs import PROSE

PUMPS = [
    f"The {name} pump is made for\nlong runs in cold water and\nis rated at {bar} bar when it\nruns at full speed."
    for name, bar in (("first", 4), ("middle", 6), ("last", 9))
]


@pytest.mark.parametrize("line_by_line", [False, True])
def test_columns_are_read_one_after_another_however_they_were_written(pdf, line_by_line):
    lines = [(c, r, line) for c, pump in enumerate(PUMPS) for r, line in enumerate(pump.split("\n"))]
    pdf.text(60, 70, "Three pumps for wells, ponds and cellars compared", size=18)
    for column, row, line in sorted(lines, key=lambda item: item[line_by_line]):
        pdf.text(60 + 170 * column, 110 + 12 * row, line)
    assert pdf.texts()[1:] == [pump.replace("\n", " ") for pump in PUMPS]


def test_a_sentence_continues_across_columns_and_pages(pdf):
    pdf.text(
        60,
        100,
        "The crew inspects every valve in the\nplant before the season starts and\nwrites the result in the log that",
    )
    pdf.text(
        320,
        100,
        "hangs beside the door so that the\nnext shift can see what was done\nand what is still waiting for the",
    )
    pdf.new_page()
    pdf.text(60, 100, "parts that were ordered.")
    [block] = pdf.read().blocks
    assert "log that hangs beside" in block.text
    assert block.text.endswith("waiting for the parts that were ordered.")
    assert block.words["page"][[0, -1]].tolist() == [1, 2]


def test_headings_get_levels_and_a_bold_sentence_is_no_heading(pdf):
    pdf.text(60, 80, "Pump manual", size=20)
    pdf.text(60, 120, "2 Service", bold=True)
    pdf.text(60, 150, "2.1 Valves", bold=True)
    pdf.wrapped(60, 165, 400, PROSE)
    pdf.text(60, 230, "Never open a valve under pressure.", bold=True)
    assert pdf.markdown().split("\n\n") == [
        "# Pump manual",
        "## 2 Service",
        "### 2.1 Valves",
        PROSE,
        "Never open a valve under pressure.",
    ]


def test_a_list_has_one_item_a_line(pdf):
    for y, marker, item in (
        (100, "1.", "Close the valve and wait until the\npipe is cold."),
        (124, "2.", "Drain it."),
    ):
        pdf.text(60, y, marker)
        pdf.text(85, y, item)
    [block] = pdf.read().blocks
    assert block.kind is Kind.LIST
    assert block.text == "1. Close the valve and wait until the pipe is cold.\n2. Drain it."


def test_code_keeps_its_lines(pdf):
    pdf.wrapped(60, 80, 450, PROSE)
    pdf.text(60, 140, "pump start\npump status", fontname="cour")
    assert pdf.markdown().endswith("```\npump start\npump status\n```")


def test_soft_hyphens_go_and_real_ones_stay(pdf):
    pdf.text(
        60,
        100,
        "A long-term plan covers the mainte-\nnance of pumps, and the long-\nterm cost of each anti-\nFrost valve.",
    )
    assert pdf.texts() == [
        "A long-term plan covers the maintenance of pumps, and the long-term cost of each anti-Frost valve."
    ]


def test_ligatures_become_plain_letters(pdf):
    pdf.page.insert_font("serif", fontbuffer=pymupdf.Font("tiro").buffer)
    pdf.text(60, 100, "The certiﬁcate covers overﬂow", fontname="serif")
    assert "ﬁ" in pdf.page.get_text()
    assert pdf.texts() == ["The certificate covers overflow"]


def test_a_footnote_mark_does_not_become_a_digit(pdf):
    pdf.text(60, 100, "The limit is 250")
    pdf.text(60 + pymupdf.get_text_length("The limit is 250", fontsize=10), 96, "3", size=6)
    assert pdf.texts() == ["The limit is 250³"]


@pytest.mark.parametrize(
    "text", ["مدة ضمان جهازك 24 شهرا من تاريخ شرائه", "תקופת האחריות היא 24 חודשים עבור Model X בלבד"]
)
def test_right_to_left_text_is_in_typed_order_with_its_digits(pdf, text):
    pdf.page.insert_htmlbox((60, 100, 540, 200), f'<p dir="rtl">{text}</p>')
    assert pdf.texts() == [text]


def test_arabic_that_is_stored_from_left_to_right_is_turned_round(pdf):
    writer, font = pymupdf.TextWriter(pdf.page.rect), pymupdf.Font(script=pymupdf.mupdf.UCDN_SCRIPT_ARABIC)
    writer.append((200, 100), f"{'ريال'[::-1]} 1250 {'سعر الجهاز'[::-1]}", font=font)
    writer.write_text(pdf.page)
    assert pdf.texts() == ["سعر الجهاز 1250 ريال"]


def test_chinese_lines_are_joined_without_a_space(pdf):
    pdf.text(60, 100, "本产品的保修期为两年自购买之日起开始计\n算并包括所有零件。", fontname="china-s")
    assert pdf.texts() == ["本产品的保修期为两年自购买之日起开始计算并包括所有零件。"]


def test_filled_form_fields_are_read_in_place(pdf):
    fields = [
        ("Tenant:", pymupdf.PDF_WIDGET_TYPE_TEXT, "Harbour Ltd", 200),
        ("Pets allowed", pymupdf.PDF_WIDGET_TYPE_CHECKBOX, True, 12),
        ("Furnished", pymupdf.PDF_WIDGET_TYPE_CHECKBOX, False, 12),
    ]
    for index, (label, kind, value, width) in enumerate(fields):
        y, widget = 100 + 60 * index, pymupdf.Widget()
        pdf.text(60, y, label)
        widget.field_name, widget.field_type, widget.field_value = label, kind, value
        widget.rect, widget.text_fontsize = pymupdf.Rect(130, y - 10, 130 + width, y + 3), 10
        pdf.page.add_widget(widget)
    assert pdf.texts() == ["Tenant: Harbour Ltd", "Pets allowed ☒", "Furnished ☐"]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("text_rotation", [0, 90])
def test_boxes_fit_the_ink_on_a_turned_and_cropped_page(pdf, rotation, text_rotation):
    pdf.text(200, 300, "Upper line\nlower line", size=20, rotate=text_rotation)
    pdf.text(5, 20, "cropped")
    pdf.page.set_cropbox((100, 50, 500, 700))
    pdf.page.set_rotation(rotation)
    [block] = pdf.read().blocks
    assert block.text == "Upper line lower line"
    image = pdf.page.get_pixmap(colorspace="gray")
    ink = [divmod(index, image.width) for index, shade in enumerate(image.samples) if shade < 100]
    boxes = (block.words["box"] * ((image.width, image.height) * 2)).tolist()
    assert ink
    assert all(any(x0 - 1 <= x <= x1 and y0 - 1 <= y <= y1 for x0, y0, x1, y1 in boxes) for y, x in ink)
    assert all((x1 - x0) * (y1 - y0) < 1800 for x0, y0, x1, y1 in boxes)


def test_a_space_that_takes_no_room_does_not_split_a_word(pdf):
    x = 60 + pymupdf.get_text_length("The statement of incom", fontsize=10)
    pdf.text(60, 100, "The statement of incom ")
    pdf.text(x + 0.2, 100, "e is audited")
    assert "incom e" in pdf.page.get_text()
    assert pdf.texts() == ["The statement of income is audited"]


def test_text_printed_twice_is_read_once(pdf):
    pdf.text(60, 100, "Shadowed words")
    pdf.text(60, 300, "Between")
    pdf.text(60.6, 100.6, "Shadowed words")
    assert pdf.texts() == ["Shadowed words", "Between"]


@pytest.mark.parametrize("pieces", [["Old ", "Mill ", "Hall"], list("Old Mill Hall")])
def test_a_title_that_is_shadowed_piece_by_piece_is_read_once(pdf, pieces):
    for index, piece in enumerate(pieces):
        x = 60 + pymupdf.get_text_length("".join(pieces[:index]), "helv", 30)
        pdf.text(x, 100, piece, size=30)
        pdf.text(x + 0.9, 100, piece, size=30)
    assert pdf.texts() == ["Old Mill Hall"]


@pytest.mark.parametrize("seed", range(25))
def test_no_word_is_lost_or_doubled_on_a_page_of_scattered_text_and_lines(pdf, seed):
    chance, written = random.Random(seed), Counter()
    for y in range(60, 740, chance.choice([12, 16, 30])):
        for x in chance.sample(range(40, 520, 80), chance.randint(0, 6)):
            text = chance.choice(["12.5", "2021", "Total", "the rest of it", "Net sales", "(7)"])
            pdf.text(x + chance.choice([0, 0, 9]), y, text, bold=chance.random() < 0.1)
            written.update(text.split())
        if chance.random() < seed / 25:
            pdf.page.draw_rect((35, y - 10, chance.choice([195, 355, 595]), y + chance.choice([3, 33])))
    reading = pdf.read()
    placed = {
        (block.text[word["start"] : word["end"]], *word["box"].tolist())
        for block in reading.blocks
        for word in block.words
    }
    assert reading.pages[0].route != "failed"
    assert Counter(text for text, *_ in placed) == written
