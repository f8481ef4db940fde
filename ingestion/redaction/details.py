"""A document's name and metadata follow its live reading: redacted with it, and restored without it."""

from functools import cache
from typing import Any

import regex

from foundation.privacy.known import KnownData
from ingestion.models import Document
from ingestion.redaction.text import MARK, redact_file_name, redact_text

_NEVER_PERSONAL = ("date", "language")


def redact_details(document: Document) -> None:
    """Takes a locked document as people named and described it, and leaves it to be saved."""
    chunk_set = document.chunk_set
    if not (chunk_set and chunk_set.redacted):
        for version in document.versions.exclude(unredacted_name="") if document.unredacted else ():
            document.versions.filter(id=version.id).update(name=version.file_name, unredacted_name="")
        document.unredacted = None
        return
    known = KnownData(chunk_set.removed_names)

    def is_in_text(word: str) -> bool:
        return chunk_set.blocks.filter(text__iregex=rf"\m{regex.escape(word)}\M").exists()

    @cache
    def file_name(name: str) -> str:
        return redact_file_name(name, known, is_in_text)[:255]

    for version in document.versions.all():
        names = {"name": file_name(version.file_name), "unredacted_name": version.file_name}
        document.versions.filter(id=version.id).update(**names)
    document.unredacted = {"name": document.name, "given": document.given}
    document.name = file_name(document.name)
    document.given = {
        key: value if key in _NEVER_PERSONAL else MARK if key == "author" else _redacted(value, known)
        for key, value in document.given.items()
    }


def _redacted(value: Any, known: KnownData, label: str = "") -> Any:
    """A field's own name tells what its value is, as a column's heading does."""
    if isinstance(value, dict):
        return {redact_text(key, known): _redacted(item, known, key) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item, known, label) for item in value]
    if label:
        known.locate([f"| {label} |\n|---|\n| {value} |"])
    return redact_text(value, known)
