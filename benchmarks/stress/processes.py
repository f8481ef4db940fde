"""Finds the processes of a server that was started here, and no others."""

import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

import psutil

from benchmarks.product import MANAGE, Server

PATIENCE_SECONDS = 180

Result = TypeVar("Result")


def wait_for(condition: Callable[[], Result | None], what: str) -> Result:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited in vain for {what}.")
        time.sleep(0.2)
    return result


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def wait_until_gone(processes: list[psutil.Process]) -> None:
    wait_for(lambda: not any(map(is_alive, processes)), "the processes to end")


def send(number: int, processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


class Processes:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._extra_worker: subprocess.Popen[bytes] | None = None

    @contextmanager
    def second_worker(self) -> Iterator[None]:
        self._start_worker()
        try:
            yield
        finally:
            assert self._extra_worker
            self._extra_worker.terminate()
            self._extra_worker.wait()
            self._extra_worker = None

    def revive_second_worker(self) -> None:
        """As the service manager of its machine would. `serve` looks after all the others."""
        if self._extra_worker and self._extra_worker.poll() is not None:
            self._start_worker()

    def web(self) -> list[psutil.Process]:
        return _children(self._server.process.pid, "web")

    def workers(self) -> list[psutil.Process]:
        is_running = self._extra_worker and self._extra_worker.poll() is None
        extra = [psutil.Process(self._extra_worker.pid)] if self._extra_worker and is_running else []
        return _children(self._server.process.pid, "worker") + extra

    def readers(self) -> list[psutil.Process]:
        return [
            child for worker in self.workers() for child in _children(worker.pid, "--multiprocessing-fork")
        ]

    def postgres(self) -> list[psutil.Process]:
        """The postmaster comes first."""
        cluster = self._server.data_dir.resolve() / "postgres" / "18"
        with suppress(OSError, IndexError, psutil.Error):
            postmaster = psutil.Process(int((cluster / "postmaster.pid").read_text().split()[0]))
            if str(cluster) in postmaster.cmdline():
                return [postmaster, *postmaster.children()]
        return []

    def all(self) -> list[psutil.Process]:
        serve = psutil.Process(self._server.process.pid)
        return [serve, *serve.children(recursive=True), *self.postgres()]

    def _start_worker(self) -> None:
        self._extra_worker = subprocess.Popen([*MANAGE, "worker"], env=self._server.environment)


def _children(pid: int, argument: str) -> list[psutil.Process]:
    found = []
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children():
            with suppress(psutil.Error):
                found += [child] * (argument in child.cmdline())
    return found
