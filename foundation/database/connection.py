"""What Footnote needs of its database, and the two ways to have it hold still."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from django.db import connection, transaction

from foundation.errors import SetupError

SCHEMA_LOCK = 0x466F6F74
OLDEST_PGVECTOR = (0, 8)  # For iterative scans.
SOUND_PGVECTOR = (0, 8, 4)  # In older ones, a vacuum can damage an HNSW index.


def connect_directly() -> psycopg.Connection:
    """Outside the pool, which would answer a wrong address only with a time-out."""
    parameters: dict[str, Any] = {"connect_timeout": 10} | connection.get_connection_params()
    try:
        return psycopg.connect(**parameters, autocommit=True)
    except psycopg.OperationalError as error:
        raise SetupError(f"The database cannot be reached. Check DATABASE_URL. {error}") from error


def is_reachable() -> bool:
    try:
        connect_directly().close()
    except SetupError:
        return False
    return True


def release_connection() -> None:
    """Before a wait. The pool has fewer connections than there are people waiting."""
    if not connection.in_atomic_block:
        connection.close()


@contextmanager
def briefly_connected() -> Iterator[None]:
    """For a query from a thread that may be waiting, or may end without giving its connection back."""
    was_connected = connection.connection is not None
    try:
        yield
    finally:
        if not was_connected:
            release_connection()


def pgvector_version(direct: psycopg.Connection) -> tuple[int, ...]:
    """Empty where it is not installed."""
    row = direct.execute("SELECT extversion FROM pg_extension WHERE extname = 'vector'").fetchone()
    return tuple(map(int, row[0].split("."))) if row else ()


@contextmanager
def schema_lock() -> Iterator[psycopg.Connection]:
    """Every command waits for this before it starts, so none meets tables that are half made."""
    with connect_directly() as direct:
        direct.execute("SELECT pg_advisory_lock(%s)", [SCHEMA_LOCK])
        yield direct


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query inside sees the same moment, and holds up no writer."""
    is_outermost = not connection.in_atomic_block
    with transaction.atomic():
        if is_outermost:
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        yield
