"""A whole team asks at once while documents are imported: errors, answers per second, search time and memory.

python -m benchmarks.stress.load SHARED [--minutes 5] [--corpus filings] [--people 50]

The corpus is asked about in one collection, and imported again and again into new ones. Memory needs Linux.
"""

import itertools
import json
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import psycopg

from benchmarks.product import Server, serving
from benchmarks.shared import QUESTION_SETS, Shared, argument_parser, print_header, print_row
from benchmarks.stress.crowd import Call, Crowd, Questions
from benchmarks.stress.faults import QUIET
from benchmarks.stress.processes import Processes
from benchmarks.stress.traffic import repeating
from foundation.admission import MOST_WAITING
from foundation.database import embedded_postgres
from ingestion.sandbox import pool

BACKLOG = 12  # Files that the import keeps unread, so that the readers never rest.
MOST_GROWTH = 0.05
PROGRESS = "SELECT (SELECT count(*) FROM ingestion_chunk), (SELECT count(*) FROM ingestion_embedding)"
UNREAD = "SELECT count(*) FROM ingestion_version WHERE status IN ('queued', 'reading')"


class Figure(NamedTuple):
    name: str
    value: str
    target: str = ""
    is_met: bool = True


class Sample(NamedTuple):
    web_megabytes: float
    megabytes: float
    chunks: int
    vectors: int


class Run:
    def __init__(self, server: Server, shared: Shared, corpus: str) -> None:
        score, key = shared.tool("score"), server.new_key()
        self._product, self._processes = score.Product(server.url, key), Processes(server)
        self._database = embedded_postgres.EmbeddedPostgres(server.data_dir.resolve())
        collection, files = self._product.new_collection("Asked"), shared.files_of(corpus)
        score.ingest(self._product, collection, files)
        self._imported_at = time.monotonic()
        lines = (shared.folder_of(corpus) / "questions.jsonl").read_text("utf-8").splitlines()
        self._crowd = Crowd(
            server, key, collection, Questions([json.loads(one)["question"] for one in lines])
        )
        self._imports = self._endless(files)

    def figures(self, people: int, seconds: float) -> Iterator[Figure]:
        self._crowd.ask(people=4, seconds=seconds / 30)
        searches, pause = self._crowd.search_alone(seconds / 5), seconds / 40
        with repeating(self._sample, pause=pause):  # Its cost must not count against the import.
            answers = self._crowd.ask(people, seconds / 2)
        yield from _refusals(self._crowd.ask(MOST_WAITING + 40, seconds / 30))
        time.sleep(max(0, self._imported_at + 1.25 * pool.IDLE_SECONDS - time.monotonic()))
        idle = self._sample().megabytes
        yield Figure("Idle memory, after an import and a crowd", f"{idle:.0f} MB", "under 1,500", idle < 1500)

        self._import_more()
        samples: list[Sample] = []
        with repeating(self._import_more, pause=1):
            busy_searches = self._crowd.search_alone(seconds / 5)
            with repeating(lambda: samples.append(self._sample()), pause=pause):
                busy_answers = self._crowd.ask(people, seconds)

        failed = Counter(c.outcome for c in (*searches, *answers, *busy_searches, *busy_answers))
        count = failed.pop("ok", 0)
        yield Figure("Errors and 503s", f"{dict(failed) or 0}, beside {count} good calls", "none", not failed)
        before, after = _median(searches), _median(busy_searches)
        times = f"{before * 1000:.0f} and {after * 1000:.0f} ms: {after / before:.2f}×"
        yield Figure("One person's median search, idle and importing", times, "1.5×", after <= 1.5 * before)
        before, after = _rate(answers), _rate(busy_answers)
        rates = f"{before:.1f} and {after:.1f}: {after / before:.0%}"
        yield Figure(
            f"Answers per second to {people}, idle and importing", rates, "80%", after >= 0.8 * before
        )
        yield Figure(
            "Median wait for those answers", f"{_median(answers):.1f} and {_median(busy_answers):.1f} s"
        )
        yield from _meanwhile(samples)

    def _endless(self, files: dict[str, Path]) -> Iterator[tuple[str, str, Path]]:
        """Vectors are reused only within a collection."""
        for _ in itertools.count():
            collection = self._product.new_collection("Imported")
            yield from ((collection, name, path) for name, path in files.items())

    def _import_more(self) -> None:
        for collection, name, path in itertools.islice(self._imports, max(0, BACKLOG - self._row(UNREAD)[0])):
            self._product.upload(collection, name, path.read_bytes())

    def _sample(self) -> Sample:
        return Sample(
            megabytes(self._processes.web()), megabytes(self._processes.all()), *self._row(PROGRESS)
        )

    def _row(self, query: Any) -> Any:
        names: dict[str, Any] = {"user": embedded_postgres.USER, "dbname": embedded_postgres.DATABASE}
        with psycopg.connect(host=str(self._database.socket_folder), port=5432, **names) as direct:
            return direct.execute(query).fetchone()


def _refusals(calls: list[Call]) -> Iterator[Figure]:
    refused = [call for call in calls if call.outcome == "busy"]
    failed = sum(call.outcome not in ("ok", "busy") for call in calls)
    wait = _median(refused) if refused else 0
    value = f"{len(refused)} refused, in {wait * 1000:.0f} ms (median); {failed} other errors"
    yield Figure(f"Beyond {MOST_WAITING} waiting", value, "a 503 within 1 s", 0 < wait < 1 and not failed)


def _meanwhile(samples: list[Sample]) -> Iterator[Figure]:
    """The first quarter is left for buffers to fill."""
    first, middle, last, quarter = samples[0], samples[len(samples) // 2], samples[-1], len(samples) // 4
    done = f"{last.chunks - first.chunks} chunks, {last.vectors - first.vectors} vectors"
    advances = first.chunks + first.vectors < middle.chunks + middle.vectors < last.chunks + last.vectors
    yield Figure("Imported meanwhile", done, "some in each half", advances)
    for name, field in (("the web process", "web_megabytes"), ("everything", "megabytes")):
        early, late = (
            statistics.median(getattr(sample, field) for sample in part)
            for part in (samples[quarter : 2 * quarter], samples[-quarter:])
        )
        is_level = late <= early * (1 + MOST_GROWTH)
        value = f"{early:.0f} and {late:.0f} MB"
        yield Figure(
            f"Memory of {name}, second and last quarter", value, f"within {MOST_GROWTH:.0%}", is_level
        )


def _median(calls: list[Call]) -> float:
    return statistics.median(call.seconds for call in calls)


def _rate(calls: list[Call]) -> float:
    seconds = max(call.ended for call in calls) - min(call.ended - call.seconds for call in calls)
    return sum(call.outcome == "ok" for call in calls) / seconds


def megabytes(processes: list[psutil.Process]) -> float:
    """PSS, which counts once what the processes share."""
    total = 0
    for process in set(processes):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 1e6


def main() -> bool:
    parser = argument_parser(__doc__)
    parser.add_argument("--minutes", type=float, default=5, help="of asking during the import")
    parser.add_argument("--corpus", choices=QUESTION_SETS, default="filings")
    parser.add_argument("--people", type=int, default=50)
    options, all_met = parser.parse_args(), True
    with serving(settings=QUIET) as server:
        run = Run(server, options.shared, options.corpus)
        print_header("Figure", "Measured", "Target", "Met")
        for figure in run.figures(options.people, options.minutes * 60):
            print_row([*figure[:3], figure.target and ("yes" if figure.is_met else "no")])
            all_met &= figure.is_met
    return all_met


if __name__ == "__main__":
    sys.exit(not main())
