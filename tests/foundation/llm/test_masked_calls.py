import re

import pytest

from foundation.llm import client, errors
from foundation.llm.client import Chat
from tests.fake_llm import Reply

PASSAGE = (
    "Siobhan O'Rourke (s.orourke@example.org, +44 20 7946 0958) is paid $61,000 to DE89370400440532013000."
)
SECRETS = ["siobhan", "rourke", "example.org", "7946", "DE89"]


@pytest.fixture
def untrusted(llm):
    llm.distrust()
    return llm


def test_nothing_personal_leaves_and_a_quote_comes_back_exactly(untrusted):
    untrusted.script(lambda request: Reply(request.user, piece_size=3))
    assert Chat().complete("Rules.", PASSAGE) == PASSAGE
    sent = str(untrusted.requests[0].body)
    assert [secret for secret in SECRETS if secret.lower() in sent.lower()] == []
    assert "$61,000" in sent


@pytest.mark.parametrize("name", ["Tom Baker", "Baker", "baker", "tom baker", "BAKER"])
def test_a_question_names_the_same_person_as_the_passage(untrusted, name):
    Chat().complete(
        "Rules.", f"Ann Lindqvist earns 50,000. Tom Baker earns 61,000.\n\nwhat does {name} earn?"
    )
    passage, question = untrusted.requests[0].user.split("\n\n")
    surname = re.search(r"\[(NAME_\d+)\w?\] earns 61,000", passage)[1]
    assert re.search(rf"\[{surname}\w?\] earn\?", question)
    assert "baker" not in untrusted.requests[0].user.lower()


def test_a_name_from_one_call_is_masked_alike_in_the_next(untrusted):
    untrusted.script("[NAME_2] it is.")
    chat = Chat()
    chat.complete("Rules.", "The lease was signed by Chidi Okonkwo.")
    assert chat.complete("Rules.", "See the Okonkwo Building.") == "Okonkwo it is."
    assert untrusted.requests[1].user == "See the [NAME_2] Building."


def test_our_own_words_are_never_masked(untrusted):
    Chat().complete("Mark each step. Reply as JSON.", "It was signed by Mark Jason.")
    assert untrusted.requests[0].system.startswith("Mark each step. Reply as JSON.")


def test_a_trusted_server_gets_the_text_as_it_is(llm):
    Chat().complete("Rules.", PASSAGE)
    assert (llm.requests[0].system, llm.requests[0].user) == ("Rules.", PASSAGE)


@pytest.mark.parametrize(
    "text", ["合同由王伟于五月四日签署。", "Question: 王伟是谁？", "وقع محمد العلي العقد في الرابع من مايو."]
)
def test_sentences_whose_names_cannot_be_found_go_only_to_a_trusted_server(llm, text):
    assert client.can_send(text)
    llm.distrust()
    assert not client.can_send(text)
    with pytest.raises(errors.UntrustedServer, match="RAG_LLM_TRUSTED"):
        Chat().complete("Rules.", text)
    assert llm.requests == []


def test_a_prompt_that_placeholders_push_past_the_window_is_not_sent_and_the_next_one_fits(
    untrusted, settings
):
    def ask_about_a_list():
        people = (client.prompt_budget(50) - 40) // client.count_tokens("Tom Baker, ")
        Chat().complete("Rules.", "We met Tom Baker.\n\n" + "Tom Baker, " * people, max_tokens=50)

    settings.LLM_CONTEXT = 600
    with pytest.raises(errors.ContextTooLong):
        ask_about_a_list()
    assert untrusted.requests == []
    ask_about_a_list()
    assert len(untrusted.requests) == 1


def test_an_image_goes_only_to_a_trusted_server(llm):
    llm.script("Gate code 4471")
    assert Chat().read_image("Transcribe.", b"PNG", "image/png") == "Gate code 4471"
    assert (
        llm.requests[0].body["messages"][1]["content"][1]["image_url"]["url"] == "data:image/png;base64,UE5H"
    )
    llm.distrust()
    with pytest.raises(errors.UntrustedServer):
        Chat().read_image("Transcribe.", b"PNG", "image/png")
    assert len(llm.requests) == 1
