"""The export's format: a ZIP file with a manifest, the tables and the originals."""

import datetime
import json
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import pydantic

from operations.transfer.errors import DamagedExport, ImportFailed, NewerExport

# A migration needs no new number. If this file's layout changes, raise it, and keep reading the older ones.
FORMAT = 1
MANIFEST = "footnote-export.json"
LARGEST_MANIFEST = 64 * 2**20
PIECE_BYTES = 2**20
# What zipfile raises, depending on which bytes are wrong.
_DAMAGE = (BadZipFile, EOFError, OSError, OverflowError, RuntimeError, ValueError, struct.error, zlib.error)


class TableEntry(pydantic.BaseModel):
    columns: list[str]
    rows: int
    last_id: int | None = pydantic.Field(ge=1, lt=2**63)  # The last that its sequence gave out.


class Manifest(pydantic.BaseModel):
    format: int
    created_at: datetime.datetime
    migrations: list[tuple[str, str]]  # They define the tables.
    tables: dict[str, TableEntry]
    missing: list[str]  # Originals that were lost before the export,
    altered: list[str]  # and those that no longer matched their checksum.


def table_member(table: str) -> str:
    return f"tables/{table}.tsv"


def original_member(name: str) -> str:
    return f"originals/{name}"


class Archive:
    """An export that is being read. Members are looked up by name, so none decides where it is written."""

    def __init__(self, members: ZipFile) -> None:
        self._members = members
        # zipfile unpacks the other methods without a bound on memory.
        if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members.infolist()):
            raise DamagedExport("it was packed again with another kind of compression")
        self.manifest = self._manifest()

    def unpacked_bytes(self, prefix: str) -> int:
        """zipfile never gives more of a member than its stated size."""
        return sum(
            member.file_size for member in self._members.infolist() if member.filename.startswith(prefix)
        )

    def pieces(self, name: str) -> Iterator[bytes]:
        """A member's checksum is compared with its last piece."""
        try:
            with self._members.open(name) as member:
                while piece := member.read(PIECE_BYTES):
                    yield piece
        except KeyError as error:
            raise DamagedExport(f"it lacks {name!r}") from error
        except _DAMAGE as error:
            raise DamagedExport(f"{name!r} cannot be unpacked") from error

    def _manifest(self) -> Manifest:
        if self.unpacked_bytes(MANIFEST) > LARGEST_MANIFEST:
            raise DamagedExport("its manifest is too large")
        try:
            fields = json.loads(b"".join(self.pieces(MANIFEST)))
            # Before the rest, which a newer format may lay out otherwise.
            if fields["format"] > FORMAT:
                raise NewerExport
            return Manifest.model_validate(fields)
        except (LookupError, RecursionError, TypeError, ValueError) as error:
            raise DamagedExport("its manifest is not valid") from error


@contextmanager
def reading(path: Path) -> Iterator[Archive]:
    if not path.is_file():
        raise ImportFailed(f"There is no file at {path}. Name one that the export command made.")
    with path.open("rb") as file:
        try:
            members = ZipFile(file)
        except _DAMAGE as error:
            raise DamagedExport("it is not a whole ZIP file") from error
        with members:
            yield Archive(members)


def is_export(path: Path) -> bool:
    try:
        with ZipFile(path) as members:
            return MANIFEST in members.namelist()
    except _DAMAGE:
        return False
