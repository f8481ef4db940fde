"""Brings the database up to date, or says why it cannot be used."""

import sys

import psycopg
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.exceptions import MigrationSchemaMissing
from django.db.migrations.executor import MigrationExecutor

from foundation.database.connection import OLDEST_PGVECTOR, pgvector_version, schema_lock
from foundation.errors import SetupError


def migrate() -> None:
    with schema_lock() as direct:
        _install_pgvector(direct)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            print("Preparing the database.", file=sys.stderr, flush=True)
            _apply_migrations()


def _apply_migrations() -> None:
    try:
        call_command("migrate", verbosity=0, skip_checks=True)
    except (DatabaseError, MigrationSchemaMissing) as error:
        raise SetupError(
            "The database could not be prepared. Check its free space, and that the role in DATABASE_URL "
            f"may create tables. {error}"
        ) from error


def _install_pgvector(direct: psycopg.Connection) -> None:
    try:
        direct.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except psycopg.Error as error:
        raise SetupError(
            f"The database needs pgvector. Install it, and run CREATE EXTENSION vector as a superuser. {error}"
        ) from error
    if pgvector_version(direct) < OLDEST_PGVECTOR:
        raise SetupError("The database's pgvector is too old. Upgrade it to 0.8.4 or later.")
