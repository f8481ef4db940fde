"""The replies and errors here have the form that each server's documentation or source gives."""

import pytest

from foundation.llm import client, errors, habits
from foundation.llm.client import Chat
from foundation.llm.models import FailedCall
from foundation.llm.server import Server, current_server
from foundation.llm.wire.catalog import StatedWindow
from tests.fake_llm import API_KEY, MODEL, Failure, Reply

QUESTION = "Is the merger with Corvane still secret?"
SPENT = "Could not finish the message because max_tokens or model output limit was reached."


def ask(chat=None, text=QUESTION):
    return (chat or Chat()).complete("Rules.", text, max_tokens=100)


def streamed():
    return "".join(Chat().stream("Rules.", QUESTION, max_tokens=100))


def window():
    return client.prompt_budget(0) + client.RESERVED_TOKENS


def gemini_error(message):
    return Failure(400, body=[{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}])


def thinking_unseen(text, reason):
    return Reply(text, reason, counts={"prompt_tokens": 20, "completion_tokens": 4, "total_tokens": 120})


def test_thinking_that_only_the_total_shows_is_paid_for(llm):
    llm.script(thinking_unseen("Yes.", "stop"))
    ask(chat := Chat())
    assert (chat.usage.prompt_tokens, chat.usage.completion_tokens) == (20, 100)


@pytest.mark.parametrize("reply", [ask, streamed])
@pytest.mark.parametrize(
    "spent",
    [thinking_unseen("", "length"), thinking_unseen("It is 45 days, un", "length"), Failure(400, SPENT)],
)
def test_a_limit_that_thinking_spent_is_lifted_within_the_same_question(llm, reply, spent):
    llm.script(lambda request: spent if "max_tokens" in request.body else "It is 45 days, unless agreed.")
    assert [reply(), reply()] == ["It is 45 days, unless agreed."] * 2
    assert [len({"max_tokens", "max_completion_tokens"} & set(sent.body)) for sent in llm.requests] == [
        1,
        0,
        0,
    ]


def test_a_second_reply_is_never_joined_to_the_start_of_a_different_one(llm):
    llm.script(thinking_unseen("It is 45 days, un", "length"), "Notice takes a month and a half.")
    with pytest.raises(errors.ReplyCutOff):
        streamed()


@pytest.mark.parametrize(
    ("reason", "words"),
    [
        ("content_filter: RECITATION", "filter"),
        ("SAFETY", "filter"),
        ("model_length", "limit"),
        ("new", "broke"),
    ],
)
def test_only_a_known_ending_counts_as_whole(llm, reason, words):
    llm.script(Reply("It is 45 days, unless", reason))
    with pytest.raises(errors.ModelServerError, match=words):
        ask()


@pytest.mark.parametrize(
    ("model", "temperature"), [("qwen3:8b", 0.7), ("Qwen/Qwen3-4B", 0.7), ("llama3.2", 0)]
)
def test_a_model_is_told_not_to_think_and_sampled_as_its_makers_advise(llm, settings, model, temperature):
    settings.LLM_MODEL = model
    ask()
    assert (llm.requests[0].body["temperature"], llm.requests[0].body["reasoning_effort"]) == (
        temperature,
        "none",
    )


def test_a_model_that_must_think_is_let(llm):
    refusal = gemini_error("Budget 0 is invalid. This model only works in thinking mode.")
    llm.script(lambda request: refusal if "reasoning_effort" in request.body else "Yes.")
    assert [ask(), ask(), len(llm.requests)] == ["Yes.", "Yes.", 3]


