import json

import pytest

from foundation.llm import errors
from foundation.llm.client import Chat
from tests.fake_llm import Failure, Reply, claims

SCHEMA = {"type": "object", "properties": {"text": {"type": "string", "description": "one sentence"}}}
FIRST, SECOND = {"text": 'A "quoted" } brace ] here', "quotes": [{"id": 1}]}, {"text": "Zwei"}
BOTH = claims(FIRST, SECOND)
DRAFT = claims({"text": "Only a thought"})


def objects():
    return Chat().objects("Rules.", "Question?", key="claims", item_schema=SCHEMA)


@pytest.mark.parametrize("opening", ["", "```json\n", "<think>Hm.</think>\n", "Hm.</think>"])
def test_each_object_arrives_before_the_server_writes_the_next(llm, settings, opening):
    settings.LLM_TIMEOUT = 10  # A client that waited for the end would time out.
    text = opening + BOTH
    llm.script(Reply(text, pause_after=text.index("Zwei")))
    stream = objects()
    assert next(stream) == FIRST
    llm.resume()
    assert list(stream) == [SECOND]


@pytest.mark.parametrize("piece_size", [1, 1000])
@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{BOTH}\n```",
        json.dumps([FIRST, SECOND], indent=2),
        f"Sure [1], here it is:\n{BOTH}\nAnything else?",
        BOTH.replace('"Zwei"}', '"Zwei"},'),
        '{"sources": [{"id": 1}], ' + BOTH[1:],
        f"<think>{DRAFT}</think>{BOTH}",
        f"I could say {DRAFT}, but no.</think>{BOTH}",
        f"{BOTH}<think>Or {DRAFT}",
    ],
)
def test_the_list_is_found_past_fences_prose_and_reasoning(llm, text, piece_size):
    llm.script(Reply(text, piece_size=piece_size))
    assert list(objects()) == [FIRST, SECOND]


def test_once_a_server_has_reasoned_without_an_opening_tag_even_bare_json_waits_for_the_tag(llm):
    llm.script(f"Hm.</think>{BOTH}", f"{DRAFT}</think>{BOTH}")
    assert [list(objects()), list(objects())] == [[FIRST, SECOND]] * 2


def test_tags_inside_a_quote_are_text(llm):
    quoting = [{"text": "It ends with </think>", "quotes": [{}]}, {"text": "and starts with <think>"}]
    llm.script(Reply(claims(*quoting), piece_size=1))
    assert list(objects()) == quoting


@pytest.mark.parametrize("text", [claims(), "[]", "```\n[ ]\n```"])
def test_an_empty_list_is_an_answer(llm, text):
    llm.script(text)
    assert list(objects()) == []


@pytest.mark.parametrize(
    "text", ["", "It is 45 days.", f"<think>{DRAFT}", '{"claims": 7}', '{"claims": ' + "[" * 5000]
)
def test_a_reply_without_a_list_is_unusable(llm, text):
    llm.script(Reply(text, piece_size=1000))
    with pytest.raises(errors.UnusableReply):
        list(objects())


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Reply(BOTH, cut_after=BOTH.index("Zwei")), errors.ReplyCutOff),
        (Reply(BOTH[: BOTH.index("Zwei")], "length"), errors.ReplyCutOff),
        (Reply(BOTH.replace('"Zwei"', "Zwei")), errors.UnusableReply),
    ],
)
def test_a_list_that_breaks_gives_its_whole_objects_and_then_an_error(llm, reply, error):
    llm.script(reply)
    stream = objects()
    assert next(stream) == FIRST
    with pytest.raises(error):
        next(stream)


def test_what_may_be_unfinished_reasoning_is_never_given_out(llm):
    llm.script(Reply(f"I could say {DRAFT}, but", "length"))
    with pytest.raises(errors.ReplyCutOff):
        next(objects())


def test_the_schema_is_strict_and_is_also_shown_to_the_model(llm):
    list(objects())
    schema = llm.requests[0].body["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["claims"]["items"] == SCHEMA | {
        "required": ["text"],
        "additionalProperties": False,
    }
    assert '{"claims": [{"text": "<one sentence>"}]}' in llm.requests[0].system


@pytest.mark.parametrize(
    "failure", [Failure(400, "No JSON schema here"), Failure(500, "Cannot parse the grammar")]
)
def test_a_server_without_structured_output_is_asked_by_the_prompt_alone(llm, failure):
    llm.script(lambda request: failure if "response_format" in request.body else BOTH)
    assert [list(objects()), list(objects())] == [[FIRST, SECOND]] * 2
    assert len(llm.requests) == 3
