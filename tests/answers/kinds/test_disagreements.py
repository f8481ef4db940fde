QUESTION = "How many days of annual leave do employees get?"
OLD, NEW = "Employees get 25 days of annual leave.", "Employees now get annual leave of 30 days."


def test_sources_that_disagree_are_both_shown_with_their_dates(add, ask):
    add("old.md", OLD, date="2023-01-05")
    add("new.md", NEW, date="2024-02-01")
    answer = ask(QUESTION)
    assert (
        f"{OLD} (old.md, 2023-01-05)" in answer["answer"]
        and f"{NEW} (new.md, 2024-02-01)" in answer["answer"]
    )
    assert answer["kind"] == "disagreement"


def test_a_source_that_the_llm_passed_over_is_added(add, ask, llm, quoting):
    allowed, forbidden = "Dogs are allowed in the office.", "Dogs are not allowed in the office."
    add("old.md", allowed)
    add("new.md", forbidden)
    llm.script(quoting((allowed, allowed)))
    assert [claim["text"] for claim in ask("Are dogs allowed in the office?")["claims"]] == [
        allowed,
        forbidden,
    ]


def test_sources_that_agree_or_speak_of_something_else_are_no_disagreement(add, ask, llm, quoting):
    add("old.md", OLD)
    add("same.md", "Annual leave for employees is twenty-five days. Employees get 10 days of sick leave.")
    add("abroad.md", "Employees in Norway get 30 days of annual leave.")
    llm.script(quoting((OLD, OLD)))
    assert ask(QUESTION)["answer"] == f"{OLD} [1]"
