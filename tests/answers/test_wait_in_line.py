import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client

from answers import asking
from answers.models import Answer
from foundation import admission
from foundation.admission import Busy, Line

QUESTION = "How long is the oven's warranty?"


@pytest.fixture
def line(monkeypatch):
    monkeypatch.setattr(asking, "_line", line := Line(1))
    return line


def test_places_go_in_the_order_of_arrival_and_to_no_more_than_fit():
    line = Line(2)
    first, second, third, fourth, fifth = tickets = [line.join() for _ in range(5)]
    assert [ticket.is_set() for ticket in tickets] == [True, True, False, False, False]
    line.leave(fourth)
    assert not third.is_set()
    line.leave(second)
    assert (third.is_set(), fifth.is_set()) == (True, False)
    line.leave(first)
    assert fifth.is_set()


@pytest.mark.django_db(transaction=True)
def test_more_questions_wait_than_there_are_connections_and_all_are_answered(add, owner, line):
    add("oven.md", "The oven has a warranty of 24 months.")
    count, blocking = connection.pool.max_size + 2, line.join()

    def ask(_):
        try:
            return asking.ask(owner, asking.Question(QUESTION)).status
        finally:
            connection.close()

    with ThreadPoolExecutor(count) as threads:
        statuses = threads.map(ask, range(count))
        deadline = time.monotonic() + 50
        while (waiting := Answer.objects.filter(status="working").count()) < count:
            if time.monotonic() > deadline:
                break
            time.sleep(0.05)
        line.leave(blocking)
    assert waiting == count
    assert set(statuses) == {"answered"}


@pytest.mark.django_db(transaction=True)
def test_a_stream_has_heartbeats_and_no_connection_while_it_waits(add, ask, events_of, line, monkeypatch):
    add("oven.md", "The oven has a warranty of 24 months.")
    monkeypatch.setattr("answers.conversations.events.HEARTBEAT_SECONDS", 0.01)
    blocking, in_use = line.join(), []

    def on(name, data):
        if name == "heartbeat" and 0 not in in_use and len(in_use) < 40:
            stats = connection.pool.get_stats()
            in_use.append(stats["pool_size"] - stats["pool_available"])
            if in_use[-1] == 0 or len(in_use) == 40:
                line.leave(blocking)

    assert "24 months" in events_of(ask(QUESTION, stream=True), on)[-1][1]["answer"]
    assert in_use[-1] == 0


def test_beyond_the_line_a_question_is_refused_with_a_time_to_retry(api, owner, line, monkeypatch):
    monkeypatch.setattr(admission, "MOST_WAITING", 1)
    monkeypatch.setattr("retrieval.api.searches", line)
    line.join(), line.join()
    (portal := Client()).force_login(owner)
    refusals = [
        api.post("/api/v1/ask", {"question": QUESTION}, "application/json"),
        api.post("/api/v1/ask", {"question": QUESTION, "stream": True}, "application/json"),
        api.post("/api/v1/search", {"query": QUESTION}, "application/json"),
        portal.post("/questions", {"question": QUESTION}),
    ]
    for response in refusals:
        assert (response.status_code, response["Retry-After"]) == (503, "10")
        assert Busy.default_message in response.text
    assert not Answer.objects.exists()


def test_an_invalid_question_gives_its_place_back(ask, line):
    ask(" ", status=422)
    assert line.join().is_set()
