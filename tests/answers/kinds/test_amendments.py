import pytest

from answers.kinds.amendments import NOTICE
from ingestion.corpus.links import link

QUESTION = "How long is the notice period?"
LEASE, RIDER = "The notice period is 30 days.", "From now on, the notice period is 60 days."


@pytest.fixture
def amend(add, owner):
    lease = add("lease.txt", LEASE, doc_type="lease")
    return lambda text: link(add("rider.txt", text), "amends", lease, owner)


def test_an_llm_is_given_the_amendment_that_a_filter_left_out(ask, amend, llm, quoting):
    amend(RIDER)
    llm.script(quoting((LEASE, LEASE), (RIDER, RIDER)), quoting((RIDER, RIDER)))
    answer = ask(QUESTION, filters={"doc_type": ["lease"]})
    assert answer["answer"] == f"{LEASE} [1] {RIDER} [2]" and answer["notices"] == [NOTICE]


def test_an_amendment_on_another_subject_is_named_but_not_quoted(ask, amend):
    amend("Cats and dogs may be kept in the flat.")
    answer = ask(QUESTION)
    [citation] = answer["citations"]
    assert citation["amended_by"][0]["document"] == "rider.txt" and answer["notices"] == []
