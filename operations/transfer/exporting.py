"""Writes one moment of the installation to a file, while it goes on working."""

import hashlib
import io
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone
from tqdm import tqdm

from foundation.database.connection import schema_lock, snapshot
from foundation.files.drafts import drafting
from operations.stored_files import named_files
from operations.transfer import archive
from operations.transfer.errors import ExportFailed, failing_as
from operations.transfer.layouts import Layout
from operations.transfer.tables import tables_of

MOST_SNAPSHOTS = 50


def export_to(path: Path) -> archive.Manifest:
    with failing_as(ExportFailed):
        path = path.resolve()  # So that a link's target is replaced, and not the link.
        replaces = _holds_an_export(path)
        with drafting(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as members:
            manifest = _write(members)
            if replaces and (manifest.missing or manifest.altered):
                raise ExportFailed(
                    f"Some originals are missing or altered, and the export at {path} may have the last good "
                    "copies. Export under another name, and run the doctor command."
                )
    return manifest


def _holds_an_export(path: Path) -> bool:
    if not path.parent.is_dir():
        raise ExportFailed(f"There is no folder {path.parent}. Create it, or choose another.")
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return False
    if path.is_file() and archive.is_export(path):
        return True
    raise ExportFailed(f"{path} exists, and is not an export. Name a new file.")


def _write(members: ZipFile) -> archive.Manifest:
    """A snapshot keeps a deleted document's rows, but not its file. Then a newer one is taken.

    Each snapshot copies only the originals that the ones before did not, so it is far shorter.
    """
    originals = _Originals(members)
    missing_before: set[str] = set()
    for _ in range(MOST_SNAPSHOTS):
        with _one_moment() as layout:
            missing = originals.copy_new(layout)
            # A file goes only after its row. One that was gone before this snapshot is therefore lost.
            if missing <= missing_before:
                return _write_database(members, layout, missing, originals.altered)
            missing_before = missing
    raise ExportFailed("Documents are being deleted faster than they can be copied. Try again later.")


@contextmanager
def _one_moment() -> Iterator[Layout]:
    with ExitStack() as stack:
        with schema_lock():
            stack.enter_context(snapshot())
            layout = _exportable(Layout.of_database())
            with connection.cursor() as cursor:
                cursor.execute(
                    "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0"
                )
                # This holds up only migrations, which a snapshot would not hide.
                cursor.execute(f"LOCK TABLE {layout.table_names()} IN ACCESS SHARE MODE")
        yield layout


def _exportable(layout: Layout) -> Layout:
    if not layout.migrations:
        raise ExportFailed("This installation has never been used. Check RAG_DATA_DIR and DATABASE_URL.")
    if layout.is_newer:
        raise ExportFailed("A newer release of Footnote has changed this database. Export with that release.")
    return layout


class _Originals:
    def __init__(self, members: ZipFile) -> None:
        self._members = members
        self._copied: set[str] = set()
        self.altered: set[str] = set()

    def copy_new(self, layout: Layout) -> set[str]:
        """Returns the names that have no file."""
        missing = set()
        for name, sha256 in tqdm(named_files(layout.models), "Originals", unit=" files", delay=1):
            if name in self._copied:
                continue
            try:
                checksum = self._copy(name)
            except FileNotFoundError:
                missing.add(name)
                continue
            self._copied.add(name)
            if sha256 and checksum != sha256:
                self.altered.add(name)
        return missing

    def _copy(self, name: str) -> str:
        # Not compressed: most formats are so already.
        member, digest = ZipInfo(archive.original_member(name), time.localtime()[:6]), hashlib.sha256()
        with (
            default_storage.open(name) as source,
            self._members.open(member, "w", force_zip64=True) as target,
        ):
            for piece in source.chunks(archive.PIECE_BYTES):
                digest.update(piece)
                target.write(piece)
        return digest.hexdigest()


def _write_database(
    members: ZipFile, layout: Layout, missing: set[str], altered: set[str]
) -> archive.Manifest:
    entries = {}
    for table in tqdm(tables_of(layout), "Tables", unit="table", delay=1):
        member = members.open(archive.table_member(table.name), "w", force_zip64=True)
        # Rows arrive one by one, and compressing each by itself is slow.
        with io.BufferedWriter(member, archive.PIECE_BYTES) as file:
            entries[table.name] = table.write_to(file)
    manifest = archive.Manifest(
        format=archive.FORMAT,
        created_at=timezone.now(),
        migrations=sorted(layout.migrations),
        tables=entries,
        missing=sorted(missing),
        altered=sorted(altered),
    )
    members.writestr(archive.MANIFEST, manifest.model_dump_json(indent=1))
    return manifest
