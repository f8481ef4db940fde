import io
import pickle

import numpy as np
import pytesseract
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from ingestion.errors import ReaderCrashed
from ingestion.ocr import tesseract
from ingestion.ocr.corrections import as_text
from ingestion.ocr.engine import ENGINES, RAPIDOCR, TESSERACT, recognize
from ingestion.ocr.words import words_in
from ingestion.readers.page_images import for_ocr, for_viewing
from ingestion.text.blocks import DOUBTFUL
from tests.ingestion.ocr.pictures import (
    PROSE,
    flowing,
    ink_share_inside,
    new_page,
    picture,
    picture_of,
    word_named,
)

GERMAN = "Die Mieterin muss die Schlüssel für das Gebäude spätestens am Ende der Frist zurückgeben."


def turned_on_white(image, angle):
    return image.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


@pytest.fixture
def tesseract_runs(monkeypatch):
    """The arguments of each run of the real program."""
    runs, run = [], pytesseract.pytesseract.run_tesseract
    monkeypatch.setattr(
        pytesseract.pytesseract, "run_tesseract", lambda **given: runs.append(given) or run(**given)
    )
    return runs


@pytest.fixture
def replace_tesseract(monkeypatch):
    yield lambda path: monkeypatch.setattr(pytesseract.pytesseract, "tesseract_cmd", str(path))
    tesseract.installed_packs.cache_clear()


@pytest.mark.parametrize("engine", ENGINES)
def test_words_have_their_page_box_and_confidence(engine):
    page = new_page()
    page.insert_text((30, 60), "Gate code 4471 opens the yard", fontsize=14)
    scan = recognize(picture_of(page), 7, engines=[engine])
    word, printed = word_named(scan, "4471"), page.search_for("4471")[0]
    assert flowing(scan) == "Gate code 4471 opens the yard"
    assert (scan.record.number, scan.record.route, scan.record.angle, word.page) == (7, engine, 0, 7)
    assert np.multiply(word.box, (320, 130) * 2) == pytest.approx(tuple(printed), abs=6)
    assert word.confidence > 85 and scan.record.confidence > 85
    assert pickle.loads(pickle.dumps(scan)) == scan


@pytest.mark.parametrize(
    ("engine", "angle"),
    [*((TESSERACT, angle) for angle in (90, 180, 270, 3, -5, 93)), (RAPIDOCR, 184), (RAPIDOCR, 270)],
)
def test_a_turned_page_reads_the_same_and_its_boxes_fit_the_viewers_picture(engine, angle, tmp_path):
    path = tmp_path / "stored"
    turned_on_white(picture(), angle).save(path, "PNG")
    scan = recognize(for_ocr(path, 1), 1, engines=[engine])
    shown = Image.open(io.BytesIO(for_viewing(path, 1, scan.record.angle)))
    assert flowing(scan) == PROSE
    assert (scan.record.angle + angle + 180) % 360 == pytest.approx(180, abs=0.6)
    assert shown.width / shown.height == pytest.approx(scan.record.width / scan.record.height, rel=0.01)
    assert ink_share_inside(shown, [word.box for word in words_in(scan.paragraphs)]) > 0.9


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_few_capitals_are_turned_upright_too(angle):
    assert flowing(recognize(turned_on_white(picture("<h2>EXIT 12</h2>"), angle), 1)) == "EXIT 12"


@pytest.mark.parametrize("angle", [0, 180, 92])
def test_a_clean_page_is_read_only_once(angle, tesseract_runs):
    recognize(turned_on_white(picture(), angle), 1)
    assert len(tesseract_runs) == 1


def test_an_empty_sheet_is_blank_without_being_read(tesseract_runs):
    paper = np.random.default_rng(1).normal(235, 3, (900, 700)).astype(np.uint8)
    scan = recognize(Image.fromarray(paper), 1)
    assert (scan.record.route, scan.record.confidence, scan.paragraphs, tesseract_runs) == (
        "blank",
        None,
        [],
        [],
    )


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (2, 3000)])
def test_a_sliver_is_blank(size):
    noise = np.random.default_rng(1).integers(0, 255, size[::-1], np.uint8)
    assert recognize(Image.fromarray(noise), 1, thorough=True).record.route == "blank"


def test_a_picture_adds_no_words():
    blots = Image.fromarray(np.random.default_rng(2).integers(0, 255, (40, 90), np.uint8))
    page = Image.new("RGB", (889, 800), "white")
    page.paste(blots.resize((800, 400), Image.Resampling.BICUBIC), (40, 380))
    assert recognize(page, 1).paragraphs == []
    page.paste(picture())
    assert flowing(recognize(page, 1)).rstrip(".") == PROSE.rstrip(".")


def test_text_under_a_shadow_is_read():
    light = np.linspace(0.95, 0.25, 889)
    photo = Image.fromarray(((np.asarray(picture().convert("L")) * 0.8 + 50) * light).astype(np.uint8))
    assert flowing(recognize(photo, 1, engines=[TESSERACT])) == PROSE


