import pytest

from answers.kinds.comparisons import comparison_in

LONG, SHORT = "The notice period is 30 days.", "The notice period is 60 days."
QUESTION = "Compare the notice period in lease A and lease B."


@pytest.fixture
def leases(add):
    clauses = "".join(
        f"## Notice {n}\n\nNotice of repair {n} is given in writing in that period.\n\n" for n in range(15)
    )
    add("lease-a.md", f"# Lease A\n\n{clauses}## Ending\n\n{LONG}")
    add("lease-b.md", f"# Lease B\n\n{SHORT}")


@pytest.mark.parametrize(
    "question",
    [
        QUESTION,
        "Compare lease A with lease B on the notice period",
        "How does the notice period differ between lease A and lease B?",
        "How does the notice period of lease A compare to that of lease B?",
        "What is the difference in notice period between lease A and lease B?",
        "Which has the longer notice period, lease A or lease B?",
        "notice period: lease A vs. lease B",
    ],
)
def test_a_comparison_becomes_one_question_for_each_side(question):
    comparison = comparison_in(question)
    assert comparison.sides == ("lease A", "lease B")
    assert comparison.about("lease A") == "What is the notice period of lease A?"


@pytest.mark.parametrize("question", ["How did sales change compared to 2022?", "Compare the prices."])
def test_without_two_sides_there_is_no_comparison(question):
    assert comparison_in(question) is None


def test_each_side_is_stated_and_cited_to_its_own_file(ask, leases):
    assert ask(QUESTION)["answer"] == f"{LONG} (lease-a.md) [1]\n{SHORT} (lease-b.md) [2]"
    partial = ask("Compare the notice period in lease A and lease C.")
    assert partial["answer"] == f"{LONG} (lease-a.md) [1]" and "side 2 of 2" in partial["notices"][0]
    open_ended = ask("Compare lease A and lease B.")
    assert "needs an LLM" in open_ended["notices"][0]
    assert [passage["document"] for passage in open_ended["near_misses"]] == ["lease-a.md", "lease-b.md"]


def test_an_llm_is_given_both_sides(ask, leases, llm, quoting):
    llm.script(
        quoting(("Lease A has a notice period of 30 days.", LONG), ("Lease B has 60 days of notice.", SHORT))
    )
    answer = ask(QUESTION)
    assert [citation["document"] for citation in answer["citations"]] == ["lease-a.md", "lease-b.md"]
    assert answer["notices"] == []