@pytest.mark.parametrize(
    ("failure", "remedy", "words", "requests"),
    [
        (gemini_error("API key not valid. Please pass a valid API key."), "refused the key", "not valid", 1),
        (
            Failure(400, body={"error": f"Incorrect API key provided: {API_KEY}"}),
            "refused the key",
            "Incorrect",
            1,
        ),
        (Failure(401, "Incorrect API key provided: sk-fake-******6789."), "refused the key", "Incorrect", 1),
        (Failure(400, "Your credit balance is too low to access the API."), "credit", "too low", 1),
        (gemini_error("User location is not supported for the API use."), "administrator", "location", 2),
        (Failure(400, f"1 validation error: {{'input': '{QUESTION}'}}"), "administrator", "validation", 2),
    ],
)
def test_a_refusal_keeps_its_words_for_administrators_without_the_key_or_the_prompt(
    llm, failure, remedy, words, requests
):
    llm.script(failure)
    with pytest.raises(errors.ModelServerError, match=remedy) as raised:
        ask()
    kept = FailedCall.objects.filter(message=raised.value.message).first().server_words
    assert words in kept and words not in raised.value.message
    assert [secret for secret in ("sk-fake", "6789", "Corvane") if secret in kept] == []
    assert len(llm.requests) == requests


def test_a_passing_refusal_without_a_reason_changes_nothing_for_the_next_call(llm):
    llm.script(Failure(400), "Fine.")
    assert [ask(), ask()] == ["Fine."] * 2
    assert llm.requests[2].body == llm.requests[0].body != llm.requests[1].body


def test_what_a_server_refused_by_name_is_tried_again_later(llm):
    llm.rejected, llm.window = {"stream"}, 1500
    with pytest.raises(errors.ContextTooLong):
        ask(text="word " * 2000)
    ask()
    assert window() == 1500 and "stream" not in llm.requests[-1].body
    llm.rejected = set()
    habits.limits_of.cache.expire(habits.limits_of.cache.timer() + habits.LIMITS_SECONDS)
    ask()
    assert window() == 4096 and llm.requests[-1].body["stream"]


@pytest.mark.parametrize(
    ("entry", "tokens"),
    [
        ({"id": "a.gguf", "owned_by": "llamacpp", "meta": {"n_ctx": 2048, "n_ctx_train": 8192}}, 2048),
        ({"id": "a.gguf", "owned_by": "llamacpp", "meta": None}, 4096),
        ({"id": MODEL, "max_model_len": 16384}, 16384),
        ({"id": MODEL, "context_length": 200_000}, 200_000),
        ({"id": MODEL, "context_length": "large"}, 4096),
        ({"id": "another", "context_length": 200_000}, 4096),
    ],
)
def test_the_window_is_taken_from_the_servers_list(llm, entry, tokens):
    llm.pages["/v1/models"] = {"data": [entry]}
    assert window() == tokens


@pytest.mark.parametrize(("given", "tokens"), [(2000, 2000), (9000, 8192)])
def test_a_window_that_is_set_can_be_smaller_than_the_servers_but_not_larger(llm, settings, given, tokens):
    settings.LLM_CONTEXT = given
    llm.pages["/v1/models"] = {"data": [{"id": MODEL, "max_model_len": 8192}]}
    assert window() == tokens


def test_ollama_states_its_window_once_it_has_loaded_the_model(llm):
    llm.pages["/api/ps"] = {"models": []}
    assert window() == 4096
    llm.pages["/api/ps"] = {"models": [{"name": f"{MODEL}:latest", "context_length": 32768}]}
    ask()
    assert window() == 32768


@pytest.mark.parametrize(
    ("stated", "tokens"), [(StatedWindow(), 32768), (StatedWindow(awaits_loading=True), 4096)]
)
def test_a_hosted_server_that_states_no_window_is_given_a_large_one_unless_it_is_ollama(llm, stated, tokens):
    server = Server(llm.url.replace("http:", "https:"), model=MODEL)
    assert habits.Limits(server, _stated=stated).window == tokens


def test_a_prompt_that_was_silently_cut_is_noticed_and_the_next_one_fits(llm, settings):
    def fill():
        return ask(text="The pump runs at four bar. " * (client.prompt_budget(100) // 7))

    settings.LLM_CONTEXT = 8192
    llm.script(lambda request: Reply("Yes.", counts={"prompt_tokens": 2050} if request.tokens > 4096 else {}))
    with pytest.raises(errors.PromptCut):
        fill()
    assert fill() == "Yes."
    assert "2,050" in FailedCall.objects.first().server_words
    assert current_server().window == 8192 > window()
