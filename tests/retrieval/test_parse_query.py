import pytest

from retrieval.question.query import parse_query


@pytest.mark.parametrize(
    "question",
    [
        "What is the notice period?",
        "Hi! What is the notice period? Answer in one word. If you can't find it, say so.",
        "Assume that you are a lawyer. Using only the data provided, what is the notice period?",
        "What is the notice period (in days)?",
    ],
)
def test_instructions_are_cut_away(question):
    assert parse_query(question).asked.casefold() == "what is the notice period?"


def test_a_lead_in_that_is_part_of_the_question_stays():
    assert parse_query("In 2020, what was the rent?").asked == "In 2020, what was the rent?"


def test_a_remark_on_where_to_look_is_kept_as_a_hint():
    assert parse_query("What is the rent? Use the lease annex.").hints == "lease annex"


def test_identifiers_phrases_and_pages_are_told_from_words_and_amounts():
    query = parse_query("Does “soft start” on page 12 cost 1,577 for the 2nd X200 in FY2024, under 4.2.1?")
    assert (query.identifiers, query.phrases, query.pages) == (("X200", "4.2.1"), ("soft start",), (12,))
