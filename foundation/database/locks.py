"""Locks that hold across processes and machines."""

from django.db import connection


def lock(name: str) -> None:
    """Waits for the lock of this name, and holds it until the transaction ends."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])
