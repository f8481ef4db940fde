"""Computes the vectors that are missing, a slice at a time, so that documents take turns."""

import hashlib
from collections.abc import Iterable
from uuid import UUID

import numpy as np
from django.conf import settings
from django.db import connection, transaction
from django.db.models import BigIntegerField, F, Func, Value
from django.db.models.functions import Cast, Now
from pgvector import HalfVector

from foundation import jobs
from foundation.database.bulk import copy_rows
from foundation.inference.spec import Role
from foundation.inference.store import ModelUnavailable, compiled_folder
from foundation.jobs.declaring import end_with_transaction
from foundation.privacy.known import Excerpt
from foundation.remote_models.permission import draw_on, permitted
from ingestion.index import embedders, vectors
from ingestion.models import Chunk, ChunkSet, Collection, Document, Embedder, Embedding, Status, Version

CHUNKS_PER_JOB = 128
_CARRY_OVER = """
    INSERT INTO ingestion_embedding (chunk_set_id, collection_id, embedder_id, position, text_hash, vector)
    SELECT new.chunk_set_id, collection_id, embedder_id, new.position, text_hash, vector
    FROM ingestion_chunk new
    JOIN (
        SELECT DISTINCT ON (md5(section || text)) md5(section || text) AS content, language, made.*
        FROM ingestion_chunk JOIN ingestion_embedding made USING (chunk_set_id, position)
        WHERE chunk_set_id = %(old)s AND embedder_id = %(embedder)s
    ) old ON (old.content, old.language) = (md5(new.section || new.text), new.language)
    WHERE new.chunk_set_id = %(new)s
"""


def start(document: Document, chunk_set: ChunkSet) -> None:
    """Call inside the transaction that publishes or retitles a document."""
    collection = document.collection
    embedders.lock(collection)
    latest = collection.next_embedder or collection.embedder
    becomes_multilingual = (
        chunk_set.foreign_characters > 0
        and not (collection.embedder_is_chosen or (latest and latest.multilingual))
        and embedders.has_much_foreign_text(collection)
    )
    if latest is None or becomes_multilingual:
        begin_move(
            collection, embedders.embedder_named(*embedders.in_settings(collection, becomes_multilingual))
        )
    # A small file can hold much text, and that shows only now.
    with jobs.in_bulk(jobs.SINGLE - 1 if chunk_set.chunk_count > CHUNKS_PER_JOB else jobs.EXPRESS):
        queue(chunk_set.id)


def carry_over(document: Document, chunk_set: ChunkSet) -> None:
    """Chunks that a new reading leaves as they were stay searchable by meaning. The backfill checks each."""
    sets = {"old": document.chunk_set_id, "new": chunk_set.id, "embedder": document.collection.embedder_id}
    with connection.cursor() as cursor:
        cursor.execute(_CARRY_OVER, sets)
    ChunkSet.objects.filter(id=chunk_set.id).update(embedded_at=Now())


@transaction.atomic
def follow_permission(collection: Collection) -> None:
    """When it begins or ceases to allow the LLM, it moves to or from the embedder on a server."""
    embedders.lock(collection)
    latest = collection.next_embedder or collection.embedder
    must_leave = embedders.is_remote(latest) and not collection.allow_llm
    if must_leave or (latest and settings.EMBED_MODEL and not collection.embedder_is_chosen):
        wanted = embedders.embedder_named(
            *embedders.in_settings(collection, embedders.needs_multilingual(collection))
        )
        if wanted != latest:
            begin_move(collection, wanted)
            embedders.finish_move(collection)  # It may be empty.


def begin_move(collection: Collection, wanted: Embedder) -> None:
    """For a locked collection. A move to the embedder that it has calls off the move that is under way."""
    if collection.embedder in (None, wanted):
        collection.embedder, collection.next_embedder = wanted, None
    else:
        collection.next_embedder = wanted
        # Vectors that it left behind are used again, but only after each was compared with today's text.
        others = Func(F("embedded_by"), Cast(Value(wanted.id), BigIntegerField()), function="array_remove")
        live = embedders.live_sets(collection)
        live.filter(embedded_by__contains=[wanted.id]).update(embedded_by=others)
        with jobs.in_bulk(jobs.REBUILD):
            # In no order, so that those that are done are a fair sample for a query adapter.
            _queue_each(live.order_by("?").values_list("id", flat=True))
    collection.save(update_fields=["embedder", "next_embedder"])


def resume() -> None:
    """At a worker's start: takes up vectors that could not be computed before."""
    unfinished = set(
        Document.objects.filter(version__status=Status.SEARCHABLE).values_list("chunk_set", flat=True)
    )
    for collection in Collection.objects.exclude(next_embedder=None):
        embedders.finish_move(collection)
        if following := collection.next_embedder:
            unfinished.update(embedders.sets_without(collection, following).values_list("id", flat=True))
    in_hand = jobs.waiting(jobs.EMBEDDING).values_list("args__chunk_set_id", flat=True)
    with jobs.in_bulk():
        _queue_each(sorted(filter(None, unfinished.difference(in_hand))))


def queue(chunk_set_id: int, first: int = 0) -> None:
    _queue_each([chunk_set_id], first)


