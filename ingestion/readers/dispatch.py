"""Hands a file without page images to the reader of its format."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from ingestion.blocks import Reading
from ingestion.errors import CorruptFile
from ingestion.readers.detection import Format
from rag_project.foundation.errors import FootnoteError

_READERS = {Format.MARKDOWN: "markdown", Format.HTML: "html"}


def read_unpaged(
    path: Path, name: str, format: Format, read_member: Callable[[Path, str], Reading]
) -> Reading:
    """`read_member` reads a PDF or a picture that is found inside the file."""
    reader = import_module(f"ingestion.readers.{_READERS.get(format, 'plain')}")
    try:
        return reader.read(path)
    except (FootnoteError, MemoryError):
        raise
    except Exception as error:
        raise CorruptFile from error
