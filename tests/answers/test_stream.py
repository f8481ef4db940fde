import datetime
import time

import pytest
from django.db import connection
from django.utils import timezone

from answers.models import Answer, Conversation
from tests.fake_llm import Failure, Reply

pytestmark = pytest.mark.django_db(transaction=True)

WARRANTY, DOOR = "The oven has a warranty of 24 months.", "The door is made of tempered glass."
QUESTION = "How long is the oven's warranty?"


@pytest.fixture
def pausing(add, llm, quoting):
    """A model that drafts a true claim and a false one, and then waits for `llm.resume()`."""
    add("oven.md", f"{WARRANTY} {DOOR}")

    def reply(request):
        text = quoting((WARRANTY, WARRANTY), ("The oven is painted in 99 colours.", WARRANTY), (DOOR, DOOR))(
            request
        )
        return Reply(text, pause_after=text.index(DOOR))

    llm.script(reply)


def test_claims_arrive_as_they_pass_with_heartbeats_while_the_model_is_silent(
    ask, events_of, llm, monkeypatch, pausing
):
    monkeypatch.setattr("answers.conversations.events.HEARTBEAT_SECONDS", 0.05)
    seen, connections_in_use = [], []

    def on(name, data):
        seen.append(name)
        if "claim" in seen and seen[-3:] == ["heartbeat"] * 3 and not llm.resumed.is_set():
            stats = connection.pool.get_stats()
            connections_in_use.append(stats["pool_size"] - stats["pool_available"])
            llm.resume()

    events = events_of(ask(QUESTION, stream=True), on)
    assert [name for name in seen if name != "heartbeat"] == ["started", "claim", "claim", "answer"]
    assert events[-1][1]["answer"] == f"{WARRANTY} [1] {DOOR} [2]"
    assert "99 colours" not in str(events)
    assert connections_in_use[0] <= 1  # At most the moment's renewal of answers in progress.


def test_a_reconnect_neither_loses_nor_regenerates_the_answer(api, ask, events_of, llm, pausing):
    (_, started), *_ = events_of(ask(QUESTION, stream=True), lambda name, data: name == "claim")
    address = f"/api/v1/answers/{started['id']}"
    assert api.get(address).json()["status"] == "working"
    llm.resume()
    while api.get(address).json()["status"] == "working":  # Nobody follows it meanwhile.
        time.sleep(0.02)
    events = events_of(api.get(f"{address}/events", headers={"Last-Event-ID": "0"}))
    assert [data["text"] for name, data in events if name == "claim"] == [DOOR]
    assert events[-1] == ("answer", api.get(address).json())
    assert len(llm.requests) == 1


def test_a_failing_server_ends_the_stream_with_an_error(add, ask, events_of, llm):
    add("oven.md", WARRANTY)
    llm.script(Failure(401))
    name, data = events_of(ask(QUESTION, stream=True))[-1]
    assert (name, data.keys()) == ("error", {"code", "message"})


def test_an_answer_whose_process_died_ends_as_an_error(api, events_of, owner):
    conversation = Conversation.objects.create(author=owner)
    slow, dead = (
        Answer.objects.create(
            conversation=conversation, alive_at=timezone.now() - datetime.timedelta(seconds=age)
        )
        for age in (5, 300)
    )
    assert events_of(api.get(f"/api/v1/answers/{dead.id}/events"))[-1][1]["code"] == "interrupted"
    assert api.get(f"/api/v1/answers/{slow.id}").json()["status"] == "working"
