"""Makes a reading the one that search sees, in one transaction."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.db import transaction

from foundation.database.bulk import copy_rows
from foundation.jobs.declaring import end_with_transaction
from ingestion.corpus.editing import apply_metadata
from ingestion.corpus.rereading import queue_improvements
from ingestion.index import backfill
from ingestion.index.embedders import is_english
from ingestion.models import (
    Chunk,
    ChunkSet,
    Collection,
    Document,
    Page,
    Posting,
    Status,
    StoredBlock,
    StoredTable,
    Version,
)
from ingestion.models.packed_words import pack_words
from ingestion.pipeline.preparing import Prepared
from ingestion.readers.versions import READER_VERSION
from ingestion.redaction.text import Redaction
from ingestion.text.blocks import NOWHERE, Box, Reading, text_offsets

PICTURES_WAIT = "The pictures beside its text are waiting to be read."


@transaction.atomic
def publish(version: Version, reading: Reading, prepared: Prepared, redaction: Redaction | None) -> None:
    document = Document.objects.select_for_update(no_key=True).filter(id=version.document_id).first()
    if document is None or version.id not in (document.version_id, document.pending_id):
        return  # Deleted or overtaken while it was being read.
    end_with_transaction()
    document.unredact()
    chunk_set = _create_set(version, reading, prepared, redaction)
    _write_content(chunk_set, reading, redaction.blackouts if redaction else {})
    _write_index(chunk_set, prepared)
    if document.chunk_set_id:
        backfill.carry_over(document, chunk_set)
        retire(document.chunk_set_id)
    if document.pending_id == version.id or not document.chunk_set_id:
        # If this stands in for a later upload that failed, that failure stays on show.
        later = document.versions.filter(number__gt=version.number, status=Status.FAILED)
        document.pending = later.order_by("number").last()
        document.version, document.name = version, document.versions.get(id=version.id).file_name
    document.chunk_set, document.guessed = chunk_set, _guesses(reading, prepared)
    apply_metadata(document)
    Version.objects.filter(id=version.id).update(
        status=Status.SEARCHABLE,
        warnings=reading.warnings,
        error_code="",
        error_message="",
        page_count=len(reading.pages) or None,
        format=reading.format,
        reader_version=READER_VERSION,
    )
    if reading.has_unread_pictures:
        queue_improvements([version.id])
    note_languages(document.collection_id, set(prepared.piece_languages))
    backfill.start(document, chunk_set)


def keep_if_same(version: Version, reading: Reading, prepared: Prepared) -> bool:
    """Whether the live chunks and tables are what this reading gives. Then they stay, with their vectors."""
    live = ChunkSet.objects.filter(version=version, live_document__isnull=False)
    stored = Chunk.objects.filter(chunk_set__in=live).values_list("section", "text")
    if list(stored) != [(piece.section, piece.text) for piece in prepared.pieces]:
        return False
    tables = StoredTable.objects.filter(chunk_set__in=live).order_by("start").values_list("data", flat=True)
    if list(map(bytes, tables)) != [table.data for table in prepared.tables]:
        return False
    live.update(notes=reading.notes + prepared.notes)
    Version.objects.filter(id=version.id).update(format=reading.format)
    return True


def _create_set(
    version: Version, reading: Reading, prepared: Prepared, redaction: Redaction | None
) -> ChunkSet:
    sizes = [len(piece.text) for piece in prepared.pieces]
    foreign = (
        size
        for size, language in zip(sizes, prepared.piece_languages, strict=True)
        if not is_english(language)
    )
    return ChunkSet.objects.create(
        version=version,
        redacted=bool(redaction),
        removed_names=redaction.names if redaction else {},
        names_remain=bool(redaction and redaction.names_remain),
        notes=reading.notes + [PICTURES_WAIT] * reading.has_unread_pictures + prepared.notes,
        chunk_count=len(sizes),
        term_count=prepared.postings.term_count,
        characters=sum(sizes),
        foreign_characters=sum(foreign),
        languages=prepared.languages,
        opening=prepared.opening,
    )


def _write_content(chunk_set: ChunkSet, reading: Reading, blackouts: dict[int, list[Box]]) -> None:
    Page.objects.bulk_create(
        Page(chunk_set=chunk_set, blackouts=blackouts.get(page.number, []), **asdict(page))
        for page in reading.pages
    )
    columns = "chunk_set_id start end kind level header_rows text place words is_packed first_page last_page"
    copy_rows(StoredBlock, columns.split(), _block_rows(chunk_set, reading))


def _block_rows(chunk_set: ChunkSet, reading: Reading) -> Iterator[tuple[Any, ...]]:
    for block, start in zip(reading.blocks, text_offsets(reading.blocks), strict=True):
        pages = block.words["page"]
        yield (
            chunk_set.id,
            start,
            start + len(block.text),
            block.kind.value,
            block.level,
            block.header_rows,
            block.text,
            "{}" if block.place == NOWHERE else json.dumps(asdict(block.place)),
            pack_words(block.words),
            True,
            *((int(pages.min()), int(pages.max())) if len(pages) else (None, None)),
        )


def _write_index(chunk_set: ChunkSet, prepared: Prepared) -> None:
    columns = "id chunk_set_id position section text parts pages language context"
    copy_rows(Chunk, columns.split(), _chunk_rows(chunk_set, prepared))
    postings = prepared.postings.rows()
    copy_rows(Posting, ["term", "occurrences", "chunk_set_id"], ((*row, chunk_set.id) for row in postings))
    tables = (StoredTable(chunk_set=chunk_set, **table._asdict()) for table in prepared.tables)
    StoredTable.objects.bulk_create(tables, batch_size=200)


def _chunk_rows(chunk_set: ChunkSet, prepared: Prepared) -> Iterator[tuple[Any, ...]]:
    # Counted within the version, since a rolled-back attempt uses up an id.
    ordinal = chunk_set.version.chunk_sets.count()
    rows = zip(prepared.pieces, prepared.piece_languages, prepared.contexts, strict=True)
    return (
        (
            uuid.uuid5(chunk_set.version_id, f"{ordinal} {position}"),
            *(chunk_set.id, position, piece.section, piece.text, json.dumps(piece.parts), piece.pages),
            *(language, context),
        )
        for position, (piece, language, context) in enumerate(rows)
    )


def retire(old_id: int) -> None:
    """The old set keeps its blocks and pages for citations. Its vectors wait for the backfill to reuse them."""
    for model in (Posting, Chunk, StoredTable):
        model.objects.filter(chunk_set=old_id).delete()


def _guesses(reading: Reading, prepared: Prepared) -> dict[str, str]:
    properties = reading.properties
    guesses = {
        "title": properties.title or prepared.first_heading,
        "author": properties.author,
        "date": properties.date.isoformat() if properties.date else "",
        "language": "".join(prepared.languages[:1]),
    }
    return {name: value[:500] for name, value in guesses.items() if value}


def note_languages(collection_id: uuid.UUID, languages: set[str]) -> None:
    collections = Collection.objects.filter(id=collection_id).exclude(languages__contains=list(languages))
    for collection in collections.select_for_update(no_key=True):
        collection.languages = sorted({*collection.languages, *languages})
        collection.save(update_fields=["languages"])
