import socket

import pytest

from foundation.errors import SetupError
from foundation.llm import client, errors
from foundation.llm.client import Chat
from foundation.llm.usage import Usage
from tests.fake_llm import API_KEY, Failure, FakeLLM, Reply, delta


def ask(chat=None):
    return (chat or Chat()).complete("Rules.", "A confidential question?", max_tokens=100)


def test_the_reply_comes_back_and_usage_is_summed_and_priced(llm, settings):
    settings.LLM_INPUT_PRICE, settings.LLM_OUTPUT_PRICE = 2.0, 10.0
    llm.script("Twelve chars")
    chat = Chat()
    assert [ask(chat), ask(chat)] == ["Twelve chars"] * 2
    sent = 2 * llm.requests[0].tokens
    assert chat.usage == Usage(sent, 6, pytest.approx((sent * 2 + 6 * 10) / 1e6))


@pytest.mark.parametrize("reply", [Reply("A reply.", usage=False), Reply("A reply.", cut_after=4)])
def test_usage_is_estimated_where_the_server_reports_none(llm, reply):
    llm.script(reply, "unused")
    chat = Chat()
    try:
        ask(chat)
    except errors.ReplyCutOff:
        assert reply.cut_after
    assert chat.usage.prompt_tokens > 5
    assert chat.usage.completion_tokens > 0


def test_without_a_model_the_error_names_the_setting(db):
    assert not client.is_configured()
    with pytest.raises(SetupError, match="RAG_LLM_MODEL"):
        ask()


@pytest.mark.parametrize("key", ["", API_KEY])
def test_the_sdks_own_variables_reach_no_server(llm, settings, monkeypatch, key):
    settings.LLM_API_KEY = key
    with FakeLLM() as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: Bearer ambient")
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        ask()
    assert other.requests == []
    assert "ambient" not in str(llm.requests[0].headers)
    assert llm.requests[0].headers["authorization"] == f"Bearer {key or 'none'}"


def test_a_redirect_is_not_followed(llm):
    with FakeLLM() as other:
        llm.script(Failure(307, headers={"Location": f"{other.url}/chat/completions"}))
        with pytest.raises(errors.ModelServerError, match="redirects"):
            ask()
    assert other.requests == []


def test_an_azure_address_keeps_its_query_and_its_empty_chunks_are_skipped(llm, settings):
    settings.LLM_BASE_URL += "?api-version=2024-10-21"
    llm.script(
        Reply("Yes.", first_events=[{"choices": []}, {"choices": [{"index": 0}]}, delta(content=None)])
    )
    assert ask() == "Yes."
    assert llm.requests[0].path.endswith("/v1/chat/completions?api-version=2024-10-21")


@pytest.mark.parametrize(
    "name", ["max_tokens", "temperature", "reasoning_effort", "stream_options", "stream"]
)
def test_a_rejected_parameter_is_dropped_and_stays_dropped(llm, name):
    llm.rejected = {name}
    llm.script("Fine.")
    assert [ask(), ask()] == ["Fine."] * 2
    assert [name in request.body for request in llm.requests] == [True, False, False]


def test_a_reasoning_model_gets_the_newer_token_limit(llm):
    llm.rejected = {"max_tokens", "temperature"}
    ask()
    assert llm.requests[-1].body["max_completion_tokens"] == 100


def test_rules_move_into_the_question_where_there_is_no_system_role(llm):
    llm.script(lambda request: Failure(400, "System role not supported") if request.system else "Fine.")
    assert ask() == "Fine."
    assert llm.requests[-1].user == "Rules.\n\nA confidential question?"


def test_a_request_that_fails_for_another_reason_teaches_nothing(llm):
    llm.script(Failure(400))
    with pytest.raises(errors.ModelServerError, match="status 400"):
        ask()
    llm.script("Fine.")
    ask()
    assert llm.requests[-1].body == llm.requests[0].body


@pytest.mark.parametrize("piece_size", [1, 5, 100])
@pytest.mark.parametrize(
    "text",
    [
        "<think>Perhaps 30.</think>\n\n45 days",
        "Perhaps 30.\n</think>\n45 days",
        "45 days<think>Or perhaps 30",
        "<Thinking>30?</Thinking>45 <think>30!</think>days",
        "[THINK]30?[/THINK]45 days",
    ],
)
def test_reasoning_is_left_out(llm, text, piece_size):
    llm.script(Reply(text, piece_size=piece_size))
    assert ask() == "45 days"


