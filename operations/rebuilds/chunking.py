"""The rebuild for new chunking. It goes a batch at a time, since new chunks lack vectors for a moment."""

from django.db.models import Max, QuerySet

from foundation import jobs
from ingestion.corpus.queueing import Chunking, queue_readings, reading_lock
from ingestion.index.backfill import embedding_lock
from ingestion.index.embedders import live_sets
from ingestion.models import ChunkingRule, ChunkSet, Collection, Document
from operations.models import Rebuild

BATCH_DOCUMENTS = 50
BATCH_CHUNKS = 2000


def save_rules(collection: Collection, rules: Chunking) -> None:
    collection.chunking_rules.all().delete()
    ChunkingRule.objects.bulk_create(ChunkingRule(collection=collection, **rule) for rule in rules)


def prepare(rebuild: Rebuild) -> None:
    """Chunking needs no model."""


def begin(rebuild: Rebuild) -> None:
    rebuild.last_old_set = live_sets(rebuild.collection).aggregate(last=Max("id", default=0))["last"]
    rebuild.documents = _unqueued(rebuild).count()


def advance(rebuild: Rebuild) -> bool:
    if _is_in_hand(rebuild):
        return False
    rebuild.documents_done += len(rebuild.batch)
    rebuild.batch, chunks = [], 0
    for chunk_set in _unqueued(rebuild).only("version", "chunk_count").order_by("id")[:BATCH_DOCUMENTS]:
        if chunks < BATCH_CHUNKS:
            chunks += chunk_set.chunk_count
            rebuild.batch.append(chunk_set.version_id)
            rebuild.last_queued_set = chunk_set.id
    with jobs.in_bulk(jobs.REBUILD):
        queue_readings(rebuild.batch)
    if not rebuild.batch:
        rebuild.documents = rebuild.documents_done  # Some may have been replaced or deleted meanwhile.
        if left := live_sets(rebuild.collection).filter(id__lte=rebuild.last_old_set).count():
            rebuild.error = f"Documents that keep their old chunks: {left}. The dead letters say why."
    return not rebuild.batch


def _unqueued(rebuild: Rebuild) -> QuerySet[ChunkSet]:
    return live_sets(rebuild.collection).filter(id__gt=rebuild.last_queued_set, id__lte=rebuild.last_old_set)


def _is_in_hand(rebuild: Rebuild) -> bool:
    """Readings are looked at first, since each ends in the transaction that queues its embedding."""
    if jobs.waiting(jobs.READING).filter(lock__in=map(reading_lock, rebuild.batch)).exists():
        return True
    new_sets = Document.objects.filter(version__in=rebuild.batch).values_list("chunk_set", flat=True)
    return jobs.waiting(jobs.EMBEDDING).filter(lock__in=map(embedding_lock, new_sets)).exists()
