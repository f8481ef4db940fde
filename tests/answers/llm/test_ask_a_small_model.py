"""What a very small model writes in place of the form that it was asked for."""

import pytest

from tests.fake_llm import Reply

WARRANTY, QUESTION = "The oven has a warranty of 24 months.", "How long is the oven's warranty?"


@pytest.fixture(autouse=True)
def manual(add):
    add("oven.md", WARRANTY)


@pytest.mark.parametrize("reply", [Reply(""), Reply("the oven and " * 50, "length")])
def test_without_one_whole_sentence_the_question_is_answered_without_it(ask, llm, reply):
    llm.script(reply)
    answer = ask(QUESTION)
    assert "24 months" in answer["answer"] and "no usable sentence" in answer["notices"][0]


@pytest.mark.parametrize(
    "remark", ["The passage does not say who repairs it [1].", "However, these passages don't give a price."]
)
def test_a_remark_on_what_the_passages_lack_is_never_shown_as_a_claim(ask, llm, remark):
    llm.script(remark, f"{WARRANTY} [1] {remark}")
    assert ask(QUESTION)["answer"] == "NOT FOUND"
    answer = ask(QUESTION)
    assert (answer["answer"], answer["record"]["removed"]) == (f"{WARRANTY} [1]", 0)
