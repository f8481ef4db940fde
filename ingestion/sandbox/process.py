"""One child process, and the watch over the task that it runs."""

import gc
import logging
import multiprocessing
import os
import pickle
import resource
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import psutil

from foundation.logs import LogLines
from foundation.outages import DiskFull, is_out_of_space
from ingestion.errors import ReaderCrashed, ReadingTimedOut

MEMORY_BYTES = 4 * 2**30
TASKS_PER_CHILD = 200  # Parsers leak, and Python seldom gives memory back.
OBJECTS_BETWEEN_COLLECTIONS = 50_000  # A page makes thousands, with few cycles among them.
HUNG_SECONDS = 30  # Without any use of the CPU.


class Killed(ReaderCrashed):
    """From outside, perhaps for memory that others used. The file may be sound."""

    retryable = True


class Hung(ReadingTimedOut):
    pass


class Child:
    def __init__(self, niceness: int) -> None:
        # Forking would copy the parent's threads' locks and its database connections.
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, niceness), daemon=True)
        self._process.start()
        theirs.close()
        # Sending to a child that hangs blocks as well, so the watch needs a thread to itself.
        self._messenger = ThreadPoolExecutor(1)
        self._tasks_left = TASKS_PER_CHILD

    def is_fit(self) -> bool:
        return self._tasks_left > 0 and self._process.is_alive()

    def run(self, seconds: float, task: Callable[[], Any], check: Callable[[], None]) -> Any:
        """`check` is called each second, and what it raises ends the task."""
        self._tasks_left -= 1
        try:
            reply = self._messenger.submit(self._exchange, task)
            self._watch(reply, seconds, check)
            result, error = reply.result()
        except (EOFError, OSError) as lost:
            self._process.join(1)
            self.stop()
            # On a busy machine it may not have ended yet, and nothing then speaks against the file.
            was_killed = self._process.exitcode in (None, -signal.SIGKILL, -signal.SIGTERM)
            raise (Killed if was_killed else ReaderCrashed) from lost
        except BaseException:
            self.stop()
            raise
        if error:
            raise ReaderCrashed() if isinstance(error, MemoryError) else error
        return result

    def stop(self) -> None:
        self._tasks_left = 0
        for process in self._family():
            with suppress(psutil.Error):
                process.kill()
        self._process.join(1)
        self._messenger.shutdown(wait=False)

    def _exchange(self, task: Callable[[], Any]) -> Any:
        self._pipe.send(task)
        return self._pipe.recv()

    def _watch(self, reply: Future, seconds: float, check: Callable[[], None]) -> None:
        """Counts its own turns and not the clock, which runs on while a machine sleeps."""
        turns, last_busy, used = 0, 0, -1.0
        while not wait([reply], timeout=1).done:
            check()
            turns += 1
            if (now := self._cpu_seconds()) != used:
                last_busy, used = turns, now
            if turns >= seconds:
                raise ReadingTimedOut
            if turns - last_busy >= HUNG_SECONDS:
                raise Hung

    def _cpu_seconds(self) -> float:
        total = 0.0
        for process in self._family():
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
        return total

    def _family(self) -> list[psutil.Process]:
        """With the programs that it has started, such as Tesseract."""
        with suppress(psutil.Error):
            if self._process.is_alive():
                process = psutil.Process(self._process.pid)
                return [process, *process.children(recursive=True)]
        return []


def _serve(pipe: Connection, niceness: int) -> None:
    _limit(niceness)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_outcome(pipe.recv_bytes()))


def _outcome(packed_task: bytes) -> tuple[Any, Exception | None]:
    try:
        return pickle.loads(packed_task)(), None
    except Exception as error:
        error.add_note(traceback.format_exc())  # Neither the traceback nor the cause crosses the pipe.
        return None, DiskFull() if is_out_of_space(error) else error


def _limit(niceness: int) -> None:
    os.nice(niceness)
    os.dup2(2, 1)  # What a parser prints must not end up in a command's results.
    logging.disable(logging.WARNING)
    logging.basicConfig()
    logging.root.handlers[0].setFormatter(LogLines())
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent.
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    if sys.platform == "linux":  # macOS accepts no such limit.
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
