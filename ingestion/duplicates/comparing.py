"""Compares each ready document with the others of its collection: by bytes, by words and by meaning."""

import itertools
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from uuid import UUID

import numpy as np
from django.db import IntegrityError, transaction
from django.db.models import Avg, F, Q, QuerySet
from pgvector.django import HalfVectorField

from foundation import jobs
from ingestion.duplicates import near_copies
from ingestion.models import Document, Duplicate, Embedding, Fingerprint, Status, StoredBlock

NEAR_COPY = 0.85
SAME_MEANING = 0.97
MOST_MATCHES = 3  # For one document. A hundred filled-in copies of a form must not make five thousand pairs.
MOST_CANDIDATES = 1000
DOCUMENTS_AT_ONCE = 500
VECTORS_AT_ONCE = 5000
SECONDS_A_RUN = 30
_VALUE = np.dtype("<f2")
_DOCUMENT = "chunk_set__live_document"


class Match(NamedTuple):
    document_id: UUID
    level: Duplicate.Level
    similarity: float


def compare_new_documents() -> None:
    """Works for a limited time, and only while no file is being ingested. The next run takes up the rest."""
    deadline = time.monotonic() + SECONDS_A_RUN

    def may_go_on(_: object = None) -> bool:
        return time.monotonic() < deadline and not jobs.waiting(jobs.READING, jobs.EMBEDDING).exists()

    while may_go_on() and (first := _not_compared().first()):
        waiting = _not_compared().filter(collection=first.collection_id)[:DOCUMENTS_AT_ONCE]
        _compare({document: _fingerprint(document) for document in itertools.takewhile(may_go_on, waiting)})


def _not_compared() -> QuerySet[Document]:
    """Vectors of different models are never compared, so a new embedder makes every fingerprint stale."""
    fresh = Q(chunk_set__fingerprint__embedder_id=F("collection__embedder"))
    ready = Document.objects.filter(
        version__status=Status.READY, trashed_at=None, collection__trashed_at=None
    )
    ready = ready.filter(~fresh, chunk_set__isnull=False, collection__embedder__isnull=False)
    return ready.select_related("collection", "version").order_by("created_at", "id")


def _fingerprint(document: Document) -> Fingerprint:
    texts = StoredBlock.objects.filter(chunk_set=document.chunk_set_id).values_list("text", flat=True)
    minhash, embedder_id = near_copies.signature(texts), document.collection.embedder_id
    vectors = Embedding.objects.filter(chunk_set=document.chunk_set_id, embedder=embedder_id)
    mean = np.array(vectors.aggregate(mean=Avg("vector", output_field=HalfVectorField()))["mean"] or [])
    return Fingerprint(
        chunk_set_id=document.chunk_set_id,
        minhash=minhash,
        bands=near_copies.band_keys(document.collection_id, minhash),
        embedder_id=embedder_id,
        vector=(mean / (np.linalg.norm(mean) or 1)).astype(_VALUE).tobytes(),
    )


def _compare(batch: dict[Document, Fingerprint]) -> None:
    by_meaning = _same_meaning({document: bytes(own.vector) for document, own in batch.items() if own.vector})
    for document, fingerprint in batch.items():
        with suppress(IntegrityError), transaction.atomic():  # One of its matches was deleted meanwhile.
            unchanged = {"chunk_set": document.chunk_set_id, "collection": document.collection_id}
            if Document.objects.select_for_update(no_key=True).filter(**unchanged):
                matches = [*_same_bytes(document), *_near_copies(document, fingerprint)]
                _store(document, fingerprint, matches + by_meaning.get(document, []))


def _same_bytes(document: Document) -> list[Match]:
    same = Document.objects.filter(collection=document.collection_id, version__sha256=document.current.sha256)
    ids = (
        same.filter(chunk_set__fingerprint__isnull=False).order_by("created_at").values_list("id", flat=True)
    )
    return [Match(id, Duplicate.Level.SAME_BYTES, 1) for id in ids[: MOST_MATCHES + 1]]


def _near_copies(document: Document, own: Fingerprint) -> list[Match]:
    candidates = _fingerprints_beside(document).filter(bands__overlap=own.bands).order_by("-chunk_set")
    matches = [
        Match(id, Duplicate.Level.NEAR_COPY, near_copies.similarity(bytes(own.minhash), minhash))
        for id, minhash in candidates.values_list(_DOCUMENT, "minhash")[:MOST_CANDIDATES]
    ]
    return _best([match for match in matches if match.similarity >= NEAR_COPY])


def _same_meaning(batch: dict[Document, bytes]) -> dict[Document, list[Match]]:
    """One pass over the collection's vectors serves the whole batch. Each is matched with those before it."""
    if not batch:
        return {}
    documents, own = list(batch), _matrix(list(batch.values()))
    matches: dict[Document, list[Match]] = {document: [] for document in documents}

    def take(ids: list[UUID], cosines: np.ndarray) -> None:
        for row in np.flatnonzero((cosines >= SAME_MEANING).any(axis=1)):
            best = [at for at in np.argsort(-cosines[row])[:MOST_MATCHES] if cosines[row, at] >= SAME_MEANING]
            found = [
                Match(ids[at], Duplicate.Level.SAME_MEANING, min(float(cosines[row, at]), 1)) for at in best
            ]
            matches[documents[row]] = _best(matches[documents[row]] + found)

    take([document.id for document in documents], np.tril(own @ own.T, k=-1))
    for ids, vectors in _stored_vectors(documents[0]):
        take(ids, own @ vectors.T)
    return matches


def _stored_vectors(document: Document) -> Iterator[tuple[list[UUID], np.ndarray]]:
    stored = _fingerprints_beside(document).filter(embedder_id=document.collection.embedder_id)
    rows = stored.exclude(vector=b"").values_list(_DOCUMENT, "vector").iterator(VECTORS_AT_ONCE)
    while some := list(itertools.islice(rows, VECTORS_AT_ONCE)):
        yield [id for id, _ in some], _matrix([vector for _, vector in some])


def _fingerprints_beside(document: Document) -> QuerySet[Fingerprint]:
    return Fingerprint.objects.filter(chunk_set__live_document__collection=document.collection_id)


def _matrix(vectors: list[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(vectors), _VALUE).reshape(len(vectors), -1).astype(np.float32)


def _best(matches: list[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: -match.similarity)[: MOST_MATCHES + 1]  # One may be itself.


def _store(document: Document, fingerprint: Fingerprint, matches: list[Match]) -> None:
    """`matches` come with the strongest level first. What an editor has decided stays decided."""
    Fingerprint.objects.filter(chunk_set__version__document=document).delete()
    fingerprint.save(force_insert=True)
    strongest: dict[UUID, Match] = {}
    for match in matches:
        if match.document_id != document.id and len(strongest) < MOST_MATCHES:
            strongest.setdefault(match.document_id, match)
    of_earlier_text = Duplicate.objects.filter(Q(newer=document) | Q(older=document), decided=False)
    of_earlier_text.exclude(level=Duplicate.Level.NEW_EDITION).delete()
    for other in Document.objects.filter(id__in=strongest, collection=document.collection_id):
        older, newer = sorted([document, other], key=lambda one: (one.created_at, one.id))
        _, level, similarity = strongest[other.id]
        Duplicate.objects.get_or_create(
            newer=newer, older=older, defaults={"level": level, "similarity": similarity}
        )
