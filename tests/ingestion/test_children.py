import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import psutil
import pytest

from benchmarks.stress.processes import wait_for
from foundation.jobs.declaring import Stopped
from ingestion.errors import ReaderCrashed, ReadingTimedOut
from ingestion.pipeline import ingesting, page_steps
from ingestion.sandbox import process
from ingestion.sandbox.pool import Children
from ingestion.sandbox.process import MEMORY_BYTES


@pytest.mark.parametrize(
    ("seconds", "function", "argument", "error"),
    [
        (1, time.sleep, 60, ReadingTimedOut),
        (60, os._exit, 1, ReaderCrashed),
        (60, bytearray, MEMORY_BYTES, ReaderCrashed),
    ],
)
def test_a_reader_that_hangs_crashes_or_swells_fails_alone(seconds, function, argument, error):
    children = Children(1)
    with pytest.raises(error):
        children.run(seconds, function, argument)
    assert children.run(60, abs, -1) == 1
    children.stop()


@pytest.fixture
def children():
    children = Children(1)
    yield children
    children.stop()


def signal_once(mark, number):
    """Python code for a child: the first to run it gets the signal."""
    first = f"os.path.exists({str(mark)!r}) or open({str(mark)!r}, 'w') and os.kill(os.getpid(), {number:d})"
    return f"(lambda os: {first})(__import__('os'))"


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_reader_that_is_killed_or_stands_still_is_replaced(children, tmp_path, monkeypatch, number):
    monkeypatch.setattr(process, "HUNG_SECONDS", 3)
    assert children.run(60, eval, signal_once(tmp_path / "mark", number)) is True


def test_express_work_passes_a_busy_reader_and_cancelling_stops_that(children):
    is_busy, is_cancelled = threading.Event(), threading.Event()

    def check():
        is_busy.set()
        if is_cancelled.is_set():
            raise Stopped

    with ThreadPoolExecutor() as threads:
        slow = threads.submit(children.for_job(False, check).run, 600, exec, "while True: pass")
        is_busy.wait()
        assert children.for_job(True, lambda: None).run(60, abs, -1) == 1
        (grown := children.for_job(True, lambda: None)).give_way()
        waiting = threads.submit(grown.run, 60, abs, -2)
        assert not wait([waiting], timeout=0.3).done
        is_cancelled.set()
        assert isinstance(slow.exception(), Stopped) and waiting.result() == 2


def test_a_child_is_replaced_after_so_many_tasks(monkeypatch):
    monkeypatch.setattr("ingestion.sandbox.process.TASKS_PER_CHILD", 2)
    children = Children(1)
    first, second, third = (children.run(60, os.getpid) for _ in range(3))
    children.stop()
    assert first == second != third


def test_an_idle_child_leaves_and_a_busy_one_stays(monkeypatch):
    monkeypatch.setattr("ingestion.sandbox.pool.IDLE_SECONDS", 0.1)
    children = Children(1)
    first = children.run(60, eval, "__import__('time').sleep(0.5) or __import__('os').getpid()")
    wait_for(lambda: not psutil.pid_exists(first), "the child to leave")
    assert children.run(60, os.getpid) != first
    children.stop()


def test_a_reader_that_is_killed_every_time_is_a_passing_fault_and_a_crash_is_not(children):
    with pytest.raises(ReaderCrashed) as killed:
        children.run(60, signal.raise_signal, signal.SIGKILL)
    with pytest.raises(ReaderCrashed) as crashed:
        children.run(60, os._exit, 1)
    assert killed.value.retryable and not crashed.value.retryable


def test_readers_that_are_killed_while_they_warm_up_are_no_error(children, monkeypatch):
    uncaught = []
    monkeypatch.setattr(threading, "excepthook", uncaught.append)
    monkeypatch.setattr("ingestion.sandbox.pool.TRIES", 1)
    monkeypatch.setattr(ingesting, "readers", lambda: children)
    monkeypatch.setattr(page_steps, "load_parsers", partial(signal.raise_signal, signal.SIGKILL))
    ingesting.warm_up()
    wait_for(lambda: all(thread.name != "warm-up" for thread in threading.enumerate()), "the warm-up")
    assert uncaught == []
    assert children.run(60, abs, -1) == 1
