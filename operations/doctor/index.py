"""Whether each document has its chunks, postings and vectors, or a job that will make them."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from foundation import jobs
from foundation.database.bulk import copy_rows
from foundation.database.connection import snapshot
from ingestion.corpus.editing import apply_metadata
from ingestion.corpus.queueing import queue_reading
from ingestion.index import backfill
from ingestion.index.embedders import ENGLISH
from ingestion.index.postings import OCCURRENCE, postings_of
from ingestion.index.terms import terms_of
from ingestion.index.texts import keyword_text
from ingestion.models import Chunk, ChunkSet, Document, Embedding, Posting, Status, Version
from operations.doctor.findings import REPAIR, Finding, State

CAPPED_FREQUENCY = np.iinfo(OCCURRENCE["frequency"]).max


def check() -> list[Finding]:
    # A job leaves the queue only after its work has committed, so one moment shows one or the other.
    with snapshot():
        found = [*_stuck_versions(), *_incomplete_documents()]
        count = Document.objects.exclude(chunk_set=None).count()
    return found or [Finding(State.OK, "index", f"Nothing is stuck or incomplete. Documents: {count}.")]


def _in_hand(argument: str) -> set[str]:
    """The values that this argument has in the jobs that are running or waiting."""
    waiting = jobs.waiting(jobs.READING, jobs.EMBEDDING, jobs.LONG_RUNNING).filter(args__has_key=argument)
    return set(map(str, waiting.values_list(f"args__{argument}", flat=True)))


def _stuck_versions() -> Iterator[Finding]:
    being_read = _in_hand("version_id")
    wanted = Q(document__version=F("id")) | Q(document__pending=F("id"))
    for version in Version.objects.filter(wanted, status__in=[Status.QUEUED, Status.READING]):
        if str(version.id) not in being_read:
            message = f"“{version}” (document {version.document_id}) is {version.status}, and has no job."
            yield Finding(State.FAULT, "jobs", message, REPAIR, partial(queue_reading, version), True)


def _incomplete_documents() -> Iterator[Finding]:
    being_read, being_embedded = _in_hand("version_id"), _in_hand("chunk_set_id")
    for chunk_set in _live_sets().iterator(chunk_size=200):
        document, version = chunk_set.live_document, chunk_set.version
        fault = partial(_fault, document)
        if chunk_set.stored_chunks != chunk_set.chunk_count:
            if str(version.id) not in being_read:
                yield fault("chunks", "has lost chunks", partial(queue_reading, version))
            continue
        if not _has_all_postings(chunk_set):
            yield fault(
                "postings", "has chunks without postings", partial(_rebuild_postings, chunk_set), False
            )
        if str(chunk_set.id) in being_embedded:
            continue
        if chunk_set.lacks_vectors:
            yield fault("vectors", "has chunks without vectors", partial(backfill.queue, chunk_set.id))
        elif version.status == Status.SEARCHABLE:
            yield fault("jobs", "is not ready, and has no job", partial(backfill.queue, chunk_set.id))


def _fault(
    document: Document, check: str, flaw: str, repair: Callable[[], None], needs_worker: bool = True
) -> Finding:
    message = f"“{document.name}” (document {document.id}) {flaw}."
    return Finding(State.FAULT, check, message, REPAIR, repair, needs_worker)


def _live_sets() -> QuerySet:
    chunks = Chunk.objects.filter(chunk_set=OuterRef("id")).order_by()
    vector = Embedding.objects.filter(
        chunk_set=OuterRef("chunk_set"),
        position=OuterRef("position"),
        embedder=OuterRef(OuterRef("embedder")),
    )
    without_vector = chunks.filter(~Exists(vector))
    is_multilingual = Q(live_document__collection__embedder__multilingual=True)
    return (
        ChunkSet.objects.filter(live_document__isnull=False)
        .select_related("live_document", "version")
        .annotate(embedder=F("live_document__collection__embedder"))
        .annotate(
            stored_chunks=Coalesce(
                Subquery(chunks.values("chunk_set").annotate(n=Count("*")).values("n")), 0
            ),
            # An English embedder passes over text in other languages.
            lacks_vectors=Exists(without_vector.filter(language__in=ENGLISH))
            | (is_multilingual & Exists(without_vector)),
        )
    )


def _has_all_postings(chunk_set: ChunkSet) -> bool:
    """Together, the postings of the text count each of its terms once."""
    names, packed = set(chunk_set.name_keys), bytearray()
    rows = Posting.objects.filter(chunk_set=chunk_set).values_list("term", "occurrences")
    for term, occurrences in rows:
        if term in names:
            names.remove(term)
        else:
            packed += occurrences
    if names or len(packed) % OCCURRENCE.itemsize:
        return False
    found = np.frombuffer(packed, OCCURRENCE)
    # Where a frequency is too large to store, the chunk's recorded length stands in.
    capped = found[found["frequency"] == CAPPED_FREQUENCY]
    lengths = dict(zip(capped["position"].tolist(), capped["length"].tolist(), strict=True))
    counted = found["frequency"][~np.isin(found["position"], capped["position"])].sum()
    return int(counted) + sum(lengths.values()) == chunk_set.term_count


@transaction.atomic
def _rebuild_postings(chunk_set: ChunkSet) -> None:
    for document in Document.objects.select_for_update(no_key=True).filter(chunk_set=chunk_set):
        postings = postings_of(
            terms_of(keyword_text(chunk.section, chunk.text, chunk.context), chunk.language)
            for chunk in chunk_set.chunks.iterator()
        )
        Posting.objects.filter(chunk_set=chunk_set).delete()
        rows = ((*row, chunk_set.id) for row in postings.rows())
        copy_rows(Posting, ["term", "occurrences", "chunk_set_id"], rows)
        ChunkSet.objects.filter(id=chunk_set.id).update(term_count=postings.term_count)
        apply_metadata(document)