def test_reasoning_in_fields_of_its_own_is_left_out(llm):
    parts = [{"type": "thinking", "thinking": "30?"}, {"type": "text", "text": "45 "}]
    events = [delta(reasoning="30?"), delta(reasoning_content="30!"), delta(content=parts)]
    llm.script(Reply("days", first_events=events))
    assert ask() == "45 days"


@pytest.mark.parametrize("spent", ["", "<think>Let me see"])
def test_a_limit_that_reasoning_used_up_is_lifted(llm, spent):
    llm.script(lambda request: Reply(spent, "length") if "max_tokens" in request.body else "45 days")
    assert [ask(), ask()] == ["45 days"] * 2
    assert len(llm.requests) == 3


@pytest.mark.parametrize(
    ("reply", "error", "words"),
    [
        (Reply("45 days, unless", cut_after=9), errors.ReplyCutOff, "broke off"),
        (Reply("45 days, unless", cut_after=9, drop=True), errors.ReplyCutOff, "broke off"),
        (Reply("45 days, unless", "length"), errors.ReplyCutOff, "length limit"),
        (Reply("", "length"), errors.ReplyCutOff, "length limit"),
        (
            Reply("45", last_events=[{"error": {"message": "Out of memory"}}]),
            errors.ModelServerError,
            "replied",
        ),
        (Reply("45", "content_filter"), errors.UnusableReply, "content filter"),
        (Failure(400, details={"code": "content_filter"}), errors.UnusableReply, "content filter"),
        (Reply(first_events=[delta(refusal="No.")]), errors.UnusableReply, "refused"),
        (Reply("<think>Never closed"), errors.UnusableReply, "empty"),
        (Reply(first_events=[{"choices": "none"}]), errors.UnusableReply, "not a chat completion"),
        (Reply(first_events=[[1]]), errors.UnusableReply, "not a chat completion"),
    ],
)
def test_a_broken_reply_is_an_error_and_never_half_an_answer(llm, reply, error, words):
    llm.script(reply)
    with pytest.raises(error, match=words) as raised:
        ask()
    assert raised.value.status == 502


@pytest.mark.parametrize(
    ("status", "code", "remedy", "retryable", "requests"),
    [
        (401, None, "RAG_LLM_API_KEY", False, 1),
        (404, None, "RAG_LLM_MODEL", False, 1),
        (429, "insufficient_quota", "credit", False, 1),
        (429, None, "rate limit", True, 3),
        (503, None, "status 503", True, 3),
    ],
)
def test_an_error_names_its_remedy_and_repeats_no_secret(llm, status, code, remedy, retryable, requests):
    llm.script(Failure(status, f"{API_KEY} asked: A confidential question?", {"code": code}))
    with pytest.raises(errors.ModelServerError, match=remedy) as raised:
        ask()
    assert (raised.value.retryable, len(llm.requests)) == (retryable, requests)
    assert API_KEY not in raised.value.message
    assert "confidential" not in raised.value.message
    assert raised.value.__suppress_context__  # Or a traceback in the log would hold both.


def test_a_short_rate_limit_is_waited_out_and_a_long_one_is_reported(llm):
    llm.script(Failure(429), "Fine.", Failure(429, headers={"Retry-After": "3600"}))
    assert ask() == "Fine."
    with pytest.raises(errors.ModelServerError, match="rate limit"):
        ask()
    assert len(llm.requests) == 3


def test_a_server_that_is_down_is_a_retryable_502(llm, settings):
    settings.LLM_TIMEOUT = 0.4
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.LLM_BASE_URL = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        with pytest.raises(errors.ModelServerUnavailable, match="cannot be reached"):
            ask()


@pytest.mark.parametrize(
    "reply",
    [Reply("Late.", stall=60), Reply("Late.", pause_after=2), Reply("Late.", pause_after=2, keep_alive=True)],
)
def test_a_server_that_does_not_finish_is_a_504(llm, settings, reply):
    settings.LLM_TIMEOUT = 0.3
    llm.script(reply)
    with pytest.raises(errors.ModelServerTimeout) as raised:
        ask()
    assert raised.value.status == 504


def test_characters_that_postgres_refuses_are_dropped(llm):
    llm.script("a\0b\ud800c")
    assert ask() == "abc"
