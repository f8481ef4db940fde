"""Breaks a running server in several ways, and checks that it recovers by itself with nothing lost.

    python -m benchmarks.stress.faults [--kills 100] [--only kills ...]

The full disk is a real one: a small tmpfs that only this run can see, which needs Linux and `unshare`.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from benchmarks.product import Server, serving
from benchmarks.shared import print_header, print_row
from benchmarks.stress.processes import Processes, is_alive, send, wait_for, wait_until_gone
from benchmarks.stress.traffic import EDITIONS, OUTAGE, Api, Library, Races, repeating, upload_form

# Quick to compute, and its vectors have another size than the default's.
OTHER_EMBEDDER = "google/bert_uncased_L-2_H-128_A-2"
VICTIMS = ["reader", "worker", "postgres", "web", "reader", "worker", "reader"]
LONGEST_PAUSE_SECONDS = 0.6
QUIET = {"RAG_LOG_LEVEL": "warning"}
SMALL_DISK = "600m"


class Outcome(NamedTuple):
    summary: str
    faults: list[str]


class Trial:
    """Each scenario works in a collection of its own, and ends with the same checks."""

    def __init__(self, server: Server) -> None:
        self.server, self.api, self.processes = server, Api(server), Processes(server)
        library = Library(self.api)
        library.fill(EDITIONS)
        library.settle()
        self.calm = {number: library.chunks(id) for id, number in library.documents.values()}
        assert all(self.calm.values())

    def kills(self, count: int) -> Outcome:
        library, killed = Library(self.api), Counter[str]()
        with self.processes.second_worker(), repeating(self.processes.revive_second_worker):
            with repeating(library.change, library.search, Races(library).run):
                while killed.total() < count:
                    self._kill_during_work(victim := VICTIMS[killed.total() % len(VICTIMS)])
                    killed[victim] += 1
                wait_for(lambda: library.counts["searches"], "a search that finds its document")
            return self._outcome(library, f"Killed: {_listed(killed)}", OUTAGE)

    def _kill_during_work(self, victim: str) -> None:
        find = {
            "reader": self.processes.readers,
            "worker": self.processes.workers,
            "web": self.processes.web,
            # Half the time the postmaster, and otherwise a process whose death makes it recover.
            "postgres": lambda: self.processes.postgres()[: random.choice([1, None])],
        }[victim]
        # Otherwise most kills would hit a process that is still starting.
        published = self._published()
        wait_for(lambda: self._published() != published, "the work to go on")
        time.sleep(random.uniform(0, LONGEST_PAUSE_SECONDS))
        send(signal.SIGKILL, [random.choice(wait_for(find, f"a {victim} process"))])

    def _published(self) -> int:
        return self.api.get("/overview")["last_hour"]["files"]

    def database_restart(self) -> Outcome:
        library = Library(self.api)
        with repeating(library.change, library.search):
            wait_for(lambda: library.counts["searches"], "a search that finds its document")
            postmaster, searches = self.processes.postgres()[0], library.counts["searches"]
            send(signal.SIGINT, [postmaster])  # What `pg_ctl stop` sends.
            wait_until_gone([postmaster])
            wait_for(lambda: library.counts["searches"] > searches + 1, "searches to work again")
        return self._outcome(library, "Stopped once", OUTAGE)

    def hung_reader(self) -> Outcome:
        library = Library(self.api)
        stopped = wait_for(self.processes.readers, "a reader")
        send(signal.SIGSTOP, stopped)
        library.fill(EDITIONS)
        library.settle()
        ended = sum(not is_alive(reader) for reader in stopped)
        send(signal.SIGCONT, stopped)
        if not ended:
            library.faults.append("No hung reader was ended.")
        return self._outcome(library, f"Readers frozen: {len(stopped)}, replaced: {ended}")

    def model_change(self, documents: int = 3 * EDITIONS) -> Outcome:
        library = Library(self.api)
        library.fill(documents)
        library.settle()

        def ask() -> None:
            """The question shares no word with the documents, so only vectors can answer it."""
            found = self.api.post("/search", query="Which machines were examined?", collections=[library.id])
            library.counts["searches"] += 1
            if not found["passages"]:
                library.faults.append("A search came back empty.")

        with repeating(ask, pause=0.02):
            change = self.api.post(f"/collections/{library.id}/embedder", model=OTHER_EMBEDDER)
            states = [self._end_of(change)]
            states.append(self._end_of(self.api.post(f"/rebuilds/{change['id']}/rollback")))
        if states != ["done", "done"]:
            library.faults.append(f"The change and its rollback ended as {states}.")
        return self._outcome(library, "Changed and rolled back")

    def _end_of(self, rebuild: dict[str, object]) -> str:
        wait_for(lambda: self.api.get(f"/rebuilds/{rebuild['id']}")["ended_at"], "the rebuild")
        return self.api.get(f"/rebuilds/{rebuild['id']}")["state"]

    def full_disk(self) -> Outcome:
        """Only for a data folder on a disk of its own."""
        library = Library(self.api)
        library.fill(2 * EDITIONS)
        with _filled(self.server.data_dir, leaving=50 * 2**20):
            wait_for(self._disk_alert, "the alert")
            refusal = self.api.client.post(f"/collections/{library.id}/documents", **upload_form("more", 0))
            if refusal.status_code != 507:
                library.faults.append(f"An upload to the full disk got {refusal.status_code}.")
            if not self.api.post("/search", query="inspection")["passages"]:
                library.faults.append("Nothing was found while the disk was full.")
            with _filled(self.server.data_dir, leaving=0):
                send(signal.SIGKILL, self.processes.postgres()[:1])  # It has no room to start again.
                time.sleep(8)
        library.fill(1)
        wait_for(lambda: not self._disk_alert(), "the alert to clear")
        return self._outcome(library, "Filled to its last byte", OUTAGE)

    def _disk_alert(self) -> bool:
        return any("disk is full" in alert["message"] for alert in self.api.get("/alerts")["items"])

    def _outcome(self, library: Library, summary: str, *allowed_errors: str) -> Outcome:
        faults = library.audit(self.calm)
        findings = self.api.get("/doctor")["items"]
        faults += [f"doctor: {finding['message']}" for finding in findings if finding["state"] == "fault"]
        faults += [
            f"{n} requests got {code}." for code, n in self.api.errors.items() if code not in allowed_errors
        ]
        self.api.errors.clear()
        return Outcome(f"{summary}. With {_listed(library.counts)}.", faults)


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in sorted(counts.items()))


@contextmanager
def _filled(folder: Path, leaving: int) -> Iterator[None]:
    with tempfile.TemporaryFile(dir=folder) as filler:
        with suppress(OSError):
            while (excess := shutil.disk_usage(folder).free - leaving) > 0:
                os.write(filler.fileno(), bytes(min(excess, 2**22)))
        yield


def _on_a_small_disk() -> bool:
    """Postgres refuses the root of the namespace that may mount, so a second namespace follows."""
    script = f'mount -t tmpfs -o size={SMALL_DISK} tmpfs "$0" && exec unshare --map-user=65534 --map-group=65534 "$@"'
    with tempfile.TemporaryDirectory(prefix="footnote-") as folder:
        again = [sys.executable, "-m", "benchmarks.stress.faults", "--small-disk", folder]
        return not subprocess.call(
            ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder, *again]
        )


def _run(names: list[str], kills: int, data_dir: Path | None = None) -> bool:
    is_sound = True
    with serving(data_dir, QUIET) as server:
        trial = Trial(server)
        for name in names:
            start = time.monotonic()
            outcome = trial.kills(kills) if name == "kills" else getattr(trial, name)()
            print_row([name, outcome.summary, f"{time.monotonic() - start:.0f}", len(outcome.faults)])
            print(*outcome.faults, sep="\n", end="\n" * bool(outcome.faults), file=sys.stderr)
            is_sound &= not outcome.faults
    return is_sound


def main() -> bool:
    scenarios = ["kills", "database_restart", "hung_reader", "model_change", "full_disk"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--only", nargs="+", choices=scenarios, default=scenarios)
    parser.add_argument("--small-disk", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.small_disk:
        return _run(["full_disk"], 0, options.small_disk / "data")
    print_header("Scenario", "What happened", "Seconds", "Faults")
    usual = [name for name in options.only if name != "full_disk"]
    verdicts = [
        not usual or _run(usual, options.kills),
        "full_disk" not in options.only or _on_a_small_disk(),
    ]
    return all(verdicts)


if __name__ == "__main__":
    sys.exit(not main())
