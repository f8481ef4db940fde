"""ZIP archives."""

import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ingestion.errors import PasswordProtected, UnsupportedFormat
from ingestion.readers.members import Members
from ingestion.text.blocks import Reading

_ENCRYPTED = 0x1
_SYSTEM_NAMES = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".git"}


def read(path: Path, members: Members) -> Reading:
    reading = Reading([])
    with zipfile.ZipFile(path) as archive:
        files = [entry for entry in archive.infolist() if not entry.is_dir()]
        entries = [entry for entry in files if not _is_system_file(entry.filename)]
        if len(entries) < len(files):
            reading.notes.append(f"Left out system files: {len(files) - len(entries)}.")
        members.reserve(len(entries), sum(entry.file_size for entry in entries))
        failures = [members.add(reading, _name(entry), partial(_open, archive, entry)) for entry in entries]
    if failures and failures[0] and not reading.blocks:
        raise type(failures[0])(f"Nothing in this archive could be read. {reading.warnings[0]}")
    return reading


def _is_system_file(name: str) -> bool:
    return any(part in _SYSTEM_NAMES or part.startswith(("._", "~$")) for part in PurePosixPath(name).parts)


def _name(entry: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and zipfile takes them for cp437."""
    with suppress(UnicodeError):
        return entry.filename.encode("cp437").decode()
    return entry.filename


def _open(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & _ENCRYPTED:
        raise PasswordProtected
    # zipfile unpacks the other methods without a bound on memory, or not at all.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnsupportedFormat("It is packed by an unusual method. Unpack it and upload the file.")
    return archive.open(entry)
