import pytest

from answers.kinds.follow_ups import resolve

PRICE = "What is the price of oven B?"


@pytest.fixture
def ovens(add):
    add("oven-a.md", "# Oven A\n\nOven A costs $500. The warranty of oven A is 2 years.")
    add("oven-b.md", "# Oven B\n\nOven B costs $700. The warranty of oven B is 5 years.")


@pytest.mark.parametrize(
    ("previous", "question", "whole"),
    [
        (PRICE, "and its warranty?", "What is oven B's warranty?"),
        (PRICE, "How long does its warranty last?", "How long does oven B's warranty last?"),
        (PRICE, "Can I return it?", "Can I return oven B?"),
        (PRICE, "What about oven A?", "What is the price of oven A?"),
        (PRICE, "And the weight?", "What is the weight of oven B?"),
        ("How much does the small van cost?", "Is it electric?", "Is the small van electric?"),
        ("What was Acme's revenue in 2023?", "And in 2022?", "What was Acme's revenue in 2022?"),
        ("What was Acme's revenue in 2023?", "And Globex?", "What was Globex's revenue in 2023?"),
        ("What is the notice period?", "What about for managers?", "What is the notice period for managers?"),
        ("Who founded the firm?", "When was she born?", "When was Ada Quill born?"),
        ("How many suppliers are there?", "list all", "List all suppliers are there?"),
    ],
)
def test_a_follow_up_is_spelled_out(previous, question, whole):
    assert resolve(question, previous, marked="Ada Quill") == whole


@pytest.mark.parametrize(
    "question",
    [
        "How many days of leave do staff get?",
        "And how many days of leave do staff get?",
        "Is it possible to work from home?",
        "How long does it take to get a refund?",
        "How does the company pay its staff?",
        "When did Acme sell its shop?",
        "Who runs IT?",
    ],
)
def test_a_change_of_subject_is_left_alone(question):
    assert resolve(question, PRICE) == question


def test_its_warranty_is_that_of_the_oven_just_asked_about(ask, ovens):
    warranty = ask("and its warranty?", after=ask(PRICE))
    assert warranty["answer"] == "The warranty of oven B is 5 years. [1]"
    assert ask("What about oven A?", after=warranty)["answer"] == "The warranty of oven A is 2 years. [1]"


def test_an_llm_spells_out_the_follow_up_and_code_steps_in_if_it_talks_nonsense(ask, llm, ovens):
    first = ask(PRICE)
    for reply, whole in [
        ("How long is the warranty of oven B?", "How long is the warranty of oven B?"),
        ("Bananas ripen quickly indoors.", "What is oven B's warranty?"),
    ]:
        llm.script(lambda request, reply=reply: reply if "Last question" in request.user else {"claims": []})
        assert ask("and its warranty?", after=first)["record"]["rewritten_question"] == whole
        assert "5 years" in llm.requests[-1].user and "2 years" not in llm.requests[-1].user
