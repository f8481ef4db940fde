"""A folder on the server."""

import errno
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import sleep, time
from typing import NamedTuple

from django.conf import settings

from sources.errors import NotAllowed, Refused, StillBeingWritten, Unreachable
from sources.models import Source
from sources.places.listing import Listing, exclusion, file_entry, printable

QUIET_SECONDS = 10.0  # How long a file must have stayed the same.


class _File(NamedTuple):
    path: str
    real: Path
    status: os.stat_result


def allowed_folder(location: str) -> Path:
    """Checked at every sync, since the roots or a link on the way may have changed."""
    folder = Path(os.path.realpath(location))
    if not settings.SOURCE_ROOTS:
        raise NotAllowed("No folders are open to sources. The operator names them in RAG_SOURCE_ROOTS.")
    if not Path(location).is_absolute() or not any(map(folder.is_relative_to, settings.SOURCE_ROOTS)):
        roots = ", ".join(map(str, settings.SOURCE_ROOTS))
        raise NotAllowed(f"Give the full path of a folder under {roots}, or have RAG_SOURCE_ROOTS changed.")
    if folder.is_relative_to(settings.DATA_DIR):
        raise NotAllowed("This is Footnote’s own data folder. Choose another.")
    try:
        os.scandir(folder).close()
    except OSError as error:
        raise _unreachable(error) from error
    return folder


@contextmanager
def open_folder(source: Source) -> Iterator[Listing]:
    listing = Listing(metadata_path=source.metadata_file)
    files = list(_walk(source, allowed_folder(source.location), listing))
    for file in _at_rest(files, listing):
        origin = Path(source.location, file.path).as_uri()
        entry = file_entry(source, file.path, origin, _fingerprint(file.status), partial(_copy, file))
        listing.add_file(entry, file.status.st_size)
    yield listing


def _walk(source: Source, root: Path, listing: Listing) -> Iterator[_File]:
    is_left_out, folders = exclusion(source), [""]
    while folders:
        folder = folders.pop()
        try:
            names = sorted(child.name for child in (root / folder).iterdir())
        except OSError as error:
            if not folder:
                raise _unreachable(error) from error
            listing.errors[printable(folder.rstrip("/"))] = _refused(error)
            continue
        for path in (folder + name for name in names if not is_left_out(folder + name)):
            try:
                file = _look_at(root, path)
            except (FileNotFoundError, NotADirectoryError):
                continue  # Just deleted, or a link to nothing.
            except (OSError, NotAllowed) as error:
                listing.errors[printable(path)] = _refused(error) if isinstance(error, OSError) else error
                continue
            if stat.S_ISREG(file.status.st_mode):
                yield file
            # What a link to a folder holds is listed under its real path, so there are no loops.
            elif stat.S_ISDIR(file.status.st_mode) and file.real == root / path != settings.DATA_DIR:
                folders.append(f"{path}/")


def _look_at(root: Path, path: str) -> _File:
    """Even a link to another allowed folder is refused: whoever can write here could publish that one."""
    real = root / path
    if stat.S_ISLNK((status := real.lstat()).st_mode):
        real = Path(os.path.realpath(real))
        if not real.is_relative_to(root) or real.is_relative_to(settings.DATA_DIR):
            raise NotAllowed("This link leads out of the source’s folder, so it is not followed.")
        status = real.lstat()
    return _File(path, real, status)


def _at_rest(files: list[_File], listing: Listing) -> Iterator[_File]:
    """Goes by the time of the last change of any kind, since copying often back-dates the modification time."""
    quiet_since = time() - QUIET_SECONDS
    newest = max((file.status.st_ctime for file in files), default=0)
    # A file server's clock may run ahead of ours.
    sleep(min(max(newest - quiet_since, 0), QUIET_SECONDS))
    for file in files:
        if file.status.st_ctime <= quiet_since or _is_unchanged(file):
            yield file
        else:
            listing.errors[printable(file.path)] = StillBeingWritten()


def _is_unchanged(file: _File) -> bool:
    try:
        return _fingerprint(file.real.lstat()) == _fingerprint(file.status)
    except OSError:
        return False


def _fingerprint(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _copy(file: _File, target: Path) -> None:
    try:
        with os.fdopen(_open_without_links(file.real), "rb") as original, target.open("wb") as copy:
            if _is_unchanged(file):
                shutil.copyfileobj(original, copy)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise  # Our own disk is full, which is no fault of this file.
        raise _refused(error) from error
    if not _is_unchanged(file):
        raise StillBeingWritten


def _open_without_links(path: Path) -> int:
    """Name by name, so that a link which took the place of a folder since the check leads nowhere."""
    passing = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
    folder = os.open(path.anchor, passing)
    try:
        for name in path.parts[1:-1]:
            parent, folder = folder, os.open(name, passing, dir_fd=folder)
            os.close(parent)
        return os.open(path.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    finally:
        os.close(folder)


def _unreachable(error: OSError) -> Unreachable:
    return Unreachable(
        f"The folder cannot be read ({error.strerror}). Check its path, and that it is mounted."
    )


def _refused(error: OSError) -> Refused:
    return Refused(f"This cannot be read ({error.strerror}). Check that Footnote’s user may read it.")