def test_light_text_on_dark_is_read_beside_dark_text_on_light():
    slide = Image.new("RGB", (889, 722))
    slide.paste(ImageOps.colorize(picture("Sales rose by 12% in the north").convert("L"), "white", "navy"))
    slide.paste(picture("Costs fell by 4% in the south"), (0, 361))
    scan = recognize(slide, 1, engines=[TESSERACT])
    assert flowing(scan) == "Sales rose by 12% in the north Costs fell by 4% in the south"


def test_small_print_is_read():
    assert flowing(recognize(picture(dpi=75), 1, engines=[TESSERACT])) == PROSE


def test_every_cell_of_a_ruled_table_is_read():
    page = new_page(320, 190)
    rows = [
        [name, *(str(137 + 61 * row + 209 * column) for column in range(4))]
        for row, name in enumerate(["Bolts", "Nuts", "Pins", "Rods", "Caps", "Hoses"] * 2)
    ]
    for down, row in enumerate(rows):
        for across, cell in enumerate(row):
            left, top = 20 + 56 * across, 15 + 13 * down
            page.draw_rect((left, top, left + 56, top + 13), width=1)
            page.insert_text((left + 12, top + 10), cell, fontname="tiro", fontsize=10)
    scan = recognize(picture_of(page, 300), 1, engines=[TESSERACT])
    assert sorted(flowing(scan).split()) == sorted(cell for row in rows for cell in row)


@pytest.mark.parametrize("languages", [["de"], []])
def test_accents_are_read_with_the_languages_own_pack(languages):
    scan = recognize(picture(GERMAN), 1, languages)
    assert (flowing(scan), scan.record.route) == (GERMAN, TESSERACT)


@pytest.mark.parametrize("languages", [["zh"], []])
def test_a_script_without_a_pack_goes_to_rapidocr_and_gets_no_spaces(languages, monkeypatch):
    monkeypatch.setattr(tesseract, "installed_packs", lambda: frozenset({"eng", "osd"}))
    text = "本产品的保修期为两年，从购买之日起计算。请保留发票，以便办理维修。"
    scan = recognize(picture(text), 1, languages)
    assert scan.record.route == RAPIDOCR
    assert "".join(word.text + word.after for word in words_in(scan.paragraphs)).strip() == text


def test_a_script_that_no_engine_reads_needs_review_and_stays_upright(monkeypatch):
    monkeypatch.setattr(tesseract, "installed_packs", lambda: frozenset({"eng", "osd"}))
    record = recognize(
        picture("Арендатор должен вернуть ключи и убрать двор до последнего дня аренды. " * 2), 1
    ).record
    assert record.route != "blank" and record.angle == 0
    assert (record.confidence or 0) < DOUBTFUL


def test_a_smudged_word_is_doubtful_on_a_good_page():
    image = picture()
    box = (
        np.multiply(word_named(recognize(image, 1), "landlord").box, image.size * 2)
        .round()
        .astype(int)
        .tolist()
    )
    image.paste(image.crop(box).filter(ImageFilter.MinFilter(5)), box[:2])
    scan = recognize(image, 1, engines=[TESSERACT])
    assert scan.record.confidence > DOUBTFUL
    assert 1 <= sum(word.confidence < DOUBTFUL for word in words_in(scan.paragraphs)) <= 2


def test_reading_thoroughly_recovers_what_a_quick_reading_lost():
    image = picture()
    ImageDraw.Draw(image).text((60, 300), "Void", fill=(228, 228, 228), font_size=30)
    assert flowing(recognize(image, 1)) == PROSE
    assert flowing(recognize(image, 1, thorough=True)) == f"{PROSE} Void"


def test_rapidocr_reads_columns_in_order_and_keeps_hyphens():
    page = new_page(360, 130)
    page.insert_text((90, 25), "How the two pumps are rated for use", fontsize=11)
    page.insert_text((15, 60), "The first pump gives a pres-\nsure of four bar when cold.", fontsize=11)
    page.insert_text((200, 60), "The second pump is newer\nand gives six bar at most.", fontsize=11)
    assert as_text(recognize(picture_of(page), 1, engines=[RAPIDOCR])).split("\n\n") == [
        "How the two pumps are rated for use",
        "The first pump gives a pres-\nsure of four bar when cold.",
        "The second pump is newer\nand gives six bar at most.",
    ]


def test_rapidocr_reads_where_tesseract_is_not_installed(replace_tesseract, tmp_path):
    replace_tesseract(tmp_path / "missing")
    tesseract.installed_packs.cache_clear()
    scan = recognize(picture("Rent is 900"), 1, ["en"])
    assert (flowing(scan), scan.record.route) == ("Rent is 900", RAPIDOCR)


def test_a_crash_of_tesseract_falls_to_rapidocr_or_is_reported(replace_tesseract):
    assert "eng" in tesseract.installed_packs()
    replace_tesseract("false")
    assert flowing(recognize(picture("Rent is 900"), 1)) == "Rent is 900"
    with pytest.raises(ReaderCrashed):
        recognize(picture("Rent is 900"), 1, ["ru"])
