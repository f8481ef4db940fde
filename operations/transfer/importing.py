"""Fills an empty installation from an export.

The rows are loaded into the tables of the release that made it, and then migrated as an upgrade would.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.contrib.contenttypes.models import ContentType
from django.db import DataError, IntegrityError, connection, transaction
from django.template.defaultfilters import filesizeformat
from tqdm import tqdm

from foundation.database.connection import schema_lock
from foundation.jobs.heartbeats import live_workers
from operations.transfer import archive
from operations.transfer.errors import (
    DamagedExport,
    ImportFailed,
    NewerExport,
    NotEmpty,
    failing_as,
    first_line,
)
from operations.transfer.layouts import Layout, migrate_forward
from operations.transfer.tables import JOBS, tables_of
from operations.transfer.unpacking import Unpacker


def import_from(path: Path) -> archive.Manifest:
    """Needs a migrated database. After a failure it is as empty as before."""
    with failing_as(ImportFailed), archive.reading(path) as export, schema_lock():
        layout = _layout_of(export.manifest)
        _require_empty()
        _require_space(export)
        unpacker = Unpacker(export)
        try:
            if layout.migrations == Layout.of_database().migrations:
                _load(export, layout, unpacker)
            else:
                _load_older(export, layout, unpacker)
        except BaseException:
            if not _is_in_use():  # An interruption can come just after the commit.
                unpacker.undo()
            raise
        finally:
            ContentType.objects.clear_cache()
        return export.manifest


def _layout_of(manifest: archive.Manifest) -> Layout:
    """Only names that this release's own migrations define ever reach a statement."""
    layout = Layout(set(manifest.migrations))
    if layout.is_newer:
        raise NewerExport
    if not layout.migrations or layout.has_gaps:
        raise DamagedExport("its list of migrations is incomplete")
    expected = {table.name: sorted(table.columns) for table in tables_of(layout)}
    if expected != {name: sorted(entry.columns) for name, entry in manifest.tables.items()}:
        raise DamagedExport("its tables are not those of the release that made it")
    return layout


def _is_in_use() -> bool:
    """Every collection and conversation has an owner. Without users there are only rows that come by themselves."""
    return User.objects.exists() or Group.objects.exists()


def _require_empty() -> None:
    if _is_in_use():
        raise NotEmpty


def _require_space(export: archive.Archive) -> None:
    needs = []
    if not settings.S3_BUCKET:
        originals = export.unpacked_bytes(archive.original_member(""))
        present = sum(path.lstat().st_size for path in settings.MEDIA_ROOT.glob("*/*"))
        folder = settings.MEDIA_ROOT if settings.MEDIA_ROOT.exists() else settings.DATA_DIR
        needs.append((folder, originals - present))
    if settings.EMBEDDED_DATABASE:
        needs.append((settings.DATA_DIR, export.unpacked_bytes("tables/")))
    for folder, needed in needs:
        if needed > (free := shutil.disk_usage(folder).free):
            raise ImportFailed(
                f"This export needs over {filesizeformat(needed)}, and {folder} has {filesizeformat(free)} "
                "free. Free some space, or use a larger disk."
            )


@transaction.atomic
def _load(export: archive.Archive, layout: Layout, unpacker: Unpacker) -> None:
    _lock_while_empty(layout)
    # Migrating has filled in content types and permissions, under other ids than the export's.
    _execute(f"TRUNCATE {layout.table_names()}")
    with _blaming_the_export():
        for table in tqdm(tables_of(layout), "Tables", unit="table", delay=1):
            entry = export.manifest.tables[table.name]
            if table.load(entry, export.pieces(archive.table_member(table.name))) != entry.rows:
                raise DamagedExport(f"{table.name} does not have its {entry.rows} rows")
        connection.check_constraints()
    try:
        unpacker.unpack(layout)
    except OSError:
        unpacker.undo()  # At once: on a full disk, the database needs the room to roll back.
        raise
    _execute(f"ANALYZE {layout.table_names()}")


def _load_older(export: archive.Archive, layout: Layout, unpacker: Unpacker) -> None:
    if live_workers().exists():
        raise ImportFailed(
            "This export is from an older release. Stop the server and its workers to import it."
        )
    with transaction.atomic():
        current = Layout.of_database()
        _lock_while_empty(current)
        current.drop_tables()
    try:
        layout.create_tables()
        _load(export, layout, unpacker)
    except BaseException:
        migrate_forward()
        raise
    try:
        migrate_forward()
    except BaseException:
        _start_afresh()
        raise


def _start_afresh() -> None:
    """Not every migration can run inside a transaction, so there is none to roll back."""
    with transaction.atomic():
        Layout.of_database().drop_tables()
        _execute(f"DELETE FROM {JOBS.name}")
    migrate_forward()


def _lock_while_empty(layout: Layout) -> None:
    _execute("SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0")
    _execute(f"LOCK TABLE {layout.table_names()}")
    _require_empty()


@contextmanager
def _blaming_the_export() -> Iterator[None]:
    try:
        yield
    except (DataError, IntegrityError) as error:
        raise DamagedExport(f"the database refuses its rows ({first_line(error)})") from error


def _execute(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)
