import pytest

from answers.kinds.named_things import things_in


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("Does the X200 fit plan B?", ["X200", "plan B"]),
        ("Who closed ticket #4471 for Blue Ridge?", ["ticket #4471", "Blue Ridge"]),
        ("Globex's notice period?", ["Globex"]),
        ("What was the EBITDA in Q2 of FY2023, in USD?", []),
        ("Can I take a taxi in Paris on Sunday?", []),
        ("What Is The Notice Period For Managers?", []),
        ("Can I order 5000 bolts?", []),
    ],
)
def test_codes_and_parties_are_names_and_periods_places_and_short_forms_are_not(question, names):
    assert [thing.text for thing in things_in(question)] == names


def test_a_question_about_one_thing_is_not_answered_from_anothers_document(add, ask):
    add(
        "x100.md",
        "# X100 manual\n\nThe warranty period is 2 years.\n\n# Parts\n\nIts tray also fits the X200.",
    )
    add("ticket.md", "Ticket 4470 was closed because the printer was replaced.")
    add("lease.md", "# Parties\n\nThe tenant is Acme.\n\n# Ending\n\nThe notice period is 30 days.")
    add("orders.md", "Paper comes from Globex.")
    for question in (
        "What is the warranty period of the X200?",
        "What is the warranty period of the Z9?",
        "Why was ticket 4471 closed?",
        "What is the notice period for Globex?",
        "What is Initech's notice period?",
    ):
        answer = ask(question)
        assert answer["status"] == "not_found" and answer["near_misses"], question
    assert "2 years" in ask("What is the warranty period of the X-100?")["answer"]


def test_a_party_named_elsewhere_in_its_document_is_answered(add, ask, llm):
    clauses = "".join(f"# Ending {n}\n\nThe notice period for room {n} is 30 days.\n\n" for n in range(15))
    add("scan.md", f"{clauses}# Signatures\n\nSigned, Acme.")
    ask("What is the notice period for Acme?")
    assert "30 days" in llm.requests[0].user


def test_a_misspelled_name_is_forgiven_unless_it_is_another_documents(add, ask, llm):
    add("one.md", "The notice period for Jansen is 30 days.")
    ask("What is the notice period for Hansen?")
    add("two.md", "The notice period for Hansen is 60 days.")
    ask("What is the notice period for Hansen?")
    assert ["30 days" in request.user for request in llm.requests if "<passage" in request.user] == [
        True,
        False,
    ]


def test_of_two_products_in_one_passage_only_the_named_one_answers(add, ask, llm, quoting):
    add("range.md", "The X100 is small. Its warranty is 2 years. The X200 is large. Its warranty is 5 years.")
    llm.script(quoting(*[(f"Its warranty is {n} years.",) * 2 for n in (2, 5)]))
    assert ask("What is the warranty of the X200?")["answer"] == "Its warranty is 5 years. [1]"
