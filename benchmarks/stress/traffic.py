"""What users do during a fault run, and what they may expect to come of it."""

import functools
import itertools
import json
import random
import re
import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple
from uuid import uuid4

import httpx2
import pymupdf

from benchmarks.product import Server
from benchmarks.stress.processes import PATIENCE_SECONDS, wait_for

EDITIONS = 8
STATIONS = 24  # As pages, these are more than one reader is given at a time.
BACKLOG = 8
OUTAGE = "database_unavailable"


class File(NamedTuple):
    name: str
    content: bytes


@functools.cache
def edition(number: int) -> File:
    """Each part names its edition and its place, so that a mixture or a gap shows."""
    parts = [
        f"The inspection at mark E{number}S{station} found the valve of pump {station} tight."
        for station in range(STATIONS)
    ]
    if number % 2:
        sections = (f"## Station {station}\n\n{part}" for station, part in enumerate(parts))
        return File("log.md", "\n\n".join(sections).encode())
    document = pymupdf.open()
    for station, part in enumerate(parts):
        document.new_page().insert_text((72, 200 + 15 * station), part)
    return File("log.pdf", document.tobytes())


class Api:
    def __init__(self, server: Server) -> None:
        headers = {"Authorization": f"Bearer {server.new_key()}"}
        self.client = httpx2.Client(
            base_url=f"{server.url}/api/v1", headers=headers, timeout=PATIENCE_SECONDS, trust_env=False
        )
        self.errors: Counter[str] = Counter()

    def call(self, method: str, path: str, **options: Any) -> httpx2.Response:
        """Tries again while the server or its database is away, as a careful client does."""

        def attempt() -> httpx2.Response | None:
            with suppress(httpx2.TransportError):
                response = self.client.request(method, path, **options)
                if not response.is_server_error:
                    return response
                self.errors[response.json()["code"] if "json" in _type(response) else "unexplained"] += 1
            return None

        return wait_for(attempt, f"{method} {path}")

    def get(self, path: str, **parameters: Any) -> Any:
        return self.call("GET", path, params=parameters).raise_for_status().json()

    def post(self, path: str, **body: Any) -> Any:
        return self.call("POST", path, json=body).raise_for_status().json()

    def waiting_jobs(self) -> int:
        queues = self.get("/overview")["queues"]
        return queues["reading"]["waiting"] + queues["embedding"]["waiting"]


def _type(response: httpx2.Response) -> str:
    return response.headers.get("Content-Type", "")


class Library:
    """A new collection, and what the server has acknowledged about it."""

    def __init__(self, api: Api) -> None:
        self.api = api
        self.id = api.post("/collections", name=f"Faults {uuid4()}")["id"]
        self.documents: dict[str, tuple[str, int]] = {}  # By key: the id and the edition.
        self.moved_in: dict[str, tuple[str, int]] = {}
        self.deleted: list[str] = []
        self.counts: Counter[str] = Counter()
        self.faults: list[str] = []
        self._random = random.Random(0)
        self._found: set[str] = set()

    def upload(self, key: str, number: int) -> str:
        reply = self.api.call("POST", f"/collections/{self.id}/documents", **upload_form(key, number))
        self.counts["replacements" if key in self.documents else "uploads"] += 1
        self.documents[key] = reply.raise_for_status().json()["id"], number
        return self.documents[key][0]

    def fill(self, count: int) -> None:
        for number in range(count):
            self.upload(str(uuid4()), number % EDITIONS)

    def change(self) -> None:
        """Keeps the workers busy. What is replaced or deleted is recent, and so often still in progress."""
        if self.api.waiting_jobs() >= BACKLOG:
            return
        recent, number = list(self.documents)[-2 * BACKLOG :], self._random.randrange(EDITIONS)
        action = self._random.choices(["add", "replace", "delete"], [6, 3, 1])[0] if recent else "add"
        if action == "delete":
            self.deleted.append(self.documents.pop(self._random.choice(recent))[0])
            self.api.call("DELETE", f"/documents/{self.deleted[-1]}")
            self.counts["deletions"] += 1
        else:
            self.upload(self._random.choice(recent) if action == "replace" else str(uuid4()), number)

    def search(self) -> None:
        """A document must be found as one whole edition, and once found, until it is deleted."""
        for document_id, _ in random.sample(
            recent := [*self.documents.values()][-2 * BACKLOG :], bool(recent)
        ):
            found = self.api.post(
                "/search", query="inspection", filters={"documents": [document_id]}, limit=100
            )
            marks = {mark for one in found["passages"] for mark in re.findall(r"E(\d+)S(\d+)", one["text"])}
            is_whole = len(marks) == STATIONS and len({number for number, _ in marks}) == 1
            if is_whole:
                self._found.add(document_id)
                self.counts["searches"] += 1
            elif marks or (document_id in self._found and document_id not in self.deleted):
                self.faults.append(f"A search saw {len(marks)} of the {STATIONS} parts of {document_id}.")

    def settle(self) -> None:
        def is_idle() -> bool:
            return not any(job["stage"] in ("reading", "embedding") for job in self._jobs())

        wait_for(is_idle, "the queue to empty")

    def chunks(self, document_id: str) -> list[tuple[Any, ...]]:
        passages = self.api.get(f"/documents/{document_id}/chunks", limit=100)["items"]
        return [(passage["section"], passage["pages"], passage["text"]) for passage in passages]

    def audit(self, calm: dict[int, Any]) -> list[str]:
        """Once the queue is empty, all that is not as it was promised. `calm` has each edition's chunks."""
        self.settle()
        faults, self.documents = list(self.faults), self.documents | self.moved_in
        for document_id, number in self.documents.values():
            document = self.api.get(f"/documents/{document_id}")
            if document["status"] != "ready" or document["pending"] or document["warnings"]:
                faults.append(f"A document did not end ready: {document}")
            elif self.chunks(document_id) != calm[number]:
                faults.append(f"The chunks of {document_id} differ from those of the calm run.")
        if (count := self.api.get(f"/collections/{self.id}/documents")["count"]) != len(self.documents):
            faults.append(f"The collection has {count} documents, not {len(self.documents)}.")
        return faults

    def _jobs(self) -> list[dict[str, Any]]:
        return self.api.get("/jobs", limit=100)["items"]


