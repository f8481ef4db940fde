import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingestion.index.terms import LONGEST_TERM, terms_of, words_of

languages = st.sampled_from(["", "en", "de", "ru", "ar", "zh", "xx"])


@given(st.text(), languages)
def test_any_text_gives_short_terms_without_spaces(text, language):
    for term in terms_of(text, language):
        assert 0 < len(term) <= 4 * LONGEST_TERM
        assert not any(map(str.isspace, term))


@given(st.text("abcXYZäÖé019-. ", max_size=40), languages)
def test_letter_case_and_spacing_do_not_matter(text, language):
    assert terms_of(text.upper(), language) == terms_of(text.lower().replace(" ", " \n "), language)


@given(st.lists(st.text("abcß019-.,保証のд", min_size=1, max_size=10), min_size=1, max_size=5), languages)
def test_a_word_gives_the_same_terms_in_a_question_as_in_a_text(words, language):
    assert terms_of(" ".join(words), language) == [
        term for word in words for term in terms_of(word, language)
    ]


@pytest.mark.parametrize(
    ("typed", "written", "language"),
    [
        ("inspection", "Inspections", "en"),
        ("certificate", "certiﬁcate", "en"),
        ("AB1234", "AB-1234", "en"),
        ("1234", "AB-1234", "en"),
        ("1577", "$1,577", "en"),
        ("2024", "FY2024", "en"),
        ("Haus", "Häuser", "de"),
        ("cafe", "café", "en"),
        ("договор", "договора", "ru"),
        ("保証", "製品の保証期間は二年です", "ja"),
        ("2024", "٢٠٢٤", "ar"),
        ("كتاب", "الْكِتَاب", "ar"),
    ],
)
def test_a_typed_word_meets_its_written_form(typed, written, language):
    assert terms_of(typed, language)[0] in terms_of(written, language)


@given(st.text("aZ09 -_./&',;\n"))
def test_plain_text_has_the_same_words_beside_a_letter_with_an_accent(text):
    assert [*words_of(text), "é"] == words_of(f"{text} é")


def test_numbers_with_a_point_stay_whole():
    assert terms_of("clause 4.2", "en") == ["claus", "4.2"]
