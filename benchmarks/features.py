"""Times each feature through the portal, the API and the command, on a small and a large input; then idle memory.

python -m benchmarks.features SHARED

Small is one page of a handbook and a sheet of 20 rows. Large is the five filings and a sheet of 20,000 rows.
"""

import re
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx2
import psutil

from benchmarks.product import Server, serving
from benchmarks.shared import FIVE_FILINGS, Shared, argument_parser, print_header, print_row
from benchmarks.side_by_side import table_bytes
from benchmarks.stress.faults import QUIET
from benchmarks.stress.load import megabytes
from benchmarks.stress.processes import Processes, wait_for
from ingestion.sandbox import pool

PASSWORD = "only for this benchmark"
READERS_GONE = pool.IDLE_SECONDS * 1.1
TABLE_QUESTIONS = [f"What is the {figure} amount?" for figure in ("total", "average", "highest", "lowest")]
Figures = Iterator[tuple[str, str]]


class Use:
    """One person's use of a server."""

    def __init__(self, shared: Shared, server: Server) -> None:
        self.server = server
        server.command("createsuperuser", "--no-input", "--username=timer", "--email=timer@example.org")
        self.api = shared.tool("score").Product(server.url, server.command("apikey", "timer"))
        self.portal = httpx2.Client(base_url=server.url, timeout=300, trust_env=False)
        self.portal.get("/sign-in")
        self.submit("/sign-in", username="timer", password=PASSWORD)

    def submit(self, path: str, **form: str) -> httpx2.Response:
        form["csrfmiddlewaretoken"] = self.portal.cookies["csrftoken"]
        return self.portal.post(path, data=form, follow_redirects=True).raise_for_status()

    def open(self, path: str, **query: str) -> None:
        self.portal.get(path, params=query).raise_for_status()

    def ask_in_portal(self, question: str, collection: str) -> None:
        page = self.submit("/questions", question=question, collection=collection)
        for events in re.findall(r"/answers/[\w-]+/events", page.text):
            self.open(events)

    def upload(self, collection: str, files: list[Path]) -> None:
        for path in files:
            self.api.upload(collection, path.name, path.read_bytes())
        self.api.wait(collection, "ready")

    def settle(self) -> None:
        wait_for(lambda: not self.api.get("/jobs")["count"], "the jobs to end")

    def cpu_seconds(self) -> float:
        """Of the server's processes, and of the commands that have ended."""
        total = sum(psutil.Process().cpu_times()[2:4])
        for process in Processes(self.server).all():
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
        return total

    def timed(self, action: Callable[[Any], object], *inputs: object) -> str:
        """The median CPU and wall seconds."""
        times = []
        for given in inputs or [None]:
            used, started = self.cpu_seconds(), time.perf_counter()
            action(given)
            times.append((time.perf_counter() - started, self.cpu_seconds() - used))
        wall, cpu = map(statistics.median, zip(*times, strict=True))
        return f"{cpu:.2f}, {wall:.2f}"


def on_documents(use: Use, files: list[Path], questions: list[str]) -> Figures:
    """No question is asked twice, so none is answered from a cache."""
    api, command, own, empty = (
        use.api,
        use.server.command,
        use.api.new_collection("Timed"),
        table_bytes(use.server),
    )
    yield "Upload until ready, API", use.timed(lambda _: use.upload(own, files))
    yield "Then, pictures beside text", use.timed(lambda _: use.settle())
    yield "Stored, MB", f"{(table_bytes(use.server) - empty) / 1e6:.1f}"
    actions: dict[str, Callable[[str], object]] = {
        "Search, portal": lambda text: use.open("/search", q=text, collection=own),
        "Search, API": lambda text: api.post("/search", query=text, collections=[own]),
        "Ask, portal": lambda text: use.ask_in_portal(text, own),
        "Ask, API": lambda text: api.post("/ask", question=text, collections=[own]),
        "Ask, command": lambda text: command("ask", text, "--collection", own),
    }
    for number, (name, action) in enumerate(actions.items()):
        yield name, use.timed(action, *questions[number :: len(actions)][: 1 if "command" in name else 3])
    document = max(api.documents(own), key=lambda document: document["page_count"] or 0)["id"]
    url = httpx2.URL(api.post("/search", query=questions[0], collections=[own])["passages"][0]["url"])
    yield "Viewer, portal", use.timed(lambda _: use.open(url.path, **url.params))
    if files[0].suffix == ".pdf":
        yield "A page's image, portal", use.timed(lambda page: use.open(f"{url.path}/pages/{page}"), 1, 2, 3)
    yield "Documents, portal", use.timed(use.open, *[f"/collections/{own}"] * 3)
    yield "Documents, API", use.timed(api.documents, *[own] * 3)
    yield "A document's text, API", use.timed(api.text, *[{"id": document}] * 3)
    yield "Export, command", use.timed(lambda _: command("export", f"{use.server.data_dir}/{own}.zip"))