class Races:
    """Asks about a collection while its document is moved or deleted, or it or the conversation is deleted."""

    def __init__(self, library: Library) -> None:
        self.library, self.api = library, library.api
        self._removals = itertools.cycle(["document", "collection", "move", "conversation"])

    def run(self) -> None:
        # Asked again after an outage, the server may have made it the first time.
        made = self.api.call("POST", "/collections", json={"name": f"Race {uuid4()}"})
        if made.status_code == 409:
            return
        collection, key = made.raise_for_status().json()["id"], str(uuid4())
        upload = self.api.call("POST", f"/collections/{collection}/documents", **upload_form(key, 1))
        document = upload.raise_for_status().json()["id"]
        wait_for(
            lambda: self.api.get(f"/documents/{document}")["status"] == "ready", "a document to ask about"
        )
        question = {"question": "What did the inspection at mark E1S3 find?", "collections": [collection]}
        question["conversation"] = self.api.post("/ask", **question)["conversation"]
        with repeating(*[functools.partial(self._ask, question)] * 2, pause=0.01):
            time.sleep(random.uniform(0.05, 0.5))
            self._remove(next(self._removals), collection, (key, document), question["conversation"])
        self.api.call("DELETE", f"/collections/{collection}")
        self.library.counts["races"] += 1

    def _ask(self, question: dict[str, Any]) -> None:
        reply = self.api.call("POST", "/ask", json=question)
        self.library.counts["racing questions"] += 1
        if reply.status_code not in (200, 404, 409):
            self.library.faults.append(f"A racing question got {reply.status_code}.")

    def _remove(self, what: str, collection: str, keyed: tuple[str, str], conversation: str) -> None:
        key, document = keyed
        if what == "move":
            body = {"documents": [document], "collection": self.library.id}
            self.api.call("POST", "/documents/move", json=body).raise_for_status()
            self.library.moved_in[key] = document, 1
            return
        ids = {"document": document, "collection": collection, "conversation": conversation}
        path = f"/{what}s/{ids[what]}"
        self.api.call("DELETE", path)
        if self.api.call("GET", f"{path}/answers" if what == "conversation" else path).status_code != 404:
            self.library.faults.append(f"{path} is still there after it was deleted.")


def upload_form(key: str, number: int) -> dict[str, Any]:
    # The title is embedded with each chunk, so no document can borrow another's vectors.
    return {
        "files": {"file": tuple(edition(number))},
        "data": {"key": key, "metadata": json.dumps({"title": key})},
    }


@contextmanager
def repeating(*actions: Callable[[], None], pause: float = 0.2) -> Iterator[None]:
    """Each in a thread of its own, until the block ends."""
    stop = threading.Event()

    def repeat(action: Callable[[], None]) -> None:
        while not stop.wait(pause):
            try:
                action()
            except Exception:
                traceback.print_exc()  # Now, since the block may be waiting for what this thread does.
                raise

    with ThreadPoolExecutor(len(actions)) as threads:
        results = threads.map(repeat, actions)
        try:
            yield
        finally:
            stop.set()
        list(results)
