import socket

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from foundation.llm import client
from foundation.llm.models import ModelServer
from foundation.llm.server import current_server
from ingestion.models import AuditEntry
from tests.fake_llm import API_KEY, MODEL, Failure, FakeLLM

PAGE = "/admin/llm/modelserver/"


@pytest.fixture
def server(db):
    with FakeLLM() as fake:
        fake.script("Yes.")
        yield fake
    ModelServer.objects.all().delete()
    current_server()  # Or this process would remember it into the next test.


@pytest.fixture
def browser(db):
    browser = Client()
    browser.force_login(User.objects.create_superuser("root"))
    return browser


@pytest.fixture
def press(browser, server):
    usual = {"address": server.url, "key": API_KEY, "model": MODEL, "input_price": 0, "output_price": 0}
    return lambda button="", **fields: browser.post(PAGE + button, usual | fields, follow=True).text


def ask():
    chat = client.Chat()
    chat.complete("Rules.", "The lease was signed by Chidi Okonkwo.")
    return chat


def test_a_choice_applies_at_once_and_so_does_its_removal(press, server):
    assert not client.is_configured()
    press(trusted="on", input_price=2)
    assert ask().usage.cost == pytest.approx(server.requests[0].tokens * 2 / 1e6)
    press(key="")
    ask()
    assert ["Okonkwo" in request.user for request in server.requests] == [True, False]
    assert server.requests[1].headers["authorization"] == f"Bearer {API_KEY}"
    press("remove/")
    assert not client.is_configured()
    assert sorted(AuditEntry.objects.values_list("action", flat=True)) == ["changed", "changed", "deleted"]


def test_the_key_is_neither_stored_plain_nor_shown_nor_sent_to_a_new_address(press):
    assert API_KEY not in press() + press(model="")
    with connection.cursor() as cursor:
        cursor.execute("SELECT key FROM llm_modelserver")
        assert API_KEY not in cursor.fetchone()[0]
    with FakeLLM() as other:
        press("test/", address=other.url, key="")
    assert other.requests[0].headers["authorization"] == "Bearer none"


def test_models_are_listed_and_a_server_is_tested_before_anything_is_saved(press, server):
    server.pages["/v1/models"] = {"data": [{"id": "<b>"}, {"id": MODEL, "max_model_len": 16384}]}
    listing = press("models/", model="")
    assert f">{MODEL}<" in listing and "&lt;b&gt;" in listing
    assert "16,384 tokens, as the server states" in press("test/")
    assert not client.is_configured()


def test_the_test_gives_the_real_cause(press, server, settings):
    server.script(Failure(404, f"model '{MODEL}' not found, try pulling it first ({API_KEY})"))
    assert "try pulling it first ([the key])" in press("test/")
    server.pages["/v1/models"] = Failure(403, body="<h1>Some other site</h1>")
    assert "denied access" in (page := press("models/")) and "other site" not in page
    settings.LLM_TIMEOUT = 0.4
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "Connection refused" in press("test/", address=f"http://127.0.0.1:{closed.getsockname()[1]}")


def test_the_words_of_a_users_failed_call_are_on_the_page(browser, press, server):
    press(trusted="on")
    server.script(Failure(400, "This region is not served."))
    with pytest.raises(Exception, match="An administrator can read why"):
        ask()
    assert "This region is not served." in browser.get(PAGE).text


@pytest.mark.parametrize("ending", ["/", "/chat/completions", "/models/ "])
def test_an_address_is_taken_as_people_paste_it(press, server, ending):
    press(address=server.url + ending, key=f"Bearer {API_KEY} ")
    assert (current_server().address, current_server().key) == (server.url, API_KEY)


@pytest.mark.parametrize(
    ("field", "value", "remedy"),
    [("address", "ollama", "such as http"), ("key", "sk-…", "Copy it again"), ("window", "8", "1024")],
)
def test_a_bad_value_is_refused_with_its_remedy(press, server, field, value, remedy):
    assert remedy in press(**{field: value}) and remedy in press("test/", **{field: value})
    assert not (server.requests or client.is_configured())


def test_each_environment_variable_wins(browser, press, server, settings):
    press(trusted="on", window=9000)
    settings.LLM_TRUSTED, settings.LLM_CONTEXT = False, 2000
    assert (current_server().model, current_server().trusted, current_server().window) == (MODEL, False, 2000)
    with FakeLLM() as other:
        settings.LLM_BASE_URL, settings.LLM_API_KEY = other.url, "the-operators-key"
        assert not client.is_configured()  # What was saved is about another server.
        press(model="chosen")
        assert (current_server().address, current_server().model) == (other.url, "chosen")
        settings.LLM_MODEL = "named"
        press(model="ignored")
        assert "named answered" in browser.post(f"{PAGE}test/").text
    assert other.requests[0].headers["authorization"] == "Bearer the-operators-key"
    assert "operators-key" not in browser.get(PAGE).text + ModelServer.objects.get().key


def test_only_superusers_reach_it(server):
    clerk = Client()
    clerk.force_login(User.objects.create_user("clerk", is_staff=True))
    form = {"address": server.url, "model": MODEL}
    assert {
        clerk.post(PAGE + button, form).status_code for button in ("", "models/", "test/", "remove/")
    } == {403}
