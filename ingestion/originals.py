"""Stores an original, and gives it back as a file that a parser can open."""

import os
from pathlib import Path

from django.core.files import File

from ingestion.models import Version
from rag_project.foundation import disk
from rag_project.foundation.errors import FootnoteError


class OriginalMissing(FootnoteError):
    code = "original_missing"
    status = 410
    default_message = (
        "The stored file is gone from the data folder. Restore it from a backup, or upload it anew."
    )


def store_original(version: Version, file: File) -> None:
    """Saves the version too. Its bytes reach the disk before its row commits, so a power cut loses neither."""
    disk.ensure_room(version.size)
    version.file.save(version.name, file)
    with original_path(version).open("rb") as stored:
        os.fsync(stored)


def original_path(version: Version) -> Path:
    path = Path(version.file.path)
    if not path.is_file():
        raise OriginalMissing
    return path
