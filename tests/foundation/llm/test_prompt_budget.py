import pytest

from foundation.llm import client, errors
from tests.fake_llm import Failure


def fill(max_tokens=500):
    sentence = "The pump runs at four bar. "
    text = sentence * (client.prompt_budget(max_tokens) // client.count_tokens(sentence))
    return client.Chat().complete("Rules.", text, max_tokens)


def test_the_default_leaves_room_for_the_reply_in_a_4k_window(llm):
    llm.window = 4096
    fill()
    assert 2000 < llm.requests[0].tokens < 4096 - 500


def test_a_smaller_window_is_learned_from_one_refusal(llm):
    llm.window = 2048
    with pytest.raises(errors.ContextTooLong) as raised:
        fill()
    fill()
    assert (raised.value.window, len(llm.requests)) == (2048, 2)


@pytest.mark.parametrize(
    ("message", "details", "window"),
    [
        ("This model's maximum context length is 2,048 tokens. However, you requested 4000.", {}, 2048),
        ("'max_tokens' is too large: 500. This model's maximum context length is 2048 tokens", {}, 2048),
        ("The prompt (length 3500) is longer than the maximum model length of 2048.", {}, 2048),
        (
            "request (3500 tokens) exceeds the available context size (2048 tokens), try increasing it",
            {},
            2048,
        ),
        ("the request exceeds the available context size", {"n_prompt_tokens": 3500, "n_ctx": 2048}, 2048),
        ("This model's maximum context length is 4096 tokens.", {}, 4096),
        ("Your input exceeds the context window of this model.", {}, None),
    ],
)
def test_each_servers_refusal_shrinks_the_budget(llm, message, details, window):
    before = client.prompt_budget(500)
    llm.script(Failure(400, message, details))
    with pytest.raises(errors.ContextTooLong) as raised:
        fill()
    assert raised.value.window == window
    assert client.prompt_budget(500) < min(before * 0.8, (window or 4096) - 500)
    assert len(llm.requests) == 1


def test_digits_and_other_scripts_count_for_more_than_english(llm):
    assert client.count_tokens("1,577,204") >= 9
    assert client.count_tokens("製品の保証期間は二年です") >= 12
    assert client.count_tokens("Доставка стоит триста рублей") >= 14


def test_the_count_allows_for_placeholders(llm):
    trusted = client.count_tokens("Ask Priya Raman.")
    llm.distrust()
    assert client.count_tokens("Ask Priya Raman.") > trusted
