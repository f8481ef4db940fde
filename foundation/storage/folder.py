"""Originals in the data folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from foundation.files.drafts import drafting
from foundation.storage import Store


class Folder(FileSystemStorage, Store):
    def _save(self, name: str, content: File) -> str:
        """The bytes reach the disk before their row commits, so a power cut loses neither."""
        name = super()._save(name, content)  # type: ignore[misc]
        with Path(self.path(name)).open("rb") as stored:
            os.fsync(stored)
        return name

    @contextmanager
    def on_disk(self, name: str, again_soon: bool = False) -> Iterator[Path]:
        if not (path := Path(self.path(name))).is_file():
            raise FileNotFoundError(path)
        yield path

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        path = Path(self.path(name))
        for folder in (Path(self.location), path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with drafting(path) as file:
            yield file

    def listing(self) -> Iterator[tuple[str, float]]:
        for path in Path(self.location).glob("*/*"):
            with suppress(FileNotFoundError):  # It has just been deleted.
                yield f"{path.parent.name}/{path.name}", path.lstat().st_mtime

    def place(self, name: str = "") -> str:
        return self.path(name)

    def take_back(self, name: str) -> None:
        self.delete(name)
        with suppress(OSError):  # They hold other files.
            Path(self.path(name)).parent.rmdir()
            Path(self.location).rmdir()
