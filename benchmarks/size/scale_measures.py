"""What `benchmarks.size.scale` measures on one made-up corpus."""

import pickle
import statistics
import time
import uuid
from pathlib import Path

import numpy as np
from django.conf import settings
from django.db import connection, transaction

from benchmarks.in_process import database
from benchmarks.shared import FIVE_FILINGS, Shared
from benchmarks.size.made_up_corpus import ONE_IN, Seeds, fill
from foundation.inference.runtime import embed_passages
from ingestion.corpus.deleting import delete_document
from ingestion.index.texts import model_text
from ingestion.models import Collection, Document, Embedding
from ingestion.pipeline.reading import Request, read
from ingestion.text.chunking import ChunkSize, chunk
from ingestion.text.sentences import sentence_spans
from retrieval.filters import Filters
from retrieval.ideas import ALL_IDEAS, Idea
from retrieval.scope import scope_for
from retrieval.search import clear_caches, search
from retrieval.vectors import sketches
from retrieval.vectors.questions import query_vector
from retrieval.vectors.search import VectorSearch
from tests import library

COLLECTIONS = 2000


def build_and_measure(
    shared: Shared, seeds_file: Path, chunks: int, build_only: bool
) -> dict[str, float | str]:
    with database() as user:
        collection = Collection.objects.get_or_create(name="Made up", owner=user)[0]
        if not collection.documents.exists():
            if not seeds_file.exists():
                seeds_file.write_bytes(pickle.dumps(_seeds(shared)))
            fill(collection, pickle.loads(seeds_file.read_bytes()), chunks)
        if build_only:
            return {}
        questions = _questions(shared)
        sketches.refresh()  # As a web process does.
        figures = _search_times(collection, questions) | _ingestion_time(collection, shared)
        figures |= _among_collections(collection, questions[::4])
        return figures | _recalls(collection, questions[::2]) | {"Database, GB": _database_bytes() / 1e9}


def _seeds(shared: Shared) -> Seeds:
    metrics = shared.tool("metrics")
    paths = metrics.documents_in(shared.data / "filings", FIVE_FILINGS) + metrics.documents_in(
        shared.data / "wiki"
    )
    pieces = (
        piece for path in paths for piece in chunk(read(Request(path, path.name)).blocks, ChunkSize()).pieces
    )
    texts = [model_text("", piece.section, piece.text, piece.parts) for piece in pieces]
    sentences = [[text[start:end] for start, end in sentence_spans(text)] for text in texts]
    return Seeds(sentences, np.array(embed_passages(settings.EMBEDDER, texts)))


def _questions(shared: Shared) -> list[str]:
    metrics = shared.tool("metrics")
    files = [shared.data / "wiki" / "questions.jsonl", *(shared.data / "filings").glob("*questions.jsonl")]
    return [q["question"] for file in sorted(files) for q in metrics.read_questions(file) if q["evidence"]][
        ::5
    ]


def _search_times(collection: Collection, questions: list[str]) -> dict[str, float | str]:
    search(scope_for(collection.owner), "What loads the models?")
    whole, first_stage, after_change = [], [], []
    for question in questions:
        clear_caches()
        started = time.perf_counter()
        timings = search(scope_for(collection.owner), question).timings
        whole.append(time.perf_counter() - started)
        first_stage.append(whole[-1] - timings.get("rerank", 0))
    for question in questions:
        collection.documents.filter(id=uuid.uuid4()).update(
            excluded=False
        )  # Any write has them listed again.
        after_change.append(_first_stage(collection, question))
    return {
        "Median search, s": statistics.median(whole),
        "Its first stage, s": statistics.median(first_stage),
        "Just after a document has changed, s": statistics.median(after_change),
    }


def _among_collections(collection: Collection, questions: list[str]) -> dict[str, float | str]:
    """The first stage of questions with an unknown word, before and after documents are dealt out."""

    def seconds() -> float:
        return statistics.median(
            _first_stage(collection, f"Quorbleton: {question}") for question in questions
        )

    figures: dict[str, float | str] = {"With an unknown word, in one collection, s": seconds()}
    with transaction.atomic():
        like = {"owner": collection.owner, "embedder": collection.embedder, "languages": collection.languages}
        others = Collection.objects.bulk_create(
            Collection(name=str(n), **like) for n in range(COLLECTIONS - 1)
        )
        for other, chunk_set in zip(
            others, collection.documents.values_list("chunk_set", flat=True), strict=False
        ):
            Document.objects.filter(chunk_set=chunk_set).update(collection=other)
            Embedding.objects.filter(chunk_set=chunk_set).update(collection_id=other.id)
        figures[f"In {COLLECTIONS:,} collections, s"] = seconds()
        transaction.set_rollback(True)
    return figures


def _first_stage(collection: Collection, question: str) -> float:
    clear_caches()
    started = time.perf_counter()
    search(scope_for(collection.owner), question, ideas=ALL_IDEAS - {Idea.RERANK})
    return time.perf_counter() - started


def _ingestion_time(collection: Collection, shared: Shared) -> dict[str, float | str]:
    seconds = []
    for path in shared.tool("metrics").documents_in(shared.data / "wiki"):
        started = time.perf_counter()
        document = library.add(collection, path.name, path.read_bytes())
        seconds.append(time.perf_counter() - started)
        delete_document(document, collection.owner)
    return {"One more document, median s": statistics.median(seconds)}


def _recalls(collection: Collection, questions: list[str]) -> dict[str, float | str]:
    filters = {"100%": Filters()} | {f"{100 / n:g}%": Filters(tags=[f"one in {n}"]) for n in ONE_IN}
    recalls: dict[str, float | str] = {
        f"Recall@10, keeping {name}": _recall(collection, questions, kept) for name, kept in filters.items()
    }
    with transaction.atomic():
        # The deleted vectors stay in the sketch for up to an hour.
        half = collection.documents.filter(id__lt="8" + 31 * "0")
        half.update(chunk_set=None)
        recalls["Recall@10, after deleting half"] = _recall(collection, questions, Filters())
        transaction.set_rollback(True)
    return recalls


def _recall(collection: Collection, questions: list[str], filters: Filters) -> float:
    """Of the ten that search ranks first, among the fifty that it asks for."""
    scope, shares = scope_for(collection.owner, filters=filters), []
    for question in questions:
        vectors = VectorSearch(scope, collection.embedder, query_vector(settings.EMBEDDER, question))
        exact = vectors.nearest_exactly(10, scope.extent.chunk_sets)
        shares.append(len(exact.keys() & vectors.nearest(50).keys()) / len(exact))
    return statistics.mean(shares)


def _database_bytes() -> int:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_database_size(current_database())")
        return cursor.fetchone()[0]
