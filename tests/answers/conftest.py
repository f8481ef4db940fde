import json
import re

import pytest
from asgiref.sync import async_to_sync


@pytest.fixture
def ask(api):
    """`ask(question, after=answer, **body)` gives the API's answer. `after` makes it a follow-up."""

    def post(question, after=None, client=api, status=200, **body):
        body |= {"question": question, "conversation": after and after["conversation"]}
        response = client.post("/api/v1/ask", body, content_type="application/json")
        assert status in (None, response.status_code), response.content
        return response if body.get("stream") and status == 200 else response.json()

    return post


@pytest.fixture
def quoting():
    """`quoting((text, quote), ...)` is a model's reply that cites whichever passages it was given hold the quotes."""

    def script(*drafts):
        def reply(request):
            given = re.findall(r"<(passagex*) (\d+)>(.*?)</\1>", request.user, re.DOTALL)
            cited = ((text, [n for _, n, passage in given if quote in passage]) for text, quote in drafts)
            return " ".join(f"{text} [{numbers[0]}]" for text, numbers in cited if numbers) or "NOT FOUND"

        return reply

    return script


@pytest.fixture
def events_of():
    """A response's events as (name, data). `on` is called with each as it arrives, and hangs up by returning True."""

    @async_to_sync
    async def read(response, on=lambda name, data: None):
        events = []
        async for piece in response.streaming_content:
            fields = dict(line.split(": ", 1) for line in piece.decode().strip("\n").split("\n"))
            events.append((fields.get("event") or fields[""], json.loads(fields.get("data", "null"))))
            if on(*events[-1]):
                break
        return events

    return read
