"""A folder on Google Drive, SharePoint, Dropbox, an SFTP server or any other remote of rclone."""

import datetime
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import sleep, time
from typing import IO, Any, NamedTuple
from urllib.parse import quote

from django.conf import settings

from sources.errors import Refused, StillBeingWritten
from sources.models import Source
from sources.places import folders, rclone
from sources.places.listing import Listing, exclusion, file_entry, printable
from sources.places.network import DOWNLOAD_SECONDS, SILENT_SECONDS, save
from sources.places.rclone import Location, RcloneFailed
from sources.web_addresses import normalized

LISTING_SECONDS = 6 * 3600
UNKNOWN_SIZE = -1  # Of Google's own documents, which become Office files as they are downloaded.
_LIST = ["lsjson", "--no-mimetype", "--use-server-modtime"]
_PAGES = {"drive": "https://drive.google.com/open?id={}", "box": "https://app.box.com/file/{}"}


class _File(NamedTuple):
    path: str
    size: int
    changed_at: float
    id: str

    @classmethod
    def of(cls, item: dict[str, Any]) -> "_File":
        changed_at = datetime.datetime.fromisoformat(item["ModTime"]).timestamp() if item["ModTime"] else 0
        return cls(item["Path"], item["Size"], changed_at, item.get("ID", ""))

    @property
    def fingerprint(self) -> str:
        return f"{self.size} {self.changed_at}"


@contextmanager
def open_drive(source: Source) -> Iterator[Listing]:
    location, listing = rclone.allowed_location(source.location), Listing(metadata_path=source.metadata_file)
    is_left_out, quiet_since = exclusion(source), time() - folders.QUIET_SECONDS
    found, unlisted = _list(location)
    for folder in unlisted:
        if not is_left_out(folder):
            listing.errors[printable(folder)] = Refused(
                "This folder cannot be listed. Check the remote’s rights."
            )
    files = [file for file in found if not is_left_out(file.path)]
    newest = max((file.changed_at for file in files), default=0)
    sleep(min(max(newest - time() + folders.QUIET_SECONDS, 0), folders.QUIET_SECONDS))
    namesakes = Counter(file.path for file in files)
    for file in files:
        if namesakes[file.path] > 1:  # Google Drive allows it, and rclone would fetch any one of them.
            listing.errors[printable(file.path)] = Refused(
                "Several files have this name. Rename all but one."
            )
            continue
        copy = partial(_copy, location, file, file.changed_at > quiet_since)
        entry = file_entry(source, file.path, _origin(location, file), file.fingerprint, copy)
        listing.add_file(entry, 1 if file.size == UNKNOWN_SIZE else file.size)
    yield listing


def folders_in(location: str) -> dict[str, str]:
    """For browsing: the location of each folder, by its name. Without a location, the remotes."""
    if not location:
        return {name: f"{name}:" for name in rclone.remotes()}
    parent = rclone.allowed_location(location)
    with rclone.running(*_LIST, "--dirs-only", "--", parent.joined(), seconds=SILENT_SECONDS) as output:
        names = [item["Path"] for item in _items(output)]
    return {name: parent.joined(name) for name in sorted(names, key=str.casefold)}


def _list(location: Location) -> tuple[list[_File], tuple[str, ...]]:
    """The files, and the folders that could not be looked into."""
    arguments, files = [*_LIST, "--recursive", "--files-only", "--", location.joined()], []
    try:
        with rclone.running(*arguments, seconds=LISTING_SECONDS) as output:
            files = [_File.of(item) for item in _items(output)]
    except RcloneFailed as failure:
        if not failure.unlisted:
            raise
        return files, failure.unlisted
    return files, ()


def _items(output: IO[bytes]) -> Iterator[dict[str, Any]]:
    """One on each line. After a failure the array is not closed, and a line may be cut short."""
    lines = (line.rstrip(b",\n") for line in output)
    return (json.loads(line) for line in lines if line.startswith(b"{") and line.endswith(b"}"))


def _origin(location: Location, file: _File) -> str:
    """Where people open the file, if that can be told from what rclone lists."""
    kind = location.options.get("type", "")
    if kind in _PAGES and file.id:
        return _PAGES[kind].format(quote(file.id.partition("\t")[0]))  # A shortcut adds its own id.
    if kind == "webdav" and (url := normalized(location.options.get("url", ""))):
        path = f"{location.path.strip('/')}/{file.path}".lstrip("/")
        return f"{url.rstrip('/')}/{quote(path)}"
    return printable(location.joined(file.path))


def _copy(location: Location, file: _File, is_fresh: bool, target: Path) -> None:
    """Without --no-traverse, rclone would list the whole folder for each file."""
    address = location.joined(file.path)
    with (
        rclone.running("cat", "--no-traverse", "--", address, seconds=DOWNLOAD_SECONDS) as output,
        target.open("wb") as copy,
    ):
        save(iter(partial(output.read, 2**20), b""), copy, settings.MAX_FILE_BYTES)
    # Another size alone proves nothing, since SharePoint alters Office files on their way out.
    if is_fresh or file.size not in (UNKNOWN_SIZE, target.stat().st_size):
        with rclone.running(*_LIST, "--stat", "--", address, seconds=DOWNLOAD_SECONDS) as output:
            item = output.read()
        if _File.of(json.loads(item)).fingerprint != file.fingerprint:
            raise StillBeingWritten
