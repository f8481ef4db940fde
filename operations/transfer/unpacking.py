"""Puts an export's originals into the storage, and can take them out again."""

import hashlib
from contextlib import suppress

from django.core.exceptions import SuspiciousFileOperation
from django.core.files.utils import validate_file_name
from tqdm import tqdm

from foundation.storage import StorageUnavailable, store
from operations.stored_files import checksum_of, named_files
from operations.transfer.archive import Archive, original_member
from operations.transfer.errors import DamagedExport, ImportFailed
from operations.transfer.layouts import Layout


class Unpacker:
    def __init__(self, export: Archive) -> None:
        self._export = export
        self._written: list[str] = []

    def unpack(self, layout: Layout) -> None:
        """The files that the loaded rows name, and no others."""
        missing, altered = set(self._export.manifest.missing), set(self._export.manifest.altered)
        for name, sha256 in tqdm(named_files(layout.models), "Originals", unit=" files", delay=1):
            _check_name(name)
            if name in missing:
                continue
            checksum = self._keep(name) if store.exists(name) else self._write(name)
            if sha256 and checksum != sha256 and name not in altered:
                raise DamagedExport(f"{original_member(name)!r} does not match its checksum")

    def undo(self) -> None:
        with suppress(StorageUnavailable):  # The next attempt keeps what is left.
            for name in self._written:
                with suppress(OSError):
                    store.take_back(name)

    def _write(self, name: str) -> str:
        self._written.append(name)
        digest = hashlib.sha256()
        with store.writing(name) as file:
            for piece in self._export.pieces(original_member(name)):
                digest.update(piece)
                file.write(piece)
        return digest.hexdigest()

    def _keep(self, name: str) -> str:
        """The originals are there already when only the database moves."""
        digest = hashlib.sha256()
        for piece in self._export.pieces(original_member(name)):
            digest.update(piece)
        if checksum_of(name) != digest.hexdigest():
            raise ImportFailed(
                f"{store.place(name)} differs from the export's copy. Move it away, or use a new data folder."
            )
        return digest.hexdigest()


def _check_name(name: str) -> None:
    try:
        validate_file_name(name, allow_relative_path=True)
    except SuspiciousFileOperation as error:
        raise DamagedExport("it names a file outside the folder of originals") from error
