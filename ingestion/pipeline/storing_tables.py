"""Stores a reading's tables, and gives tables to the readings that were stored without them."""

import time
from collections.abc import Iterable

from django.db import transaction

from foundation import jobs
from ingestion.corpus.queueing import queue_readings
from ingestion.models import ChunkSet, StoredTable
from ingestion.pipeline.preparing import PackedTable, packed_tables
from ingestion.text.blocks import Kind
from ingestion.text.parts import stored_parts

TURN_SECONDS = 45  # The job runs each minute, and others share its queue.


def store_tables(chunk_set: ChunkSet, tables: Iterable[PackedTable]) -> None:
    rows = (StoredTable(chunk_set=chunk_set, **table._asdict()) for table in tables)
    StoredTable.objects.bulk_create(rows, batch_size=200)


def add_missing_tables() -> None:
    lacking = ChunkSet.objects.filter(tables_stored=False).select_for_update(no_key=True, skip_locked=True)
    deadline = time.monotonic() + TURN_SECONDS
    while time.monotonic() < deadline:
        with transaction.atomic():
            if not (chunk_set := lacking.order_by("-id").first()):
                return
            if chunk_set.chunks.exists() and chunk_set.blocks.filter(kind=Kind.TABLE).exists():
                _add_tables(chunk_set)
            ChunkSet.objects.filter(id=chunk_set.id).update(tables_stored=True)


def _add_tables(chunk_set: ChunkSet) -> None:
    stored = list(chunk_set.blocks.all())
    if any(block.place.get("sheet") for block in stored):
        # Only the workbook has the raw values behind the displayed ones.
        with jobs.in_bulk():
            queue_readings([chunk_set.version_id])
        return
    parts = map(stored_parts, chunk_set.chunks.values_list("parts", flat=True))
    store_tables(chunk_set, packed_tables([block.as_block() for block in stored], parts, chunk_set.languages))
