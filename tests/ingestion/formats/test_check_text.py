import random

import pytest

from ingestion.text.cleaning import clean_line, looks_garbled
from ingestion.text.language import detect_language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("How long is the notice period here?", "en"),
        ("Wie lang ist die Kündigungsfrist hier?", "de"),
        ("¿Cuál es el plazo de garantía?", "es"),
        ("Qual é o prazo de garantia?", "pt"),
        ("Какой срок гарантии на этот насос?", "ru"),
        ("ما هي مدة الضمان لهذا المنتج؟", "ar"),
        ("保修期是多久？", "zh"),
        ("製品の保証期間は何年ですか", "ja"),
    ],
)
def test_the_language_of_a_short_question_is_recognized(text, language):
    assert detect_language(text) == language


@pytest.mark.parametrize(
    "text",
    [
        "",
        "12 400 3.5",
        "X200",
        "EBITDA FY2022 capex?",
        "pro rata bona fide clause",
        "Société Générale revenue",
    ],
)
def test_jargon_and_names_are_not_taken_for_another_language(text):
    assert detect_language(text) in ("", "en")


@pytest.mark.parametrize(
    "text", ["", "OK", "| 1.5 | 2 |\n|---|---|", "製品の保証", "مرحبا", "\uf0b7 Tea \uf0b7 Milk"]
)
def test_real_text_does_not_look_garbled(text):
    assert not looks_garbled(text)


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_binary_junk_looks_garbled(encoding):
    assert looks_garbled(random.Random(1).randbytes(3000).decode(encoding, errors="replace"))


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("cafÃ© â€“ open", "café – open"),
        ("certiﬁcate overﬂow", "certificate overflow"),
        ("cafe\u0301\u00a0 open\0", "café open"),
        ("\x1b[31mfailed\x1b[0m", "failed"),
        ("“１０ m²” &amp;", "“１０ m²” &amp;"),
    ],
)
def test_cleaning_repairs_text_without_changing_what_it_says(raw, clean):
    assert clean_line(raw) == clean