def on_a_sheet(use: Use, rows: int) -> Figures:
    path, own = use.server.data_dir / f"orders-{rows}.csv", use.api.new_collection("Sheet")
    lines = (f"{row},Region {row % 7},{row * 37 % 1000}\n" for row in range(rows))
    path.write_text("Order,Region,Amount\n" + "".join(lines))

    def upload(_: object) -> None:
        use.api.upload(own, path.name, path.read_bytes())
        use.api.wait(own, "searchable", "ready")

    yield "A sheet until searchable, API", use.timed(upload)
    use.settle()
    asking = lambda text: use.api.post("/ask", question=text, collections=[own])  # noqa: E731
    yield "Table question, API", use.timed(asking, *TABLE_QUESTIONS[:3])
    yield "Table question, portal", use.timed(lambda text: use.ask_in_portal(text, own), TABLE_QUESTIONS[3])


def checking(use: Use, text: str) -> Figures:
    sentences = re.findall(r"(?<=\. )[A-Z][^.|\n]{60,200}\.", text)
    use.api.post("/check", text=sentences.pop())  # Loads the entailment model.
    (path := use.server.data_dir / "sentence.txt").write_text(sentences.pop())
    yield (
        "Check a sentence, portal",
        use.timed(lambda _: use.submit("/check/sentence", sentence=sentences[0])),
    )
    yield "Check a sentence, API", use.timed(lambda _: use.api.post("/check", text=sentences[1]))
    yield "Check a sentence, command", use.timed(lambda _: use.server.command("check", str(path)))


def print_idle_memory(server: Server, when: str, after: float = READERS_GONE) -> None:
    time.sleep(after)
    found = Processes(server)
    print_header(f"{after:.0f} s after {when}", "Web", "Worker", "Readers", "Postgres", "All")
    groups = found.web(), found.workers(), found.readers(), found.postgres(), found.all()
    print_row(["MB", *(round(megabytes(group)) for group in groups)])


def main() -> None:
    shared = argument_parser(__doc__).parse_args().shared
    metrics = shared.tool("metrics")
    page = max(shared.files_of("everyday/clef").values(), key=lambda path: path.stat().st_size)
    filings = metrics.documents_in(shared.data / "filings", FIVE_FILINGS)
    with serving(settings=QUIET | {"DJANGO_SUPERUSER_PASSWORD": PASSWORD}) as server:
        print_idle_memory(server, "the start", after=10)
        use = Use(shared, server)
        for size, name, files, rows in (
            ("Small", "everyday/clef", [page], 20),
            ("Large", "filings", filings, 20_000),
        ):
            asked = [
                row["question"] for row in metrics.read_questions(shared.data / name / "questions.jsonl")
            ]
            print_header(size, "CPU and wall seconds")
            for figures in on_documents(use, files, asked), on_a_sheet(use, rows):
                for row in figures:
                    print_row(row)
        print_idle_memory(server, "questions")
        print_header("All documents", "CPU and wall seconds")
        for row in checking(use, page.read_text()):
            print_row(row)
        print_row(["A key, command", use.timed(lambda _: server.new_key())])
        print_idle_memory(server, "checks")


if __name__ == "__main__":
    main()
