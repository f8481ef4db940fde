"""A search finds the same, and does no more work, among many collections and many vectors."""

import datetime
import uuid

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from foundation.database.bulk import copy_rows
from ingestion.corpus.deleting import trash_document
from ingestion.index.backfill import vector_text
from ingestion.index.postings import postings_of
from ingestion.models import ChunkSet, Collection, Document, Embedding, Posting
from retrieval import extent, postings
from retrieval.filters import Filters
from retrieval.scope import scope_for
from retrieval.vectors import sketches
from retrieval.vectors.questions import query_vector
from retrieval.vectors.search import VectorSearch

VECTORS_EACH = 4000


def test_a_typo_is_looked_up_once_however_many_collections_there_are(add, owner, find):
    add("pumps.txt", "Replace the impeller every spring.")

    def postings_sql():
        with CaptureQueriesContext(connection) as queries:
            assert find("impelelr", without={"vector"})[0].document == "pumps.txt"
        return sum(len(query["sql"]) for query in queries if Posting._meta.db_table in query["sql"])

    with_one = postings_sql()
    Collection.objects.bulk_create(Collection(name=str(n), owner=owner) for n in range(200))
    assert postings_sql() == with_one


@pytest.mark.parametrize("least_density", [0, 2], ids=["by bits", "by ids"])
def test_a_word_that_is_common_in_a_private_collection_is_found_only_in_ones_own(
    add, owner, stranger, monkeypatch, least_density
):
    monkeypatch.setattr(extent, "LEAST_DENSITY", least_density)
    monkeypatch.setattr(postings, "ROWS_PER_TERM", 2)
    theirs = Collection.objects.create(name="Private", owner=stranger)
    add("before.txt", "An invoice.", into=theirs)
    own = add("own.txt", "My only invoice.")
    for number in range(3):
        add(f"{number}.txt", f"Invoice {number}.", into=theirs)
    add("last.txt", "A receipt.")
    add("after.txt", "One more invoice.", into=theirs)
    found = postings.read_postings(scope_for(owner), ["invoic"])["invoic"]
    assert (found.chunk_sets.tolist(), found.frequency) == ([own.chunk_set_id], 1)


def test_a_word_in_more_chunks_than_an_index_entry_holds_is_read_whole(add, owner):
    chunk_set = add("own.txt", "An invoice.").chunk_set_id
    lengths = np.random.default_rng(0).integers(1, 250, 1000).tolist()  # So that they cannot be compressed.
    rows = postings_of(["pump"] * length for length in lengths).rows()
    copy_rows(Posting, ["term", "occurrences", "chunk_set_id"], ((*row, chunk_set) for row in rows))
    found = postings.read_postings(scope_for(owner), ["pump"])["pump"]
    assert np.sort(found.details)["frequency"].tolist() == lengths
    assert found.including(found).frequency == found.frequency == 1000


def test_documents_are_listed_again_after_any_change_and_only_then(add, owner, stranger, monkeypatch):
    kept, *others = (add(f"{number}.txt", f"Invoice {number}.") for number in range(5))
    theirs, today = Collection.objects.create(name="Private", owner=stranger), timezone.localdate()
    excluded, moved, unpublished, expiring = (Document.objects.filter(id=other.id) for other in others)
    changes = [
        lambda: expiring.update(last_day=today),
        lambda: excluded.update(excluded=True),
        lambda: moved.update(collection=theirs),
        lambda: unpublished.update(chunk_set=None),
        lambda: monkeypatch.setattr(timezone, "localdate", lambda: today + datetime.timedelta(days=1)),
    ]
    for gone, change in enumerate(changes):
        change()
        listed = scope_for(owner).extent
        assert listed.documents == 5 - gone and scope_for(owner).extent is listed
    assert listed.chunk_sets == [kept.chunk_set_id]


@pytest.mark.parametrize("dimensions", [99, 384])
def test_fine_scores_are_close_to_the_cosines(dimensions):
    vectors = 1 + np.random.default_rng(0).normal(size=(500, dimensions)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    center, numbers = vectors.mean(axis=0), np.arange(len(vectors))
    rows = sketches.Rows(numbers, numbers, *sketches._coded(vectors - center))
    sketch, cosines = sketches.Sketch(center, rows, None, None), vectors @ vectors[0]
    assert np.std(sketch.fine_scores(vectors[0], numbers) - cosines) < 0.15 * np.std(cosines)


@pytest.fixture
def crowded(add, collection, monkeypatch):
    """Two documents with many vectors in one narrow cone, each with near copies. Gives queries as well."""
    documents = [add(f"{name}.txt", f"The {name} one.") for name in ("first", "second")]
    random = np.random.default_rng(0)
    subjects = 2 + random.normal(size=(40, 384))

    def near_subjects(count):
        vectors = subjects[random.integers(len(subjects), size=count)] + random.normal(size=(count, 384)) / 2
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    rows = (
        (collection.id, document.chunk_set_id, collection.embedder_id, at, uuid.uuid4(), vector_text(vector))
        for document in documents
        for at, vector in enumerate(near_subjects(VECTORS_EACH), 1)
    )
    columns = ["collection_id", "chunk_set_id", "embedder_id", "position", "text_hash", "vector"]
    copy_rows(Embedding, columns, rows)
    ChunkSet.objects.update(chunk_count=VECTORS_EACH, embedded_at=None)
    monkeypatch.setattr(sketches, "FEWEST_CHUNKS", 100)
    monkeypatch.setattr(sketches, "LONGEST_COMMIT", datetime.timedelta(0))
    monkeypatch.setattr(sketches, "by_embedder", {})
    sketches.refresh()
    return documents, near_subjects(20)


def test_a_sketch_finds_what_a_scan_finds_and_stays_in_scope(crowded, collection, owner, monkeypatch):
    (first, _), queries = crowded
    monkeypatch.setattr("retrieval.vectors.search.MOST_REFINED", 0.5)

    def check(**filters):
        scope, shares = scope_for(owner, filters=Filters(**filters)), []
        for query in queries:
            search = VectorSearch(scope, collection.embedder, query)
            with CaptureQueriesContext(connection) as run:
                found = search.nearest(10)
            assert all("AS wanted" in query["sql"] for query in run if "<#>" in query["sql"])  # No scan.
            assert {key.chunk_set for key in found} <= set(scope.extent.chunk_sets)
            shares.append(
                len(found.items() & search.nearest_exactly(10, scope.extent.chunk_sets).items()) / 10
            )
        assert np.mean(shares) >= 0.98

    check()
    check(documents=[first.id])
    trash_document(first)
    check()


def test_what_is_embedded_after_a_sketch_was_made_is_found_at_once_and_later(crowded, add, collection, owner):
    late = add("late.txt", "Whales migrate in winter.")
    query = query_vector(collection.embedder.name, "whale migration")
    for waiting in ([late.chunk_set_id], []):
        sketch = sketches.by_embedder[collection.embedder_id]
        assert sketch.newer_sets() == waiting
        assert (late.chunk_set_id in sketch.rows.chunk_sets) == (not waiting)
        [best] = VectorSearch(scope_for(owner), collection.embedder, query).nearest(1)
        assert best.chunk_set == late.chunk_set_id
        sketches.refresh()
