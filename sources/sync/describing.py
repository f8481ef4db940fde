"""A file's metadata: the source's defaults, folder names, the file's own labels, then its row in the CSV file."""

import tempfile
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from django.db import transaction

from foundation.errors import FootnoteError
from ingestion.corpus.metadata import Metadata
from sources.errors import BadMetadataFile, StillBeingWritten
from sources.models import MetadataTable, Source
from sources.places.listing import Entry, Listing
from sources.state import hold_current
from sources.sync.metadata_file import field_name, read_rows

SKIPPED_LEVEL = "-"
LONGEST_LABEL = 500

Values = dict[str, Any]


class Describer:
    """Takes the CSV file out of the listing, since it is no document."""

    def __init__(self, source: Source, listing: Listing) -> None:
        self._source = source
        self._by_folder: dict[tuple[str, ...], Values] = {}
        self.error: FootnoteError | None = None
        rows = self._table_rows(listing) if source.metadata_file else {}
        self._by_path, unmatched = _match(rows, listing.entries.keys() | listing.errors.keys())
        if unmatched:
            examples = ", ".join(f"“{name}”" for name in unmatched[:5])
            listing.warnings.append(
                f"Rows of {source.metadata_file} that name no file, or several: {len(unmatched):,}, "
                f"such as {examples}."
            )

    def metadata_of(self, entry: Entry) -> Values:
        if entry.folders not in self._by_folder:
            self._by_folder[entry.folders] = self._of_folders(entry.folders)
        values = _combined(self._by_folder[entry.folders], entry.metadata or {})
        return _combined(values, self._by_path.get(entry.path, {}))

    def _of_folders(self, folders: tuple[str, ...]) -> Values:
        values = self._source.metadata
        for label, folder in zip(self._source.folder_fields, folders, strict=False):
            if label != SKIPPED_LEVEL:
                name, folder = field_name(label), folder[:LONGEST_LABEL]
                level: Values = {name: folder} if name else {"fields": {label: folder}}
                values = _combined(values, Metadata(**level).as_json())
        return values

    def _table_rows(self, listing: Listing) -> dict[str, Values]:
        """While the file is missing or faulty its last good reading holds, so no document loses its metadata."""
        table = MetadataTable.objects.filter(source=self._source).first() or MetadataTable(
            source=self._source
        )
        entry = listing.entries.pop(listing.metadata_path, None)
        try:
            if entry is None:
                raise listing.errors.pop(
                    listing.metadata_path, BadMetadataFile("The source has no such file.")
                )
            if (fingerprint := f"{entry.fingerprint} {entry.path}") != table.fingerprint:
                with tempfile.TemporaryDirectory() as folder:
                    entry.copy_to(copy := Path(folder, "table"))
                    table.rows, table.fingerprint = read_rows(copy), fingerprint
                with transaction.atomic():
                    hold_current(self._source)
                    table.save()
        except FootnoteError as error:
            self.error = error
            listing.warnings.append(f"{self._source.metadata_file} was not applied. {error.message}")
        return table.rows

    @property
    def is_waiting(self) -> bool:
        return isinstance(self.error, StillBeingWritten)


def _combined(general: Values, particular: Values) -> Values:
    values = general | particular
    if "tags" in general and "tags" in particular:
        values["tags"] = list(dict.fromkeys(general["tags"] + particular["tags"]))
    if "fields" in general and "fields" in particular:
        values["fields"] = general["fields"] | particular["fields"]
    return values


def keeping_edits(current: Values, given_before: Values, given_now: Values) -> Values:
    """What the source says now, except where a person has changed what it said before."""
    versions = current, given_before, given_now
    merged = _keeping_edits(*versions) | {"fields": _keeping_edits(*(v.get("fields", {}) for v in versions))}
    return {name: value for name, value in merged.items() if value}


def _keeping_edits(current: Values, before: Values, now: Values) -> Values:
    chosen = {name: now if current.get(name) == before.get(name) else current for name in current | now}
    return {name: values[name] for name, values in chosen.items() if name in values}


def _match(rows: dict[str, Values], paths: Collection[str]) -> tuple[dict[str, Values], list[str]]:
    """A row names a file by its path or, where that leaves no doubt, by a part of it or by a longer one."""
    matched = {name: values for name, values in rows.items() if name in paths}
    loose = [name for name in rows if name not in paths]
    whole, endings = _spellings(paths if loose else [])
    unmatched = []
    for name in loose:
        names = _names_in(name)
        longer = next((whole[names[start:]] for start in range(len(names)) if names[start:] in whole), None)
        is_absolute = name.startswith(("/", "\\")) or ":" in name
        found = whole.get(names) or endings.get(names) or (longer if is_absolute else None) or set()
        if len(found) == 1:
            matched.setdefault(next(iter(found)), rows[name])
        else:
            unmatched.append(name)
    return matched, unmatched


_Index = dict[tuple[str, ...], set[str]]


def _spellings(paths: Collection[str]) -> tuple[_Index, _Index]:
    whole: _Index = defaultdict(set)
    endings: _Index = defaultdict(set)
    for path in paths:
        names = _names_in(path)
        whole[names].add(path)
        for start in range(len(names)):
            endings[names[start:]].add(path)
            endings[*names[start:-1], names[-1].rpartition(".")[0]].add(path)
    return whole, endings


def _names_in(path: str) -> tuple[str, ...]:
    """The same for Windows and macOS spellings, and in any letter case."""
    plain = unicodedata.normalize("NFC", unquote(path)).casefold().replace("\\", "/")
    return tuple(" ".join(name.split()) for name in plain.split("/") if name not in ("", "."))
