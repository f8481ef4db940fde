"""Which version of the readers this is, so that stored documents can be read again when that is worth it."""

from ingestion.readers.detection import Format

# For each version, the formats that it reads or chunks differently. Documents from before these were
# recorded have version 0. Add a line when a change is worth reading stored documents again.
_CHANGED_FORMATS: dict[int, set[Format]] = {
    1: set(Format),
}
_HOLD_OTHERS = {Format.ZIP, Format.EML, Format.MSG}

READER_VERSION = max(_CHANGED_FORMATS)


def formats_changed_since(version: int) -> set[str]:
    """With "" for a document whose format is not known."""
    changed = {format for later, formats in _CHANGED_FORMATS.items() if later > version for format in formats}
    return {"", *changed, *_HOLD_OTHERS} if changed else set()
