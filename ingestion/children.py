"""Runs parsers in child processes with a time and a memory limit, so that a bad file fails alone."""

import atexit
import logging
import multiprocessing
import os
import queue
import resource
import sys
import threading
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from pebble import ProcessExpired, ProcessPool

from ingestion.errors import ReaderCrashed, ReadingTimedOut

MEMORY_BYTES = 4 * 2**30
TASKS_PER_CHILD = 200  # Parsers leak, and Python seldom gives memory back.

Result = TypeVar("Result")


class Children:
    """Each child has a pool of its own, so that killing one cannot disturb another."""

    def __init__(self, count: int, niceness: int = 0) -> None:
        self.count, self._niceness = count, niceness
        self._pools: list[ProcessPool] = []
        # Last in, first out: a second child starts only when two are needed at once.
        self._idle: queue.LifoQueue[ProcessPool] = queue.LifoQueue()
        for _ in range(count):
            self._idle.put(self._new_pool())
        atexit.register(self.stop)

    def run(self, seconds: float, function: Callable[..., Result], *arguments: Any) -> Result:
        """Waits for a free child. The time limit starts when the child does."""
        pool = self._idle.get()
        try:
            return pool.schedule(function, arguments, timeout=seconds).result()
        except TimeoutError as error:
            raise ReadingTimedOut from error
        except (ProcessExpired, MemoryError) as error:
            raise ReaderCrashed from error
        except BrokenProcessPool:
            self._pools.remove(pool)
            pool = self._new_pool()
            raise
        finally:
            self._idle.put(pool)

    def stop(self) -> None:
        for pool in self._pools:
            pool.stop()
            pool.join()

    def _new_pool(self) -> ProcessPool:
        # Forking would copy the parent's threads' locks and its database connections.
        context: Any = multiprocessing.get_context("spawn")
        pool = ProcessPool(1, TASKS_PER_CHILD, _limit_child, (self._niceness,), context)
        self._pools.append(pool)
        return pool


def _limit_child(niceness: int) -> None:
    os.nice(niceness)
    os.dup2(2, 1)  # What a parser prints must not end up in a command's results.
    logging.disable(logging.WARNING)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    if sys.platform == "linux":  # macOS accepts no such limit.
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
