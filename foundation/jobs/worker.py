"""The worker process: one Procrastinate worker for each lane, so that no kind of job starves another."""

import asyncio
import datetime
import logging
import math
import os
import signal
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import psycopg
from django.conf import settings
from django.db import connection
from procrastinate import App, JobContext, PsycopgConnector
from procrastinate.contrib.django import app
from procrastinate.contrib.django.db_cleanup import close_db_connections
from procrastinate.contrib.django.utils import connector_params
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager
from procrastinate.worker import Worker

from foundation import jobs
from foundation.database.connection import connect_directly
from foundation.errors import SetupError
from foundation.jobs import full_disk, leases
from foundation.jobs.declaring import load_jobs
from foundation.jobs.heartbeats import HEARTBEAT_SECONDS, STALLED_SECONDS, live_workers
from foundation.jobs.running import FREE_OUTAGES, Runner
from foundation.outages import DatabaseUnavailable, explained

# A periodic job whose time came while no worker ran is made up for.
LONGEST_CATCH_UP = datetime.timedelta(days=7)

logger = logging.getLogger(__name__)


def run_worker(runner: Runner, prepare: Callable[[], None], heartbeat_file: Path | None) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:  # The readers that it had before it started afresh.
            pass
    for handler in logging.root.handlers:
        handler.addFilter(_is_news)
    load_jobs()
    prepare()
    asyncio.run(_work(runner, heartbeat_file))


def _is_news(record: logging.LogRecord) -> bool:
    """Each lane would report a lost database, twice and with a traceback. One line says it for all."""
    error = record.exc_info[1] if record.exc_info and record.name.startswith("procrastinate") else None
    return not (isinstance(error, Exception) and isinstance(explained(error), DatabaseUnavailable))


def _slots() -> dict[tuple[str, ...], int]:
    """How many jobs run at once, by the lanes that they are taken from."""
    return {
        (jobs.READING,): 3,
        (jobs.EMBEDDING,): 2,
        # One more than there are cores, so that they stay busy while a job publishes.
        tuple(jobs.lanes(jobs.READING)): min(settings.CORES, 8) + 1,
        tuple(jobs.lanes(jobs.EMBEDDING)): 2,
        (jobs.LONG_RUNNING,): 3,
        (jobs.UPKEEP,): 1,
    }


class _Manager(JobManager):
    """Procrastinate would end a job whoever holds it, and would leave it running for good if that failed."""

    def __init__(self, connector: Any) -> None:
        super().__init__(connector)
        self.has_failed = asyncio.Event()

    async def finish_job(self, job: Job, status: Status, delete_job: bool) -> None:
        # A job fails here only if its failure could not be stored. Without a worker, it is reclaimed.
        ending: Any = (
            f"DELETE FROM procrastinate_jobs WHERE {leases.HELD}"
            if status is Status.SUCCEEDED
            else f"UPDATE procrastinate_jobs SET worker_id = NULL WHERE {leases.HELD}"
        )
        try:
            await self.connector.execute_query_async(ending, **leases.lease_of(job))
        except Exception:
            self.has_failed.set()


async def _work(runner: Runner, heartbeat_file: Path | None) -> NoReturn:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    loop.set_default_executor(ThreadPoolExecutor(sum(_slots().values()) + 2))
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stop.set)
    # An app of its own, so that what jobs queue through Django's app commits with their transactions.
    connector = PsycopgConnector(kwargs=connector_params(), configure=_commit_each_statement)
    own = App(connector=connector, periodic_defaults={"max_delay": LONGEST_CATCH_UP.total_seconds()})
    own.job_manager = manager = _Manager(connector)
    own.tasks, own.periodic_registry = app.tasks, app.periodic_registry
    workers = [_worker(own, runner, lanes, count) for lanes, count in _slots().items()]
    try:
        await own.open_async()
        watch = _watch(runner, workers, heartbeat_file)
        duties = [stop.wait(), manager.has_failed.wait(), watch, *(w.run() for w in workers)]
        done, _ = await asyncio.wait(map(asyncio.ensure_future, duties), return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    except Exception as error:
        logger.warning("The worker has lost hold of its jobs: %s", error.__cause__ or error)
    # The loop is blocked from here on, so no job is taken. Those that run are safe to run again.
    ids = [worker.worker_id for worker in workers]
    if stop.is_set():
        _leave(ids)
    _start_afresh(ids)


async def _commit_each_statement(pooled: psycopg.AsyncConnection) -> None:
    """An open transaction would keep its locks while the loop is blocked, and so keep the worker from leaving."""
    await pooled.set_autocommit(True)


def _worker(own: App, runner: Runner, lanes: tuple[str, ...], concurrency: int) -> Worker:
    return Worker(
        own,
        queues=list(lanes),
        name=lanes[-1],
        concurrency=concurrency,
        install_signal_handlers=False,
        fetch_job_polling_interval=1,
        update_heartbeat_interval=HEARTBEAT_SECONDS,
        stalled_worker_timeout=STALLED_SECONDS,
        task_middleware=[close_db_connections, partial(_run_job, runner)],
    )


def _run_job(runner: Runner, call: Callable[[], None], context: JobContext, worker: Worker) -> None:
    runner.run(context.job, call, context.should_abort)


async def _watch(runner: Runner, workers: list[Worker], heartbeat_file: Path | None) -> None:
    """Ends once one of the workers has been taken for dead."""
    while True:
        await asyncio.sleep(HEARTBEAT_SECONDS)
        if not await asyncio.to_thread(_look_around, runner, [w.worker_id for w in workers if w.worker_id]):
            return
        if heartbeat_file:
            with suppress(OSError):  # A file that stays old says enough.
                heartbeat_file.touch()


def _look_around(runner: Runner, ids: list[int]) -> bool:
    try:
        if live_workers().filter(id__in=ids).count() < len(ids):
            return False
        runner.reclaim_stalled_jobs()
        full_disk.update_alert()
        return True
    finally:
        connection.close()


def _leave(ids: list[int | None]) -> NoReturn:
    with suppress(SetupError, psycopg.Error):
        _hand_back(ids)
    if settings.EMBEDDED_DATABASE:
        settings.EMBEDDED_DATABASE.leave()
    os._exit(0)  # Threads in the middle of a job cannot be stopped.


def _start_afresh(ids: list[int | None]) -> NoReturn:
    """Replaces this process, once the database is back. A worker thus needs nobody to supervise it."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    logger.warning("The worker starts afresh as soon as the database answers.")
    while True:
        time.sleep(1)
        with suppress(SetupError, OSError, psycopg.Error):
            if settings.EMBEDDED_DATABASE:
                settings.EMBEDDED_DATABASE.start()
            _hand_back(ids, FREE_OUTAGES)
            os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


def _hand_back(ids: list[int | None], most_times: float = math.inf) -> None:
    """Uses up no attempt. The jobs that stay are left without a worker, and so are reclaimed at once.

    Those are the periodic, the cancelled, and any that has gone back for nothing `most_times` already.
    """
    with connect_directly() as direct:
        direct.execute(
            """
            UPDATE procrastinate_jobs AS job SET status = 'todo' WHERE status = 'doing'
                AND worker_id = ANY(%s::bigint[]) AND queueing_lock IS NULL AND NOT abort_requested
                AND (
                    SELECT count(*) FROM procrastinate_events WHERE job_id = job.id AND type = 'deferred_for_retry'
                ) - attempts < %s
            """,
            [ids, most_times],
        )
        direct.execute("DELETE FROM procrastinate_workers WHERE id = ANY(%s::bigint[])", [ids])
