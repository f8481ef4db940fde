import pytest

from ingestion.ocr.engine import recognize
from ingestion.ocr.scan import Scan
from ingestion.readers.page_images import for_ocr
from ingestion.readers.pdf import assemble, layout_of_scan
from ingestion.text.blocks import PageRecord, Word
from tests.ingestion.pdf.pdfs import cells

RECORD = PageRecord(1, 1200, 1600, "tesseract", confidence=88)


def line(x, y, text, confidence=95):
    words = []
    for word in text.split():
        words.append(Word(word, 1, (x, y, x + 0.008 * len(word), y + 0.012), confidence))
        x += 0.008 * len(word) + 0.005
    return words


def blocks_of(*paragraphs, native=None):
    return assemble([layout_of_scan(Scan(RECORD, list(paragraphs)), native)]).blocks


def read_with_ocr(pdf):
    [native] = pdf.layouts()
    return assemble([layout_of_scan(recognize(for_ocr(pdf.path, 1), 1), native)])


def test_hyphens_are_joined_and_each_word_keeps_its_confidence():
    [block] = blocks_of([line(0.1, 0.2, "The crew signs the mainte-"), line(0.1, 0.216, "nance log", 40)])
    assert block.text == "The crew signs the maintenance log"
    assert block.words["confidence"].tolist() == [95] * 5 + [40] * 2


def test_a_scan_without_words_keeps_its_record():
    reading = assemble([layout_of_scan(Scan(RECORD, []))])
    assert (reading.blocks, reading.pages) == ([], [RECORD])


def test_a_table_that_ocr_read_column_by_column_keeps_its_rows():
    rows = [
        ["Part", "Shelf", "Stock"],
        ["Bolt", "Upper", "12"],
        ["Nut", "Lower", "40"],
        ["Washer", "Upper", "7"],
    ]
    columns = [[line(0.1 + 0.2 * c, 0.2 + 0.02 * r, row[c]) for r, row in enumerate(rows)] for c in range(3)]
    [table] = blocks_of(*columns)
    assert cells(table) == rows


def test_specks_beside_prose_make_no_table():
    texts = [
        "The crew inspects every valve before the",
        "season starts and writes the result in",
        "the log beside the door.",
    ]
    blocks = blocks_of(
        [
            line(0.1, 0.2 + 0.016 * i, text) + line(0.9, 0.2 + 0.016 * i, "{", 10)
            for i, text in enumerate(texts)
        ]
    )
    assert blocks[0].text == " ".join(texts)


def test_typed_words_replace_what_ocr_made_of_them_and_fill_in_what_it_missed(pdf):
    pdf.text(60, 100, "File 0042")
    pdf.text(60, 700, "Received")
    scanned = [line(0.1, 0.115, "Fi1e OO4Z", 50)], [line(0.1, 0.4, "The gate code is 4471")]
    blocks = blocks_of(*scanned, native=pdf.layouts()[0])
    assert [block.text for block in blocks] == ["File 0042", "The gate code is 4471", "Received"]


def test_typed_words_are_turned_with_the_scan(pdf):
    pdf.text(60, 700, "Received", rotate=270)
    turned = Scan(PageRecord(1, 1600, 1200, "tesseract", confidence=88, angle=90), [])
    [block] = assemble([layout_of_scan(turned, pdf.layouts()[0])]).blocks
    x0, _, _, y1 = block.words["box"][0]
    assert (x0, y1) == pytest.approx((700 / 800, 1 - 57 / 600), abs=0.005)


def test_a_page_with_a_shifted_text_layer_is_read_by_ocr(pdf):
    pdf.text(60, 100, "Rent is 900", size=14)
    pdf.map_characters(lambda code: code - 29)
    assert [block.text for block in read_with_ocr(pdf).blocks] == ["Rent is 900"]


def test_words_with_an_unmapped_letter_are_doubtful_until_ocr_reads_them(pdf):
    pdf.text(60, 100, "The certificate covers the pump and its hose", size=14)
    pdf.map_characters(lambda code: 0xFFFD if code == ord("f") else code)
    assert pdf.layouts()[0].needs_ocr
    assert pdf.read().blocks[0].words["confidence"][:3].tolist() == [100, 30, 100]
    assert [block.text for block in read_with_ocr(pdf).blocks] == [
        "The certificate covers the pump and its hose"
    ]


@pytest.mark.parametrize("ruled", [False, True])
def test_a_scanned_table_keeps_its_rows(pdf, ruled):
    rows = [
        ["Item", "2023", "2022"],
        ["Pump sales", "1,577", "1,200"],
        ["Repairs", "547", "860"],
        ["Hire", "325", "410"],
    ]
    for index, row in enumerate(rows):
        y = 100 + 22 * index
        pdf.row(y, row)
        for left, right in ((50, 260), (260, 345), (345, 435)) if ruled else ():
            pdf.page.draw_rect((left, y - 15, right, y + 7), width=0.5)
    image = pdf.page.get_pixmap(dpi=200, colorspace="gray")
    pdf.document.delete_page(0)
    pdf.new_page()
    pdf.page.insert_image(pdf.page.rect, pixmap=image)
    [table] = read_with_ocr(pdf).blocks
    assert cells(table) == rows


def test_words_that_ocr_gave_without_spaces_stay_so():
    [block] = blocks_of([[word._replace(after="") for word in line(0.1, 0.2, "保証 期間 は 2 年", 100)]])
    assert block.text == "保証期間は2年"
