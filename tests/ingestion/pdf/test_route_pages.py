import random
import string

import pytest

from ingestion.readers.pdf import assemble, read_pages
from ingestion.readers.pdf.content.garbage import is_garbage
from tests.ingestion.pdf.pdfs import PROSE


def needs_ocr(pdf):
    return [layout.needs_ocr for layout in pdf.layouts()]


def test_typed_blank_and_scanned_pages_each_take_their_route(pdf):
    pdf.text(60, 100, "Short but real")
    pdf.new_page()
    pdf.new_page()
    pdf.picture(pdf.page.rect)
    assert needs_ocr(pdf) == [False, False, True]
    assert [page.route for page in pdf.read().pages[:2]] == ["native", "blank"]


def test_a_scan_with_a_typed_stamp_needs_ocr(pdf):
    pdf.picture(pdf.page.rect)
    pdf.text(400, 780, "Received 3 May, file 0042")
    assert needs_ocr(pdf) == [True]


def test_real_text_on_a_background_picture_needs_no_ocr(pdf):
    pdf.picture(pdf.page.rect)
    pdf.wrapped(60, 100, 400, f"{PROSE} {PROSE}")
    assert needs_ocr(pdf) == [False]


def test_an_invisible_text_layer_over_a_scan_is_used(pdf):
    pdf.picture(pdf.page.rect)
    pdf.text(60, 100, "The gate code is 4471", render_mode=3)
    assert needs_ocr(pdf) == [False]
    assert pdf.texts() == ["The gate code is 4471"]


def test_letters_drawn_as_outlines_need_ocr(pdf):
    letter_l = [(60, 90), (62, 90), (62, 98), (68, 98), (68, 100), (60, 100), (60, 90)]
    pdf.page.draw_polyline(letter_l, fill=(0, 0, 0))
    assert needs_ocr(pdf) == [True]


@pytest.mark.parametrize("shift", [29, -29])
@pytest.mark.parametrize("text", ["Rent is 900", "The rent is 900 a month and is due on the first day"])
def test_a_text_layer_shifted_by_29_needs_ocr_and_is_not_kept(pdf, text, shift):
    pdf.text(60, 100, text)
    pdf.map_characters(lambda code: code + shift)
    assert needs_ocr(pdf) == [True]
    assert pdf.texts() == []


def test_one_garbled_font_sends_the_page_to_ocr_and_the_sound_one_is_kept(pdf):
    pdf.text(60, 80, "Tenancy agreement", bold=True)
    pdf.wrapped(60, 100, 400, PROSE)
    pdf.map_characters(lambda code: 0xE000 + code if code > 32 else code)
    assert needs_ocr(pdf) == [True]
    assert pdf.texts() == ["Tenancy agreement"]


SOUND = [
    PROSE,
    "Die Mannschaft prüft jedes Ventil, bevor die Saison beginnt, und schreibt das Ergebnis ins Buch.",
    "Załoga sprawdza wszystkie zawory przed rozpoczęciem sezonu i zapisuje wynik w książce przeglądów.",
    "Mae'r criw yn gwirio pob falf cyn dechrau'r tymor ac yn ysgrifennu'r canlyniad yn y llyfr.",
    "Đội kiểm tra từng chiếc van trước khi mùa bắt đầu và ghi kết quả vào sổ theo dõi.",
    "Бригада проверяет каждый клапан перед началом сезона и записывает результат в журнал.",
    "作業員は季節の前にすべてのバルブをcheckし、 結果をログに記録します。 保証期間は二年です。 詳しくはWebで。",
    "يفحص الفريق كل صمام قبل بداية الموسم ويكتب النتيجة في السجل",
    "$1,577 (4.2)% 12,516 — (547) 23.4% $(1,488.4) 2019 2020 <0.001 ±3.5",
    "MSFT NVDA XOM JPM BRK PFE CVX WMT QCOM TXN KHC LLY",
]


@pytest.mark.parametrize("text", SOUND)
def test_other_languages_numbers_and_codes_are_not_garbage(text):
    assert not is_garbage(text)


def test_random_part_numbers_are_not_garbage():
    chance = random.Random(1)
    codes = ("".join(chance.choices(string.ascii_uppercase + string.digits, k=8)) for _ in range(200))
    assert not is_garbage(" ".join(codes))


@pytest.mark.parametrize("text", SOUND[:3])
def test_shifted_letters_are_garbage_even_where_the_spaces_survive(text):
    assert is_garbage("".join(chr(ord(c) - 29) if c.isalpha() else c for c in text))


def test_cyrillic_taken_for_latin_is_garbage():
    assert is_garbage(SOUND[5].encode("cp1251").decode("latin-1"))


def test_glyphs_numbered_in_order_of_use_are_garbage():
    order = list(dict.fromkeys(PROSE))
    assert is_garbage("".join(chr(33 + order.index(letter)) for letter in PROSE))


def test_a_page_that_cannot_be_read_is_named_and_the_others_are_kept(pdf):
    pdf.text(60, 100, "Still here")
    reading = assemble(read_pages(pdf.save(), [1, 2, 3]))
    assert [page.route for page in reading.pages] == ["native", "failed", "failed"]
    assert reading.warnings == ["Pages 2–3 could not be read."]
    assert reading.blocks[0].text == "Still here"


def test_a_page_with_damaged_content_fails_and_does_not_pass_for_blank(pdf):
    pdf.text(60, 100, "Lost")
    [content] = pdf.page.get_contents()
    pdf.document.update_stream(content, b"not compressed at all", compress=False)
    pdf.document.xref_set_key(content, "Filter", "/FlateDecode")
    pdf.new_page()
    reading = pdf.read()
    assert [page.route for page in reading.pages] == ["failed", "blank"]
    assert reading.warnings == ["Page 1 could not be read."]
