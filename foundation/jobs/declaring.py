"""Declares background jobs, and lets one know that it should stop.

Queues, dead letters and exports store a job by its name, so a name stays when its function moves.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from django.db import connection
from django.utils.module_loading import autodiscover_modules
from procrastinate.contrib.django import app
from procrastinate.jobs import Job

from foundation.errors import FootnoteError
from foundation.jobs import leases


class Stopped(BaseException):
    """The job was cancelled, or another worker has taken it over. No handler of errors may swallow this."""


class _Run(NamedTuple):
    job: Job
    is_cancelled: Callable[[], bool]


_failure_handlers: dict[str, Callable[..., None]] = {}
_run: ContextVar[_Run | None] = ContextVar("run", default=None)


def job(
    name: str,
    on_failure: Callable[..., None] = lambda error, **arguments: None,
) -> Callable[[Callable[..., None]], Any]:
    """Registers a job. `on_failure` gets the error and the job's arguments when the job gives up."""

    def register(function: Callable[..., None]) -> Any:
        _failure_handlers[name] = on_failure
        return app.task(name=name)(function)

    return register


def periodic(name: str, cron: str, queue: str) -> Callable[[Callable[[], None]], Any]:
    """Registers a job that one worker runs on a schedule. A run that is still waiting stands for the next."""

    def register(function: Callable[[], None]) -> Any:
        task = app.task(name=name, queue=queue, lock=name, queueing_lock=name)(lambda timestamp: function())
        return app.periodic(cron=cron)(task)

    return register


def load_jobs() -> None:
    """Queueing one takes only its name. Running or ending one takes its code."""
    autodiscover_modules("tasks")


def handle_failure(failed: Job, error: FootnoteError) -> None:
    load_jobs()
    if handler := _failure_handlers.get(failed.task_name):
        handler(error, **failed.task_kwargs)


@contextmanager
def running(current: Job, is_cancelled: Callable[[], bool]) -> Iterator[None]:
    """A job that is cancelled stops at its next query, which also rolls back its open transaction."""
    has_stopped = False

    def stop_once(execute: Callable[..., Any], *query: Any) -> Any:
        nonlocal has_stopped
        if not has_stopped and is_cancelled():
            has_stopped = True  # Cleaning up takes queries too.
            raise Stopped
        return execute(*query)

    token = _run.set(_Run(current, is_cancelled))
    try:
        with connection.execute_wrapper(stop_once):
            yield
    finally:
        _run.reset(token)


def cancellation_check() -> Callable[[], None]:
    """For long work without queries. Any thread may call what this returns."""
    run = _run.get()

    def check() -> None:
        if run and run.is_cancelled():
            raise Stopped

    return check


def end_with_transaction() -> None:
    """Ends the running job in the open transaction, which therefore commits once, and only for its holder."""
    if (run := _run.get()) and not leases.end(run.job, unless_cancelled=True):
        raise Stopped
