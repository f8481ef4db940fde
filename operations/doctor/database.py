"""The database server, pgvector and the migrations."""

from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from foundation.database.connection import SOUND_PGVECTOR, connect_directly, pgvector_version
from foundation.errors import SetupError
from operations.doctor.findings import Finding, State


def check() -> tuple[list[Finding], bool]:
    """The findings, and whether the tables can be read."""
    try:
        direct = connect_directly()
    except SetupError as error:
        return [_unreachable(error)], False
    with direct:
        server = _server(
            direct.info.server_version // 10_000, direct.info.parameter_status("server_encoding")
        )
        pgvector = _pgvector(pgvector_version(direct))
    migrations = _migrations()
    return [server, pgvector, migrations], not migrations.is_fault


def _unreachable(error: SetupError) -> Finding:
    remedy = (
        f"See {settings.DATA_DIR}/postgres/server.log."
        if settings.EMBEDDED_DATABASE
        else "Check DATABASE_URL, and that the server is running."
    )
    cause = " ".join(str(error.__cause__).split())
    return Finding(State.FAULT, "database", f"It cannot be reached ({cause}).", remedy)


def _server(major: int, encoding: str | None) -> Finding:
    if encoding != "UTF8":
        remedy = "Export, create a database with ENCODING 'UTF8', and import into it."
        return Finding(State.FAULT, "database", f"Its encoding is {encoding}.", remedy)
    place = "embedded" if settings.EMBEDDED_DATABASE else "at DATABASE_URL"
    return Finding(State.OK, "database", f"Postgres {major}, {place}.")


def _pgvector(version: tuple[int, ...]) -> Finding:
    if not version:
        remedy = "Install it on the server, and run CREATE EXTENSION vector as a superuser."
        return Finding(State.FAULT, "pgvector", "The database does not have it.", remedy)
    number = ".".join(map(str, version))
    if version < SOUND_PGVECTOR:
        remedy = "Install 0.8.4 or later, and run ALTER EXTENSION vector UPDATE."
        return Finding(State.FAULT, "pgvector", f"Version {number} can damage vector indexes.", remedy)
    return Finding(State.OK, "pgvector", f"Version {number}.")


def _migrations() -> Finding:
    loader = MigrationLoader(connection)
    applied = loader.applied_migrations.keys()
    if unknown := sorted(applied - loader.disk_migrations.keys()):
        message = f"A newer release has changed the database ({'.'.join(unknown[0])})."
        return Finding(State.FAULT, "migrations", message, "Upgrade Footnote on this machine.")
    if pending := loader.graph.nodes.keys() - applied:
        remedy = "Run the migrate command, and mend what it reports."
        return Finding(State.FAULT, "migrations", f"Not applied: {len(pending)}.", remedy)
    return Finding(State.OK, "migrations", "All are applied.")