def _queue_each(chunk_set_ids: Iterable[int], first: int = 0) -> None:
    by_lock = {embedding_lock(id): {"chunk_set_id": id, "first": first} for id in chunk_set_ids}
    jobs.defer_each("ingestion.tasks.embed_chunks", jobs.EMBEDDING, by_lock)


def embedding_lock(chunk_set_id: int) -> str:
    return f"embed {chunk_set_id}"


def embed_chunks(chunk_set_id: int, first: int) -> None:
    document = (
        Document.objects.filter(chunk_set=chunk_set_id).select_related("collection", "chunk_set").first()
    )
    if document is None or document.chunk_set is None:
        return
    collection, end = document.collection, first + CHUNKS_PER_JOB
    chunks = list(Chunk.objects.filter(chunk_set=chunk_set_id, position__gte=first, position__lt=end))
    in_use = list(filter(None, [collection.embedder, collection.next_embedder]))
    with permitted(collection.allow_llm, in_background=True):
        for embedder in list(in_use):
            legible = [c for c in chunks if embedder.multilingual or embedders.is_english(c.language)]
            try:
                _fill(document, embedder, legible)
            except ModelUnavailable as error:
                # A model that is on its way out is not waited for, and a server that is down may come back.
                is_next = embedder == collection.next_embedder
                if len(in_use) == 1 or (is_next and embedders.is_remote(embedder)):
                    raise
                in_use.remove(embedder)
                if is_next:
                    embedders.abandon_move(collection, embedder, error)
    if end < document.chunk_set.chunk_count:
        with transaction.atomic():
            end_with_transaction()
            queue(chunk_set_id, end)
    else:
        _finish(document, document.chunk_set, in_use)


def _fill(document: Document, embedder: Embedder, chunks: list[Chunk]) -> None:
    inputs = vectors.inputs_of(embedder.name, document.title, chunks)
    hashes = {position: _hash(document.collection_id, str(given)) for position, given in inputs.items()}
    own = Embedding.objects.filter(chunk_set=document.chunk_set_id, embedder=embedder)
    present = dict(own.filter(position__in=hashes).values_list("position", "text_hash"))
    missing = {
        position: text_hash for position, text_hash in hashes.items() if present.get(position) != text_hash
    }
    known = Embedding.objects.filter(embedder=embedder, text_hash__in=missing.values()).distinct("text_hash")
    by_hash = dict(known.values_list("text_hash", "vector"))
    new = {text_hash: inputs[position] for position, text_hash in missing.items() if text_hash not in by_hash}
    if new:
        draw_on([Excerpt(chunk.text) for chunk in chunks if hashes[chunk.position] in new])
        made = vectors.embed(embedder.name, list(new.values()))
        embedders.check_dimensions(embedder, made[0])
        Embedder.objects.filter(id=embedder.id, dimensions=None).update(dimensions=len(made[0]))
        by_hash |= zip(new, made, strict=True)
    with transaction.atomic():
        # The lock keeps a deletion or a move from slipping in between this check and the rows.
        locked = Document.objects.select_for_update(no_key=True)
        if locked.filter(chunk_set=document.chunk_set_id, collection=document.collection_id):
            own.filter(position__in=missing).delete()
            owners = document.collection_id, document.chunk_set_id, embedder.id
            rows = (
                (*owners, at, text_hash, vector_text(by_hash[text_hash])) for at, text_hash in missing.items()
            )
            columns = ["collection_id", "chunk_set_id", "embedder_id", "position", "text_hash", "vector"]
            copy_rows(Embedding, columns, rows)
            ChunkSet.objects.filter(live_document=document).update(embedded_at=Now())


def _finish(document: Document, chunk_set: ChunkSet, in_use: list[Embedder]) -> None:
    if chunk_set.foreign_characters:
        compiled_folder(Role.RERANKER, settings.MULTILINGUAL_RERANKER)  # So that no question waits for it.
    done = [embedder.id for embedder in in_use if _is_complete(chunk_set, embedder)]
    ChunkSet.objects.filter(id=chunk_set.id).update(embedded_by=done)
    older = ChunkSet.objects.filter(version__document=document, id__lt=chunk_set.id)
    Embedding.objects.filter(chunk_set__in=older).delete()
    if document.collection.next_embedder:
        embedders.finish_move(document.collection)
    if len(done) == len(in_use):
        live = Document.objects.filter(chunk_set=chunk_set).values("version")
        Version.objects.filter(id__in=live, status=Status.SEARCHABLE).update(status=Status.READY)


def _is_complete(chunk_set: ChunkSet, embedder: Embedder) -> bool:
    """An embedder that came while the set was half done has its own pass waiting."""
    chunks = (
        chunk_set.chunks.all()
        if embedder.multilingual
        else chunk_set.chunks.filter(language__in=embedders.ENGLISH)
    )
    return chunk_set.embeddings.filter(embedder=embedder).count() >= chunks.count()


def _hash(collection_id: UUID, text: str) -> UUID:
    return UUID(bytes=hashlib.blake2b(text.encode(), digest_size=16, key=collection_id.bytes).digest())


def vector_text(vector: np.ndarray | list[float]) -> str:
    """Five digits tell every 16-bit number from the next. The library's seventeen take much longer."""
    return f"[{','.join([f'{value:.5g}' for value in HalfVector(vector).to_list()])}]"
