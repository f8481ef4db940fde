import io

import pptx
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.ingestion.formats.files import open_document, picture

FRAME = (0, 0, 3_000_000, 3_000_000)


def by_slide(reading):
    return [(block.place.slide, block.text) for block in reading.blocks]


def blank_slide(deck):
    return deck.slides.add_slide(deck.slide_layouts[6])


def test_a_slide_has_its_title_bullets_groups_and_notes(read):
    deck = pptx.Presentation()
    blank_slide(deck)
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Plan"
    slide.placeholders[1].text = "Hire\nTrain"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 6_200_000, 3_000_000, 400_000).text = "By May"
    slide.notes_slide.notes_text_frame.text = "Budget is 40."
    assert by_slide(read("a.pptx", deck)) == [
        *((2, "Plan"), (2, "- Hire\n- Train"), (2, "By May"), (2, "Speaker notes:\nBudget is 40."))
    ]


def test_a_chart_gives_its_data_as_displayed(text):
    deck, data = pptx.Presentation(), CategoryChartData(number_format="0%")
    data.categories = ["North", "South"]
    data.add_series("Share", (0.15, 0.85))
    blank_slide(deck).shapes.add_chart(XL_CHART_TYPE.PIE, *FRAME, data)
    assert text("a.pptx", deck) == "# Slide 1\n\n|  | Share |\n|---|---|\n| North | 15% |\n| South | 85% |"


def test_a_table_repeats_its_merged_cells(text):
    deck = pptx.Presentation()
    table = blank_slide(deck).shapes.add_table(2, 2, *FRAME).table
    table.cell(0, 0).merge(table.cell(1, 0))
    table.cell(0, 0).text, table.cell(0, 1).text, table.cell(1, 1).text = "A", "B", "C"
    assert text("a.pptx", deck).endswith("| A | B |\n|---|---|\n| A | C |")


def test_a_slide_that_is_only_a_picture_is_read_by_ocr(read):
    deck = pptx.Presentation()
    blank_slide(deck).shapes.add_picture(io.BytesIO(picture()), 0, 0)
    assert by_slide(read("a.pptx", deck)) == [(1, "Slide 1"), (1, f"paged {len(picture())} bytes")]


def test_opendocument_slides_have_titles_and_notes(read):
    box = "<draw:frame {}><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame>".format
    notes = f"<presentation:notes>{box('', 'Budget is 40.')}</presentation:notes>"
    title = box('presentation:class="title"', "Plan")
    body = f"<draw:page/><draw:page>{box('', 'By May')}{title}{notes}</draw:page>"
    assert by_slide(read("a.odp", open_document("presentation", body))) == [
        *((2, "Plan"), (2, "By May"), (2, "Speaker notes:\nBudget is 40."))
    ]
