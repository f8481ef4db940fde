"""One JSON object a line, with the request's id, and with no text from a document or a question."""

import datetime
import logging
import os
import re
import traceback
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, ParamSpec

from pythonjsonlogger.json import JsonFormatter

from foundation.errors import FootnoteError

OWN_PACKAGES = (
    "rag_project",
    "operations",
    "slack_bot",
    "evaluation",
    "answers",
    "retrieval",
    "sources",
    "ingestion",
    "accounts",
    "foundation",
)
# These keep values out of a message's first line, or pass them as arguments. Parsers and SDKs quote their input.
_DISCREET_LIBRARIES = ("asyncio", "django", "procrastinate", "psycopg", "uvicorn")
_FRAME = re.compile(r'^  File "(.+\.py)", line (\d+), in (\S+)$', re.MULTILINE)

request_id: ContextVar[str] = ContextVar("request_id", default="")
Arguments = ParamSpec("Arguments")


def with_request_id(function: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """For a thread that goes on with the present request's work."""
    present = request_id.get()

    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        request_id.set(present)
        function(*args, **kwargs)

    return run


class LogLines(JsonFormatter):
    def add_fields(self, log_data: dict[str, Any], record: logging.LogRecord, message_dict: Any) -> None:
        moment = datetime.datetime.fromtimestamp(record.created, datetime.UTC)
        log_data.update(time=moment.isoformat(timespec="milliseconds"), level=record.levelname.lower())
        log_data["logger"] = record.name
        if present := request_id.get():
            log_data["request_id"] = present
        package = record.name.partition(".")[0]
        if package in OWN_PACKAGES:
            log_data["message"] = record.getMessage()
            super().add_fields(log_data, record, {})
        else:
            # Django's own template for a failed request is nothing but placeholders.
            template = "A request failed." if record.msg == "%s: %s" else str(record.msg).partition("\n")[0]
            log_data["message"] = (
                template if package in _DISCREET_LIBRARIES else "A library's message is left out."
            )
            log_data["source"] = f"{record.pathname}:{record.lineno}"
        if record.exc_info and record.exc_info[1]:
            log_data["errors"] = [_described(error) for error in _with_causes(record.exc_info[1])]


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _described(error: BaseException) -> dict[str, Any]:
    """An exception's message often quotes the value that caused it, so only its kind and place are given."""
    described: dict[str, Any] = {"type": f"{type(error).__module__}.{type(error).__qualname__}"}
    if isinstance(error, FootnoteError):
        described["code"] = error.code
    elif isinstance(error, OSError) and isinstance(error.errno, int):
        described["code"] = os.strerror(error.errno)
    elif sqlstate := getattr(error, "sqlstate", None):
        described["code"] = sqlstate
    frames = [
        (frame.filename, frame.lineno, frame.name) for frame in traceback.extract_tb(error.__traceback__)
    ]
    frames += _FRAME.findall(
        "\n".join(getattr(error, "__notes__", []))
    )  # A child process leaves its own there.
    return described | {"stack": [f"{file}:{line} in {function}" for file, line, function in frames]}
