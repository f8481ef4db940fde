import json
import random

import pytest

from ingestion.ocr.corrections import as_text, corrected
from ingestion.ocr.scan import Scan
from ingestion.ocr.storage import from_json, to_json
from ingestion.ocr.words import words_in
from ingestion.text.blocks import PageRecord, Word
from tests.ingestion.ocr.pictures import word_named

RECORD = PageRecord(3, 800, 1000, "tesseract", 1.5, 41.0, 90.0)


def scan_of(*lines):
    def word(text, across, down):
        return Word(
            text,
            3,
            ((1 + across) / 10, (10 + 5 * down) / 100, (18 + 10 * across) / 100, (13 + 5 * down) / 100),
            41,
        )

    return Scan(
        RECORD,
        [
            [
                [word(text, across, down) for across, text in enumerate(line.split())]
                for down, line in enumerate(lines)
            ]
        ],
    )


def boxes(scan):
    return [word.box for word in words_in(scan.paragraphs)]


def test_a_mended_word_takes_the_old_words_box_and_the_page_becomes_sure():
    old = scan_of("Rent is 9OO", "each month")
    new = corrected(old, as_text(old).replace("9OO", "900"), "corrected")
    assert as_text(new) == "Rent is 900\neach month"
    assert boxes(new) == boxes(old)
    assert new.record == PageRecord(3, 800, 1000, "corrected", 1.5, 100, 90.0)
    assert {(word.page, word.confidence) for word in words_in(new.paragraphs)} == {(3, 100)}


def test_words_that_ran_together_share_their_box():
    old = scan_of("Rent is900 monthly")
    new, whole = corrected(old, "Rent is 900 monthly", "corrected"), word_named(old, "is900").box
    first, second = word_named(new, "is").box, word_named(new, "900").box
    assert whole[0] == first[0] < first[2] < second[0] < second[2] == pytest.approx(whole[2])


def test_a_missed_word_stands_between_its_neighbours():
    new = corrected(scan_of("Rent 900 monthly"), "Rent is 900 monthly", "corrected")
    assert word_named(new, "Rent").box[2] <= word_named(new, "is").box[0] < word_named(new, "900").box[0]


def test_a_missed_line_stands_between_the_lines_around_it():
    old = scan_of("Rent must come soon", "when this year ends", "with both door keys")
    first, _, last = old.paragraphs[0]
    new = corrected(Scan(RECORD, [[first, last]]), " ".join(as_text(old).split()), "model")
    assert as_text(new) == as_text(old)


def test_new_right_to_left_words_run_from_the_right():
    new = corrected(Scan(RECORD, []), "שכר הדירה 900", "model")
    assert boxes(new) == sorted(boxes(new), reverse=True) and boxes(new)[0][0] > 0.5


def test_a_models_long_lines_are_broken_where_the_page_breaks_them():
    new = corrected(
        scan_of("Rent is 900", "each month", "Keys stay"),
        "Rent is 900 each month\r\n \r\nKeys stay\x00",
        "model",
    )
    assert (as_text(new), new.record.route) == ("Rent is 900\neach month\n\nKeys stay", "model")


def test_text_for_a_page_without_words_is_set_from_the_top_down():
    new = corrected(Scan(RECORD, []), "word " * 3000, "model")
    assert boxes(new) == sorted(boxes(new), key=lambda box: (box[1], box[0]))
    assert len(set(boxes(new))) == 3000 and boxes(new)[-1][3] <= 1


def test_chinese_keeps_its_boxes_and_gains_no_spaces():
    old = Scan(
        RECORD, [[[Word("保修其", 3, (0.1, 0.1, 0.4, 0.2), after=""), Word("两年", 3, (0.4, 0.1, 0.6, 0.2))]]]
    )
    new = corrected(old, "保修期两年", "corrected")
    assert as_text(new) == "保修期两年"
    assert word_named(new, "期").box == pytest.approx((0.3, 0.1, 0.4, 0.2))


def test_no_text_empties_the_page():
    new = corrected(scan_of("junk"), " \n", "corrected")
    assert (new.paragraphs, new.record.confidence) == ([], None)


def test_any_edit_keeps_every_word_and_gives_it_a_box_on_the_page():
    chance = random.Random(5)
    for _ in range(300):
        vocabulary = ["a", "rent", "900", "-", "extraordinarily", "é", "x" * 200]
        old = scan_of(*(" ".join(chance.choices(vocabulary, k=chance.randint(1, 8))) for _ in range(4)))
        text = " ".join(chance.choices([*vocabulary, "new", "\n", "\n\n"], k=chance.randint(1, 60)))
        new = corrected(old, text, "corrected")
        assert as_text(new).split() == text.split()
        assert all(
            0 <= left < right <= 1 and 0 <= top < bottom <= 1 for left, top, right, bottom in boxes(new)
        )


def test_a_scan_is_stored_in_a_fixed_form_and_comes_back_the_same():
    scan = Scan(
        RECORD, [[[Word("保", 3, (0.1, 0.2, 0.3, 0.4), 55, ""), Word("ok", 3, (0.5, 0.2, 0.6125, 0.4))]]]
    )
    stored = json.loads(json.dumps(to_json(scan)))
    assert stored["paragraphs"] == [
        [[["保", 1000, 2000, 3000, 4000, 55, ""], ["ok", 5000, 2000, 6125, 4000, 100]]]
    ]
    assert from_json(stored) == scan
