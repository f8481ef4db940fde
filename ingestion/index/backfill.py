"""Computes the vectors that are missing, a slice at a time, so that documents take turns."""

import hashlib
from uuid import UUID

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Q
from pgvector import HalfVector

from ingestion import jobs
from ingestion.bulk import copy_rows
from ingestion.index import embedders, hnsw
from ingestion.index.texts import model_text
from ingestion.models import Chunk, ChunkSet, Collection, Document, Embedder, Embedding, Status, Version
from ingestion.parts import stored_parts
from rag_project.foundation.inference.runtime import embed_passages
from rag_project.foundation.inference.spec import Role
from rag_project.foundation.inference.store import compiled_folder

CHUNKS_PER_JOB = 128


def start(document: Document, chunk_set: ChunkSet) -> None:
    """Call inside the transaction that publishes or retitles a document."""
    choose_embedder(document.collection, has_new_foreign_text=chunk_set.foreign_characters > 0)
    queue(chunk_set.id)


def choose_embedder(collection: Collection, has_new_foreign_text: bool = False) -> None:
    collection.refresh_from_db(from_queryset=Collection.objects.select_for_update(no_key=True))
    wanted = embedders.wanted_embedder(collection, has_new_foreign_text)
    if wanted == (collection.next_embedder or collection.embedder):
        return
    if collection.embedder is None:
        collection.embedder = wanted
    else:
        collection.next_embedder = wanted
        embedders.live_sets(collection).update(embedded_by=[])
        for chunk_set_id in embedders.live_sets(collection).values_list("id", flat=True):
            queue(chunk_set_id)
    collection.save(update_fields=["embedder", "next_embedder"])


def resume() -> None:
    """At a worker's start: follows a changed setting, and takes up vectors that could not be computed before."""
    for collection in Collection.objects.exclude(embedder=None):
        with transaction.atomic():
            choose_embedder(collection)
        embedders.finish_move(collection)
    unfinished = Q(version__status=Status.SEARCHABLE) | Q(collection__next_embedder__isnull=False)
    waiting = {job.args.get("chunk_set_id") for job in jobs.waiting(jobs.EMBEDDING)}
    for chunk_set_id in (
        Document.objects.filter(unfinished).exclude(chunk_set=None).values_list("chunk_set", flat=True)
    ):
        if chunk_set_id not in waiting:
            queue(chunk_set_id)


def queue(chunk_set_id: int, first: int = 0) -> None:
    jobs.defer(
        "ingestion.tasks.embed_chunks",
        jobs.EMBEDDING,
        f"embed {chunk_set_id}",
        chunk_set_id=chunk_set_id,
        first=first,
    )


def embed_chunks(chunk_set_id: int, first: int) -> None:
    document = (
        Document.objects.filter(chunk_set=chunk_set_id).select_related("collection", "chunk_set").first()
    )
    if document is None or document.chunk_set is None:
        return
    collection, end = document.collection, first + CHUNKS_PER_JOB
    chunks = list(Chunk.objects.filter(chunk_set=chunk_set_id, position__gte=first, position__lt=end))
    in_use = list(filter(None, {collection.embedder, collection.next_embedder}))
    for embedder in in_use:
        _fill(
            document,
            embedder,
            [c for c in chunks if embedder.multilingual or embedders.is_english(c.language)],
        )
    if end < document.chunk_set.chunk_count:
        queue(chunk_set_id, end)
    else:
        _finish(document, document.chunk_set, in_use)


def _fill(document: Document, embedder: Embedder, chunks: list[Chunk]) -> None:
    texts = {
        c.position: model_text(
            document.title, c.section, c.text, stored_parts(c.parts), c.context, figures=False
        )
        for c in chunks
    }
    hashes = {position: _hash(document.collection_id, text) for position, text in texts.items()}
    own = Embedding.objects.filter(chunk_set=document.chunk_set_id, embedder=embedder)
    present = dict(own.filter(position__in=hashes).values_list("position", "text_hash"))
    missing = {
        position: text_hash for position, text_hash in hashes.items() if present.get(position) != text_hash
    }
    known = Embedding.objects.filter(embedder=embedder, text_hash__in=missing.values()).distinct("text_hash")
    vectors = dict(known.values_list("text_hash", "vector"))
    new = {text_hash: texts[position] for position, text_hash in missing.items() if text_hash not in vectors}
    if new:
        vectors |= zip(new, embed_passages(embedder.name, list(new.values())), strict=True)
    with transaction.atomic():
        # The lock keeps a deletion from slipping in between this check and the rows.
        if Document.objects.select_for_update(no_key=True).filter(chunk_set=document.chunk_set_id):
            own.filter(position__in=missing).delete()
            owners = document.collection_id, document.chunk_set_id, embedder.id
            rows = (
                (*owners, at, text_hash, vector_text(vectors[text_hash])) for at, text_hash in missing.items()
            )
            columns = ["collection_id", "chunk_set_id", "embedder_id", "position", "text_hash", "vector"]
            copy_rows(Embedding, columns, rows)


def _finish(document: Document, chunk_set: ChunkSet, in_use: list[Embedder]) -> None:
    if chunk_set.foreign_characters:
        compiled_folder(Role.RERANKER, settings.MULTILINGUAL_RERANKER)  # So that no question waits for it.
    done = [embedder.id for embedder in in_use if _is_complete(chunk_set, embedder)]
    ChunkSet.objects.filter(id=chunk_set.id).update(embedded_by=done)
    older = ChunkSet.objects.filter(version__document=document, id__lt=chunk_set.id)
    Embedding.objects.filter(chunk_set__in=older).delete()
    embedders.finish_move(document.collection)
    if len(done) == len(in_use):
        live = Document.objects.filter(chunk_set=chunk_set).values("version")
        Version.objects.filter(id__in=live, status=Status.SEARCHABLE).update(status=Status.READY)
    hnsw.build_when_worthwhile(in_use)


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
    return HalfVector(vector).to_text()
