"""Stores an original, and gives it back as a file that a parser can open."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.core.files import File

from foundation.errors import FootnoteError
from foundation.files import disk
from foundation.storage import store
from ingestion.models import Version


class OriginalMissing(FootnoteError):
    code = "original_missing"
    status = 410
    default_message = "The stored file is gone. Restore it from a backup, or upload it anew."


def store_original(version: Version, file: File) -> None:
    """Saves the version too."""
    disk.ensure_room(version.size)
    version.file.save(version.name, file)


@contextmanager
def original_path(version: Version, again_soon: bool = False) -> Iterator[Path]:
    with ExitStack() as stack:
        with _must_exist():
            path = stack.enter_context(store.on_disk(str(version.file), again_soon))
        try:
            yield path
        except Exception:
            # Its document may be deleted at any time, and each parser fails in its own way then.
            if path.exists() or store.exists(str(version.file)):
                raise
            raise OriginalMissing from None


def open_original(version: Version) -> File:
    with _must_exist():
        return store.open(str(version.file))


@contextmanager
def _must_exist() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise OriginalMissing from None
