import pytest

COUNTRIES = ["Norway", "Chile", "New Zealand"]
ROWS = [(f"Firm {n:03}", COUNTRIES[n % 3], n, n * 10) for n in range(1, 121)]


def csv(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def test_counts_totals_and_lists_are_computed_over_all_rows(add, api, ask, llm):
    document = add("purchasing.csv", csv("Supplier,Country,Lead time (days),Spend", ROWS))
    text = api.get(f"/api/v1/documents/{document.id}/text").content.decode()
    for question, expected in {
        "How many suppliers are there?": "The table has 120 suppliers.",
        "How many countries are there?": "The table has 3 countries.",
        "How many suppliers are in New Zealand?": "The table has 40 matching suppliers.",
        "How many suppliers in Chile or Norway?": "The table has 80 matching suppliers.",
        "How many suppliers have a lead time over 100 days?": "The table has 20 matching suppliers.",
        "What is the total spend?": "The total of “Spend” is 72,600.",
        "What is the average lead time in Norway?": "The average of “Lead time (days)” is 61.5.",
    }.items():
        answer = ask(question)
        assert [claim["text"] for claim in answer["claims"]] == [expected], question
        assert answer["claims"][0]["calculation"] and "incomplete" not in str(answer["notices"])
        assert all(citation["quote"] in text for citation in answer["citations"])
    listing = ask("List all suppliers.")
    assert [claim["text"] for claim in listing["claims"][1:]] == [row[0] for row in ROWS]
    assert listing["citations"][-1]["location"].endswith("row 121")
    assert not any("<passage" in request.user for request in llm.requests)


def test_rows_are_counted_where_only_the_file_says_what_they_are(add, ask):
    add("suppliers.csv", csv("Name,Country", [("Acme", "Chile"), ("Acme", "Peru"), ("Total", "")]))
    count = ask("How many suppliers do we have?")
    assert count["claims"][0]["text"] == "The table has 2 suppliers."
    assert [claim["text"] for claim in ask("list all", after=count)["claims"][1:]] == ["Acme", "Acme"]


def test_what_the_table_cannot_account_for_is_not_computed(add, ask):
    add(
        "sites.csv",
        csv("Site,Country,Employees", [("Alta", "Norway", 40), ("Arica", "Chile", 9), ("Bod", "Norway", 7)]),
    )
    for question in (
        "How many employees are at Alta?",
        "How many sites are not in Norway?",
        "How many sites are outside Norway?",
        "How many sites closed?",
        "How many sites are in Peru?",
        "How many sites were there in 2019?",
        "What is the total of employees per country?",
    ):
        assert ask(question)["kind"] == "fact", question


def test_a_count_in_prose_is_a_plain_fact(add, ask):
    add(
        "town.md",
        "About 30,000 people live in the town.\n\n| People | Role |\n|---|---|\n| Ann | Mayor |\n| Bo | Clerk |",
    )
    assert "30,000" in ask("How many people live in the town?")["answer"]


def test_a_second_table_like_it_marks_the_count_incomplete(add, ask):
    table = "| Supplier | Country |\n|---|---|\n| Acme | Chile |\n| Globex | Peru |"
    add("suppliers.md", f"North:\n\n{table}\n\nSouth:\n\n{table}")
    assert "may be incomplete" in ask("How many suppliers are there?")["notices"][0]


@pytest.mark.parametrize("question", ["List all suppliers of paper.", "What are all the suppliers of paper?"])
def test_a_list_that_a_drafter_gave_is_marked_incomplete(add, ask, llm, question, quoting):
    add("notes.md", "Our suppliers of paper include Acme.")
    llm.script(quoting(("Our suppliers of paper include Acme.",) * 2))
    assert "may be incomplete" in ask(question)["notices"][0]
