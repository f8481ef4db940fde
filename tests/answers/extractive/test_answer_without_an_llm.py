import pytest

AGREEMENT = """# Supply agreement

## 1 Term

The agreement runs for an initial term of 36 months. Either party may end it by giving 90 days' written notice.

## 2 Payment

Invoices are due within 45 days of receipt. Prices are in euros and exclude VAT.

## 3 Warranty

The warranty lasts 27 months from delivery. It does not cover:

- wear parts such as seals and bearings
- damage caused by frost

## 4 Liability

Liability is limited to EUR 250,000. Neither party is liable for indirect loss.

## Can I use my own carrier?

Only with written consent. Ask a week ahead.

## Support

| Priority | Response time | Resolution time |
|---|---|---|
| Critical | 15 minutes | 4 hours |
| Normal | 4 hours | 3 days |
"""


@pytest.fixture(autouse=True)
def agreement(add):
    add("Supply agreement.md", AGREEMENT)


def said(answer):
    return [claim["text"] for claim in answer["claims"]]


@pytest.mark.parametrize(
    ("question", "sentence", "marked"),
    [
        ("How long is the warranty?", "The warranty lasts 27 months from delivery.", "27 months"),
        ("What is the initial term?", "The agreement runs for an initial term of 36 months.", "36 months"),
        ("When are invoices due?", "Invoices are due within 45 days of receipt.", "45 days"),
        (
            "What is the response time for critical priority?",
            "Critical, Response time: 15 minutes",
            "15 minutes",
        ),
    ],
)
def test_the_sentence_or_cell_is_given_with_the_answer_marked(ask, question, sentence, marked):
    [claim] = ask(question)["claims"]
    assert claim["text"] == sentence and marked in claim["marked"]


def test_a_question_of_yes_or_no_gets_the_sentence_that_settles_it(ask):
    assert said(ask("Do prices include VAT?")) == ["Prices are in euros and exclude VAT."]


def test_an_item_of_a_list_never_comes_without_the_words_that_negate_it(ask):
    answer = ask("Is frost damage covered by the warranty?")
    assert said(answer) == ["It does not cover:", "- damage caused by frost"]


def test_a_list_comes_whole_and_only_to_a_question_that_is_negated_as_it_is(ask):
    items = ["- wear parts such as seals and bearings", "- damage caused by frost"]
    assert said(ask("What does the warranty not cover?")) == ["It does not cover:", *items]
    assert ask("What does the warranty cover?")["kind"] != "list"


def test_a_list_that_runs_over_several_chunks_comes_whole(ask, add):
    depots = [f"- Depot number {n}, which stands beside the harbour road" for n in range(80)]
    add("Depots.md", "# Logistics\n\n## Approved depots\n\n" + "\n".join(depots))
    assert said(ask("Which depots are approved?")) == ["Approved depots", *depots]


def test_a_question_that_the_document_asks_gets_its_reply(ask):
    assert said(ask("Can I use my own carrier?")) == ["Only with written consent.", "Ask a week ahead."]


def test_a_topic_gets_its_section(ask):
    answer = ask("What does the supply agreement say about liability?")
    assert said(answer) == [
        "Liability is limited to EUR 250,000.",
        "Neither party is liable for indirect loss.",
    ]


@pytest.mark.parametrize(
    "question",
    [
        "What is the penalty for late delivery?",
        "What is the response time for low priority?",
        "Who signed the agreement?",
        "How much longer is the initial term than the warranty?",
        "What is the ratio of the warranty to the initial term?",
        "Where can I park?",
    ],
)
def test_what_is_not_stated_is_declined(ask, question):
    assert ask(question)["status"] == "not_found"


def test_another_language_is_answered_in_its_own_words(ask, add):
    add(
        "Mietvertrag.md",
        "# Mietvertrag\n\nDie Wohnung liegt im dritten Stock. Die Kaution beträgt 1.800 Euro. "
        "Haustiere sind nur nach Absprache mit dem Vermieter erlaubt.",
    )
    [claim] = ask("Wie hoch ist die Kaution für die Wohnung?")["claims"]
    assert claim["text"] == "Die Kaution beträgt 1.800 Euro." and "1.800" in claim["marked"]


def test_a_sentence_on_the_opposite_or_on_another_period_is_no_answer(ask, add):
    add("Notes.txt", "Revenue grew by 11% in the first quarter. The maximum order is 500 units.")
    assert "11%" in ask("How much did revenue grow in the first quarter?")["answer"]
    assert ask("How much did revenue grow in the second quarter?")["status"] == "not_found"
    assert "500" in ask("What is the maximum order?")["answer"]
    assert ask("What is the minimum order?")["status"] == "not_found"


def test_a_labelled_line_answers_only_for_the_party_that_it_belongs_to(ask, add):
    add("Norvik.md", "# Norvik\n\nWe supply Calder.\n\nTel: 555 0142\n\nFax: 555 0199")
    assert said(ask("What is Norvik's phone number?")) == ["Tel: 555 0142"]
    assert ask("What is Calder's phone number?")["status"] == "not_found"


def test_rows_are_looked_up_by_their_numbers(ask, add):
    add("Faults.csv", "Error number,Description\n8,Door open\n88,Boiler too hot\n188,Heater broken\n")
    answer = ask("What are the descriptions of error numbers 88 and 188?")["answer"]
    assert "Boiler too hot" in answer and "Heater broken" in answer and "Door" not in answer


def test_a_row_with_the_documents_own_name_answers_only_for_its_columns(ask, add):
    table = "| Brand | Total stores at year end 2024 |\n|---|---|\n| Norvik Retail | 997 |\n| Calder | 21 |"
    add("Norvik Retail.md", f"# Norvik Retail\n\n{table}")
    assert "997" in ask("What were Norvik Retail's total stores at year end 2024?")["answer"]
    assert ask("What were Norvik Retail's total inventories at year end 2024?")["status"] == "not_found"
