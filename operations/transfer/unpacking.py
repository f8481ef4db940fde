"""Puts an export's originals into the storage, and can take them out again."""

import hashlib
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import SuspiciousFileOperation
from django.core.files.storage import default_storage
from django.core.files.utils import validate_file_name
from tqdm import tqdm

from operations.drafts import drafting
from operations.stored_files import checksum_of, named_files
from operations.transfer.archive import Archive, original_member
from operations.transfer.errors import DamagedExport, ImportFailed
from operations.transfer.layouts import Layout


class Unpacker:
    def __init__(self, export: Archive) -> None:
        self._export = export
        self._created: list[Path] = []  # Each folder before what is in it.

    def unpack(self, layout: Layout) -> None:
        """The files that the loaded rows name, and no others."""
        missing, altered = set(self._export.manifest.missing), set(self._export.manifest.altered)
        for name, sha256 in tqdm(named_files(layout.models), "Originals", unit=" files", delay=1):
            path = _storage_path(name)
            if name in missing:
                continue
            checksum = self._keep(name, path) if path.exists() else self._write(name, path)
            if sha256 and checksum != sha256 and name not in altered:
                raise DamagedExport(f"{original_member(name)!r} does not match its checksum")

    def undo(self) -> None:
        for path in reversed(self._created):
            with suppress(OSError):
                path.rmdir() if path.is_dir() else path.unlink()

    def _write(self, name: str, path: Path) -> str:
        for folder in reversed(path.parents):
            if not folder.exists():
                self._created.append(folder)
                folder.mkdir(mode=0o700)
        self._created.append(path)
        digest = hashlib.sha256()
        with drafting(path) as file:
            for piece in self._export.pieces(original_member(name)):
                digest.update(piece)
                file.write(piece)
        return digest.hexdigest()

    def _keep(self, name: str, path: Path) -> str:
        """The data folder has its originals already when only the database moves."""
        digest = hashlib.sha256()
        for piece in self._export.pieces(original_member(name)):
            digest.update(piece)
        if checksum_of(path) != digest.hexdigest():
            raise ImportFailed(
                f"{path} differs from the export's copy. Move it away, or use a new data folder."
            )
        return digest.hexdigest()


def _storage_path(name: str) -> Path:
    try:
        validate_file_name(name, allow_relative_path=True)
        return Path(default_storage.path(name))
    except SuspiciousFileOperation as error:
        raise DamagedExport("it names a file outside the folder of originals") from error
