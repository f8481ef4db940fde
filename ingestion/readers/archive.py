"""ZIP archives."""

import json
import re
import zipfile
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import ZipInfo

from ingestion.errors import PasswordProtected, UnsupportedFormat
from ingestion.readers.members import Members
from ingestion.readers.textual import chat
from ingestion.text.blocks import Kind, Place, Reading, text_block

_ENCRYPTED = 0x1
_SYSTEM_NAMES = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".git"}
_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")
_SLACK_LISTS = {
    f"{name}.json" for name in ("users", "channels", "groups", "dms", "mpims", "integration_logs")
}


def read(path: Path, members: Members) -> Reading:
    reading = Reading([])
    with zipfile.ZipFile(path) as archive:
        files = [entry for entry in archive.infolist() if not entry.is_dir()]
        entries = [entry for entry in files if not _is_system_file(entry.filename)]
        if len(entries) < len(files):
            reading.notes.append(f"Left out system files: {len(files) - len(entries)}.")
        members.reserve(0, sum(entry.file_size for entry in entries))
        entries = _add_slack_export(archive, entries, reading)
        members.reserve(len(entries), 0)
        failures = [members.add(reading, _name(entry), partial(_open, archive, entry)) for entry in entries]
    if failures and failures[0] and not reading.blocks:
        raise type(failures[0])(f"Nothing in this archive could be read. {reading.warnings[0]}")
    return reading


def _add_slack_export(archive: zipfile.ZipFile, entries: list[ZipInfo], reading: Reading) -> list[ZipInfo]:
    """Returns the entries that are no part of one. A channel is a folder, with a file for each day."""

    def records(entry: ZipInfo) -> Any:
        with _open(archive, entry) as file:
            return json.load(file)

    paths = {entry: PurePosixPath(_name(entry)) for entry in entries}
    days = sorted(
        (entry for entry, path in paths.items() if _DAY_FILE.fullmatch(path.name)), key=paths.__getitem__
    )
    top = paths[days[0]].parent.parent if days else PurePosixPath()
    lists = {paths[entry].name: entry for entry in entries if paths[entry].parent == top}
    lists = {name: entry for name, entry in lists.items() if name in _SLACK_LISTS}
    if not (days and {"users.json", "channels.json"} <= lists.keys()):
        return entries
    names = {
        each["id"]: chat.name_of(each)
        for name in ("users.json", "channels.json")
        for each in records(lists[name])
    }
    for channel, files in groupby(days, lambda entry: f"#{paths[entry].parent.name}"):
        messages = [message for entry in files for message in records(entry) if "ts" in message]
        reading.blocks.append(text_block(Kind.HEADING, channel, 1, Place(member=channel)))
        reading.blocks += chat.conversation(messages, names).blocks(Place(member=channel))
    used = {*days, *lists.values()}
    return [entry for entry in entries if entry not in used]


def _is_system_file(name: str) -> bool:
    return any(part in _SYSTEM_NAMES or part.startswith(("._", "~$")) for part in PurePosixPath(name).parts)


def _name(entry: ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and zipfile takes them for cp437."""
    with suppress(UnicodeError):
        return entry.filename.encode("cp437").decode()
    return entry.filename


def _open(archive: zipfile.ZipFile, entry: ZipInfo) -> IO[bytes]:
    if entry.flag_bits & _ENCRYPTED:
        raise PasswordProtected
    # zipfile unpacks the other methods without a bound on memory, or not at all.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnsupportedFormat("It is packed by an unusual method. Unpack it and upload the file.")
    return archive.open(entry)
