"""People who ask without a pause, and never the same thing twice, so that no answer comes from a cache."""

import random
import re
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import httpx2

from benchmarks.product import Server
from retrieval.question.query import parse_query

ARRIVALS_PER_SECOND = 50
TIMEOUT_SECONDS = 300


class Call(NamedTuple):
    outcome: str  # "ok", "busy", or what went wrong.
    seconds: float
    ended: float


class Questions:
    """Real questions, each with two more words from the others."""

    def __init__(self, real: Sequence[str]) -> None:
        self._real, self._words = real, sorted(set(re.findall(r"\b[a-z]{5,}\b", " ".join(real))))
        self._random, self._lock = random.Random(0), threading.Lock()
        self._asked: set[str] = set()

    def new(self) -> str:
        with self._lock:
            while True:
                one, other = self._random.sample(self._words, 2)
                question = f"As to {one} and {other}, {self._random.choice(self._real)}"
                # The caches go by what is left of a question once it has been shortened.
                if (asked := parse_query(question).asked) not in self._asked:
                    self._asked.add(asked)
                    return question


class Crowd:
    def __init__(self, server: Server, key: str, collection: str, questions: Questions) -> None:
        self._collection, self._questions = collection, questions
        self._client = httpx2.Client(
            base_url=f"{server.url}/api/v1",
            headers={"Authorization": f"Bearer {key}"},
            timeout=TIMEOUT_SECONDS,
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
            trust_env=False,
        )

    def ask(self, people: int, seconds: float) -> list[Call]:
        """Every other person follows a stream, as the portal does. Whoever is turned away leaves."""
        end = time.monotonic() + seconds

        def person(number: int) -> list[Call]:
            time.sleep(number / ARRIVALS_PER_SECOND)
            calls = [self._call("/ask", "question", stream=bool(number % 2))]
            while time.monotonic() < end and calls[-1].outcome != "busy":
                calls.append(self._call("/ask", "question", stream=bool(number % 2)))
            return calls

        with ThreadPoolExecutor(people) as threads:
            return [call for calls in threads.map(person, range(people)) for call in calls]

    def search_alone(self, seconds: float) -> list[Call]:
        end, calls = time.monotonic() + seconds, []
        while time.monotonic() < end:
            calls.append(self._call("/search", "query"))
            time.sleep(0.2)  # Without a pause, the import would hardly be running.
        return calls

    def _call(self, path: str, field: str, **options: bool) -> Call:
        body = {field: self._questions.new(), "collections": [self._collection], **options}
        started = time.monotonic()
        try:
            outcome = _outcome(self._client.post(path, json=body))
        except httpx2.TransportError as error:
            outcome = type(error).__name__
        return Call(outcome, time.monotonic() - started, time.monotonic())


def _outcome(response: httpx2.Response) -> str:
    if response.status_code == 503 and response.headers.get("Retry-After", "").isdecimal():
        return "busy"
    if response.status_code != 200:
        return f"status {response.status_code}"
    is_stream = "event-stream" in response.headers["Content-Type"]
    return "stream without an answer" if is_stream and "\nevent: answer\n" not in response.text else "ok"
