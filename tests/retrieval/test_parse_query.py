from retrieval.question.query import parse_query


def test_a_short_question_is_read_whole():
    question = "Return policy for damaged goods. How many days (in 2019)?"
    assert (parse_query(question).asked, parse_query(question).hints) == (question, "")


def test_a_long_message_is_read_by_its_question_and_the_rest_is_still_searched():
    around = (
        "We moved the whole team to the annex last spring, and nobody has looked at the lease since then."
    )
    query = parse_query(f"{around} What is the notice period for the garage?")
    assert (query.asked, query.hints) == ("What is the notice period for the garage?", around)


def test_identifiers_phrases_and_pages_are_told_from_words_and_amounts():
    query = parse_query("Does “soft start” on page 12 cost 1,577 for the 2nd X200 in FY2024, under 4.2.1?")
    assert (query.identifiers, query.phrases, query.pages) == (("X200", "4.2.1"), ("soft start",), (12,))
