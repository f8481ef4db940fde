"""What every kind of source gives a sync."""

import fnmatch
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from django.conf import settings

from foundation.errors import FootnoteError
from ingestion.errors import EmptyFile
from ingestion.pipeline.uploads import too_large
from sources.errors import Unreachable
from sources.models import Source

# Hidden files, what office programs and file managers leave behind, and downloads under way.
CLUTTER = [
    *(".*", "~$*", "*~", "Thumbs.db", "desktop.ini", "*.lnk", "$RECYCLE.BIN", "@eaDir", "lost+found"),
    *("*.tmp", "*.part", "*.partial", "*.filepart", "*.crdownload"),
]
MOST_FAILURES_IN_A_ROW = 5


@dataclass(frozen=True, slots=True)
class Entry:
    path: str  # What tells it from the source's other files. For a page, its address.
    name: str
    folders: tuple[str, ...]
    origin: str
    fingerprint: str  # Changes whenever its content does, and is known without reading it.
    copy_to: Callable[[Path], None]
    metadata: dict[str, Any] | None = None  # What the place itself says of it.


@dataclass
class Listing:
    entries: dict[str, Entry] = field(default_factory=dict)
    # Paths that exist, or may, but cannot be taken now.
    errors: dict[str, FootnoteError] = field(default_factory=dict)
    has_folders: bool = True  # Whether an error stands for all the paths below its own.
    is_complete: bool = True
    checked: set[str] = field(default_factory=set)  # What an incomplete listing did look for.
    restricted: set[str] = field(default_factory=set)  # Origins whose documents must go at once.
    metadata_path: str = ""
    warnings: list[str] = field(default_factory=list)

    def add_file(self, entry: Entry, size: int) -> None:
        if not size:
            self.errors[entry.path] = EmptyFile("This file is empty.")
        elif size > settings.MAX_FILE_BYTES:
            self.errors[entry.path] = too_large()
        else:
            self.entries[entry.path] = entry

    def lacks(self, path: str) -> bool:
        """Whether it is certain that the source has no such file."""
        if path in self.entries or path in self.errors or not (self.is_complete or path in self.checked):
            return False
        folders = (path[: slash.start()] for slash in re.finditer("/", path))
        return not (self.has_folders and any(folder in self.errors for folder in folders))


def file_entry(
    source: Source, path: str, origin: str, fingerprint: str, copy: Callable[[Path], None]
) -> Entry:
    """For a file in a folder, a bucket or a drive."""
    if source.link_base:
        origin = f"{source.link_base.rstrip('/')}/{quote(path, errors='surrogateescape')}"
    *folders, name = (path := printable(path)).split("/")
    return Entry(path, name, tuple(folders), origin, fingerprint, copy)


def printable(path: str) -> str:
    """A name need not be UTF-8, or even text. Escapes keep two such names apart."""
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace").replace("\0", r"\0")


def exclusion(source: Source) -> Callable[[str], bool]:
    """Whether a path is left out. A pattern matches a name or a run of names, at any level."""
    patterns = [pattern.strip("/") for pattern in source.exclude] + (CLUTTER if source.has_files else [])
    expression = re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)", re.IGNORECASE)

    def is_left_out(path: str) -> bool:
        if f"{source.metadata_file}/".startswith(f"{path}/"):
            return False
        names = path.strip("/").split("/")[-50:]  # Bounds the work on an absurd address.
        ends = range(len(names) + 1)
        return any(expression.match("/".join(names[start:end])) for end in ends for start in range(end))

    return is_left_out


class Patience:
    """Gives up on a source that has stopped answering, where each of its files would wait for a time-out."""

    def __init__(self) -> None:
        self._failures = 0

    @contextmanager
    def attempt(self, path: str, listing: Listing) -> Iterator[None]:
        """An expected failure is noted against the path, and the work goes on."""
        try:
            yield
        except FootnoteError as error:
            self._failures = self._failures + 1 if isinstance(error, Unreachable) else 0
            if self._failures >= MOST_FAILURES_IN_A_ROW:
                raise
            listing.errors[path] = error.with_traceback(None)
        else:
            self._failures = 0
