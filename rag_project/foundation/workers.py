"""Background jobs: when one is tried again, when it gives up, and who picks up after a dead worker."""

import functools
import logging
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from typing import Any

import django.db
from asgiref.sync import sync_to_async
from procrastinate import BaseRetryStrategy, RetryDecision
from procrastinate.contrib.django import app
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job, Status

from rag_project.foundation.errors import FootnoteError, InternalError

UPKEEP = "upkeep"  # The queue of short periodic jobs, which must not wait for any of the others.
MOST_ATTEMPTS = 5
HEARTBEAT_SECONDS = 3
STALLED_SECONDS = 20

logger = logging.getLogger(__name__)
_failure_handlers: dict[str, Callable[..., None]] = {}


class JobInterrupted(FootnoteError):
    code = "interrupted"
    status = 500
    default_message = f"The worker stopped {MOST_ATTEMPTS} times on this. Check its memory, and try again."


class _RetryPassingFaults(BaseRetryStrategy):
    """Sees only the faults that `job` lets through."""

    def get_retry_decision(self, *, exception: BaseException, job: Job) -> RetryDecision | None:
        return (
            RetryDecision(retry_in={"seconds": 2 * 3**job.attempts}) if job.attempts < MOST_ATTEMPTS else None
        )


def job(
    on_failure: Callable[..., None] = lambda error, **arguments: None,
) -> Callable[[Callable[..., None]], Any]:
    """Registers a job. `on_failure` gets the error and the job's arguments when the job gives up."""

    def register(function: Callable[..., None]) -> Any:
        name = f"{function.__module__}.{function.__name__}"
        _failure_handlers[name] = on_failure

        @functools.wraps(function)
        def run(context: Any = None, **arguments: Any) -> None:
            try:
                function(**arguments)
            except Exception as error:
                if _may_pass(error) and context and context.job.attempts + 1 < MOST_ATTEMPTS:
                    raise
                if not isinstance(error, FootnoteError):
                    logger.exception("The job %s failed.", name)
                on_failure(error if isinstance(error, FootnoteError) else InternalError(), **arguments)

        return app.task(name=name, pass_context=True, retry=_RetryPassingFaults())(run)

    return register


def periodic(cron: str, queue: str) -> Callable[[Callable[[], None]], Any]:
    """Registers a job that one worker runs on a schedule. A run that is still waiting stands for the next."""

    def register(function: Callable[[], None]) -> Any:
        name = f"{function.__module__}.{function.__name__}"
        task = app.task(name=name, queue=queue, queueing_lock=name)(lambda timestamp: function())
        return app.periodic(cron=cron)(task)

    return register


def _may_pass(error: Exception) -> bool:
    if isinstance(error, FootnoteError):
        return error.retryable
    return isinstance(error, django.db.OperationalError | django.db.InterfaceError | OSError | BrokenExecutor)


async def reclaim_stalled_jobs() -> None:
    """Procrastinate leaves a dead worker's jobs as they are, and would retry them without end."""
    manager = app.job_manager
    for stalled in await manager.get_stalled_jobs(seconds_since_heartbeat=STALLED_SECONDS):
        with suppress(ConnectorException):  # Another worker was quicker.
            if stalled.attempts + 1 < MOST_ATTEMPTS:
                await manager.retry_job(stalled)
            else:
                await sync_to_async(_give_up)(stalled)
                await manager.finish_job(stalled, Status.FAILED, delete_job=True)


def _give_up(stalled: Job) -> None:
    if handler := _failure_handlers.get(stalled.task_name):
        handler(JobInterrupted(), **stalled.task_kwargs)
    django.db.close_old_connections()
