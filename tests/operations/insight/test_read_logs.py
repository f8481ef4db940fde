import io
import json
import logging
import threading

import pytest
from django.test import Client

from answers import asking
from foundation.logs import LogLines, request_id, with_request_id


@pytest.fixture
def log():
    """The lines that the product's own handler has written."""
    [handler] = [one for one in logging.getLogger().handlers if isinstance(one.formatter, LogLines)]
    before = handler.setStream(stream := io.StringIO())
    yield lambda: [json.loads(line) for line in stream.getvalue().splitlines()]
    handler.stream = before


def ask(api, **headers):
    return api.post(
        "/api/v1/ask", {"question": "When does the ferry leave?"}, "application/json", headers=headers
    )


def test_a_question_and_its_request_share_an_id_and_hold_no_text(handbook, api, log):
    response = ask(api)
    question, request = log()
    assert question["request_id"] == request["request_id"] == response["X-Request-ID"]
    assert (question["answer_id"], question["status"]) == (response.json()["id"], "answered")
    assert (request["method"], request["route"], request["status"]) == ("POST", "api/v1/ask", 200)
    assert "ferry" not in str(log()) and "noon" not in str(log())


def test_a_fault_is_logged_without_the_text_that_it_quotes(api, log, monkeypatch):
    monkeypatch.setattr(asking, "write_answer", lambda inquiry, writer: int(inquiry.question))
    assert ask(api, x_request_id="from-the-proxy").status_code == 500
    [error] = log()[0]["errors"]
    assert error["type"] == "builtins.ValueError" and "in <lambda>" in error["stack"][-1]
    assert {line["request_id"] for line in log()} == {"from-the-proxy"} and "ferry" not in str(log())


def test_secrets_in_addresses_and_odd_ids_stay_out(db, log):
    response = Client().get("/setup/topsecret?q=topsecret", headers={"X-Request-ID": 'topsecret" x'})
    assert log()[-1]["request_id"] == response["X-Request-ID"] and "topsecret" not in str(log())


def test_what_libraries_quote_stays_out(log):
    logging.getLogger("some_parser").warning("Bad cell: ferry")
    logging.getLogger("psycopg").warning("Discarding %s\nferry", "ferry", extra={"sql": "ferry"})
    assert [line["logger"] for line in log()] == ["some_parser", "psycopg"]
    assert log()[1]["message"] == "Discarding %s" and "ferry" not in str(log())


def test_a_thread_goes_on_under_its_request_id(log):
    request_id.set("the-request")
    thread = threading.Thread(target=with_request_id(logging.getLogger("answers").info), args=["Done"])
    thread.start()
    thread.join()
    assert log()[0]["request_id"] == "the-request"
