"""Where originals are kept: a folder or an S3 bucket, with what Footnote needs beyond Django's storage API."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO, cast

from django.core.files.storage import Storage, default_storage

from foundation.errors import FootnoteError


class StorageUnavailable(FootnoteError):
    code = "storage_unavailable"
    status = 503
    retryable = True


class Store(Storage, ABC):
    """Reading a file that is not there raises FileNotFoundError."""

    @abstractmethod
    def on_disk(self, name: str, again_soon: bool = False) -> AbstractContextManager[Path]:
        """The file where a parser can open it, until the block ends."""

    @abstractmethod
    def writing(self, name: str) -> AbstractContextManager[IO[bytes]]:
        """What is written appears under this very name, whole or not at all."""

    @abstractmethod
    def listing(self) -> Iterator[tuple[str, float]]:
        """Each file's name, and when it was written."""

    @abstractmethod
    def place(self, name: str = "") -> str:
        """Where an operator finds the file."""

    def take_back(self, name: str) -> None:
        """Undoes `writing`."""
        self.delete(name)


store = cast(Store, default_storage)
