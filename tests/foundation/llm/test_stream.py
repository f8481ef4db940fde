import pytest

from foundation.llm import errors
from foundation.llm.client import Chat
from tests.fake_llm import Reply


def stream(user="Question?"):
    return Chat().stream("Rules.", user, max_tokens=100)


@pytest.mark.parametrize("opening", ["", "<think>Hm.</think>\n"])
def test_prose_arrives_before_the_server_writes_the_rest(llm, settings, opening):
    settings.LLM_TIMEOUT = 10  # A client that waited for the end would time out.
    text = f"{opening}It is 45 days [1]. Ask first [2]."
    llm.script(Reply(text, piece_size=100, pause_after=text.index("Ask")))
    pieces = stream()
    assert next(pieces) == "It is 45 days [1]."
    llm.resume()
    assert "".join(pieces) == " Ask first [2]."


@pytest.mark.parametrize("piece_size", [1, 5, 100])
@pytest.mark.parametrize(
    "text",
    [
        "<think>Perhaps 30.</think>\n\n45 < 50 DAYS\n",
        "45 < 50 DAYS<think>Or perhaps 30",
        "<Thinking>30?</Thinking>45 < <think>30!</think>50 DAYS",
        "[THINK]30?[/THINK]45 < 50 DAYS",
    ],
)
def test_reasoning_is_left_out(llm, text, piece_size):
    llm.script(Reply(text, piece_size=piece_size))
    assert "".join(stream()) == "45 < 50 DAYS"


def test_once_a_server_has_reasoned_without_an_opening_tag_its_prose_waits_for_the_tag(llm):
    llm.script(*[Reply("Perhaps 30.\n</think>\n45 days", piece_size=3)] * 2, "No reasoning.")
    assert "".join(stream()).endswith("\n45 days")
    assert ["".join(stream()), "".join(stream())] == ["45 days", "No reasoning."]


@pytest.mark.parametrize("piece_size", [1, 2, 7])
def test_no_piece_holds_half_a_placeholder(llm, piece_size):
    llm.distrust()
    text = "The lease was signed by Chidi Okonkwo"
    llm.script(
        lambda request: Reply(f"{request.user}, {request.user.split()[-1][1:-1]}", piece_size=piece_size)
    )
    assert "".join(stream(text)) == f"{text}, Okonkwo"
    assert "Okonkwo" not in llm.requests[0].user


@pytest.mark.parametrize(
    "reply", [Reply("It is 45. Ask [NA", "length"), Reply("It is 45. Ask [NA", cut_after=17)]
)
def test_a_cut_reply_gives_its_pieces_and_then_an_error(llm, reply):
    llm.script(reply)
    given = []
    with pytest.raises(errors.ReplyCutOff):
        given.extend(stream())
    assert "".join(given) == "It is 45. Ask"


def test_a_limit_that_reasoning_used_up_is_lifted(llm):
    llm.script(Reply("<think>Let me see", "length"), "45 days")
    assert "".join(stream()) == "45 days"


def test_an_empty_reply_is_an_error(llm):
    llm.script("<think>Hm.</think>\n")
    with pytest.raises(errors.UnusableReply, match="empty"):
        list(stream())
