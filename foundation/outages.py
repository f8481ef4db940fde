"""Faults that are no fault of the request or the job, and that pass."""

import errno
from collections.abc import Iterator

from foundation.errors import FootnoteError, InternalError

POSTGRES_DISK_FULL = "53100"


class DiskFull(FootnoteError):
    code = "disk_full"
    status = 507
    retryable = True
    default_message = "The server's disk is full. Try again once an administrator has freed some space."


class DatabaseUnavailable(FootnoteError):
    code = "database_unavailable"
    status = 503
    retryable = True
    default_message = "The database does not answer. Try again in a moment."


def explained(error: Exception) -> FootnoteError:
    """What to tell people of any error."""
    import psycopg  # Reader processes use this module too, and never the database.

    if is_out_of_space(error):
        return DiskFull()
    if isinstance(error, FootnoteError):
        return error
    lost = (psycopg.OperationalError, psycopg.InterfaceError)
    return DatabaseUnavailable() if any(isinstance(e, lost) for e in _causes(error)) else InternalError()


def is_out_of_space(error: BaseException) -> bool:
    return any(
        isinstance(cause, DiskFull)
        or (isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT))
        or getattr(cause, "sqlstate", None) == POSTGRES_DISK_FULL
        for cause in _causes(error)
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
