import numpy as np
import pytest
from django.db import connection

from foundation.database.bulk import copy_rows
from foundation.inference.runtime import embed_query
from ingestion.index import hnsw
from ingestion.index.backfill import vector_text
from ingestion.models import Collection, Embedding
from retrieval.ranking.vector import VectorSearch
from retrieval.scope import scope_for


@pytest.fixture
def policies(add):
    old = {"date": "2023-01-05", "doc_type": "Draft", "tags": ["hr"], "fields": {"site": ["Leeds"]}}
    new = {"date": "2024-01-05", "doc_type": "Policy", "tags": ["hr", "live"], "fields": {"site": ["York"]}}
    add("old.txt", "The travel allowance is 40 euros.", **old)
    add("new.txt", "The travel allowance is 55 euros.", department="People", source="Intranet", **new)


def test_every_filter_leaves_only_what_passes_it(policies, post_search):
    for filters, expected in [
        ({"date_from": "2024-01-05"}, ["new.txt"]),
        ({"date_to": "2023-01-05"}, ["old.txt"]),
        ({"doc_type": ["policy"]}, ["new.txt"]),
        ({"doc_type": ["Policy", "Draft"]}, ["new.txt", "old.txt"]),
        ({"department": ["People"], "source": ["Intranet"]}, ["new.txt"]),
        ({"tags": ["live", "other"]}, ["new.txt"]),
        ({"fields": {"site": ["Leeds"]}}, ["old.txt"]),
        ({"fields": {"site": ["Leeds"]}, "tags": ["live"]}, []),
    ]:
        passages = post_search("travel allowance", filters=filters).json()["passages"]
        assert sorted(passage["document"] for passage in passages) == expected, filters


def test_an_unknown_filter_is_an_error(post_search):
    response = post_search("travel", filters={"year": [2024]})
    assert response.status_code == 422 and "year" in response.json()["message"]


def test_a_copy_in_a_private_collection_is_not_listed(add, stranger, post_search):
    add("mine.txt", "The gate code is 4471.")
    add("theirs.txt", "The gate code is 4471.", into=Collection.objects.create(name="B", owner=stranger))
    [passage] = post_search("gate code").json()["passages"]
    assert (passage["document"], passage["also_in"]) == ("mine.txt", [])


def test_a_small_collection_beside_many_closer_chunks_still_fills_the_top_ten(
    add, collection, owner, monkeypatch
):
    add("small.md", "\n\n".join(f"## Rule {n}\n\nLunch is served in room {n}." for n in range(20)))
    crowd = add("crowd.txt", "Pumps.", into=Collection.objects.create(name="Crowd", owner=owner))
    embedder, query = collection.embedder, embed_query(collection.embedder.name, "water pumps")
    near = query + np.random.default_rng(0).normal(0, 0.02, (20_000, len(query)))
    owners = crowd.collection_id, crowd.chunk_set_id, embedder.id
    rows = ((*owners, at, crowd.id, vector_text(vector)) for at, vector in enumerate(near, 1))
    copy_rows(
        Embedding, ["collection_id", "chunk_set_id", "embedder_id", "position", "text_hash", "vector"], rows
    )
    monkeypatch.setattr(hnsw, "MOST_EXACT_CHUNKS", 10)
    monkeypatch.setattr(hnsw, "BUILD_OPTIONS", "m = 4, ef_construction = 8")  # Quick to build.
    connection.check_constraints()
    hnsw.build(embedder)
    assert hnsw.is_built(embedder)

    search = VectorSearch(scope_for(owner, [collection.id]), embedder, vector_text(query))
    found = search.nearest(10)
    assert len(found) == 10 and crowd.chunk_set_id not in {key.chunk_set for key in found}
