"""A stored original as a file that a parser can open."""

from pathlib import Path

from ingestion.models import Version
from rag_project.foundation.errors import FootnoteError


class OriginalMissing(FootnoteError):
    code = "original_missing"
    status = 410
    default_message = (
        "The stored file is gone from the data folder. Restore it from a backup, or upload it anew."
    )


def original_path(version: Version) -> Path:
    path = Path(version.file.path)
    if not path.is_file():
        raise OriginalMissing
    return path
