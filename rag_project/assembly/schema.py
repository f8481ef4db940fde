"""Brings the database up to date, or says why it cannot be used."""

import sys
from typing import Any

import psycopg
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from rag_project.foundation.errors import SetupError

MIGRATION_LOCK = 0x466F6F74
OLDEST_PGVECTOR = (0, 8)  # For iterative scans.


def migrate() -> None:
    # Outside the pool, which would answer a wrong address only with a time-out.
    parameters: dict[str, Any] = {"connect_timeout": 10} | connection.get_connection_params()
    try:
        direct = psycopg.connect(**parameters, autocommit=True)
    except psycopg.OperationalError as error:
        raise SetupError(f"The database cannot be reached. Check DATABASE_URL. {error}") from error
    with direct:
        # Processes that start together take turns.
        direct.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        _install_pgvector(direct)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            print("Preparing the database.", file=sys.stderr, flush=True)
            call_command("migrate", verbosity=0, skip_checks=True)


def _install_pgvector(direct: psycopg.Connection) -> None:
    try:
        direct.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except psycopg.Error as error:
        raise SetupError(
            f"The database needs pgvector. Install it, and run CREATE EXTENSION vector as a superuser. {error}"
        ) from error
    [(version,)] = direct.execute("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    if tuple(map(int, version.split(".")[:2])) < OLDEST_PGVECTOR:
        raise SetupError(f"The database has pgvector {version}. Upgrade it to 0.8.4 or later.")
