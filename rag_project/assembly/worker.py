"""The worker process: one Procrastinate worker for each queue, so that no kind of job starves another."""

import asyncio
import datetime
import logging
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psycopg
from django.conf import settings
from django.db import connection
from django.utils import timezone
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateWorker
from procrastinate.contrib.django.utils import connector_params
from procrastinate.jobs import DeleteJobCondition
from procrastinate.worker import Worker

from ingestion import jobs, pipeline
from ingestion.index import backfill
from rag_project.foundation.workers import HEARTBEAT_SECONDS, STALLED_SECONDS, reclaim_stalled_jobs


def any_worker_is_running() -> bool:
    recently = timezone.now() - datetime.timedelta(seconds=2 * HEARTBEAT_SECONDS)
    return ProcrastinateWorker.objects.filter(last_heartbeat__gt=recently).exists()


def run_worker() -> None:
    app.perform_import_paths()
    backfill.resume()
    connection.close()
    pipeline.warm_up()
    with app.replace_connector(app.connector.get_worker_connector()):  # type: ignore[attr-defined]
        asyncio.run(_work())


async def _work() -> None:
    # One reading job more than there are cores, so that a small file never waits for long ones to end.
    slots = {
        jobs.READING: min(settings.CORES, 8) + 1,
        jobs.EMBEDDING: 2,
        jobs.LONG_RUNNING: 3,
        jobs.UPKEEP: 1,
    }
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    loop.set_default_executor(ThreadPoolExecutor(sum(slots.values()) + 2))
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stop.set)
    async with app.open_async():
        workers = [_worker(queue, count) for queue, count in slots.items()]
        duties = [stop.wait(), _reclaim_forever(), *(worker.run() for worker in workers)]
        done, _ = await asyncio.wait(map(asyncio.ensure_future, duties), return_when=asyncio.FIRST_COMPLETED)
        try:
            done.pop().result()
            _hand_back(workers)
        except Exception:
            logging.getLogger(__name__).exception("The worker stopped.")
        # Threads in the middle of a job cannot be stopped, and every job is safe to run again.
        os._exit(0 if stop.is_set() else 1)


def _worker(queue: str, concurrency: int) -> Worker:
    return Worker(
        app,
        queues=[queue],
        name=queue,
        concurrency=concurrency,
        install_signal_handlers=False,
        delete_jobs=DeleteJobCondition.ALWAYS,
        fetch_job_polling_interval=1,
        update_heartbeat_interval=HEARTBEAT_SECONDS,
        stalled_worker_timeout=STALLED_SECONDS,
    )


async def _reclaim_forever() -> None:
    while True:
        await reclaim_stalled_jobs()
        await asyncio.sleep(HEARTBEAT_SECONDS)


def _hand_back(workers: list[Worker]) -> None:
    """Running jobs return to the queue at once, and a stop does not count as one of their attempts.

    This blocks the event loop on purpose, so that no worker takes another job meanwhile.
    """
    ids = [worker.worker_id for worker in workers]
    with psycopg.connect(**connector_params("default")) as direct:
        direct.execute(
            "UPDATE procrastinate_jobs SET status = 'todo' WHERE status = 'doing' AND worker_id = ANY(%s)",
            [ids],
        )
        direct.execute("DELETE FROM procrastinate_workers WHERE id = ANY(%s)", [ids])
