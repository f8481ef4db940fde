import json

import numpy as np
import pytest

from ingestion.corpus.editing import set_metadata, suggested_doc_type
from ingestion.index import vectors
from ingestion.index.backfill import vector_text
from ingestion.index.embedders import drop_unused_vectors
from ingestion.models import Chunk, ChunkingRule, Embedding
from tests.fake_llm import Failure
from tests.library import queue, run_jobs

ENGLISH = "The warranty lasts two years from the day of purchase, and covers every part but the battery."
GERMAN = "Die Garantie gilt zwei Jahre ab dem Kaufdatum und umfasst alle Teile außer dem eingebauten Akku."


@pytest.fixture
def embedded(monkeypatch):
    """The texts that reach the real embedder."""
    texts, embed = [], vectors.embed_passages
    monkeypatch.setattr(vectors, "embed_passages", lambda name, new: texts.extend(new) or embed(name, new))
    return texts


def test_only_changed_text_is_embedded_again(add, embedded):
    sections = [f"## Rule {n}\n\nRule {n} applies on weekdays." for n in range(5)]
    add("rules.md", "\n\n".join(["# Rules", *sections]), key="rules")
    embedded.clear()
    sections[3] = sections[3].replace("weekdays", "Sundays")
    add("rules.md", "\n\n".join(["# Rules", *sections]), key="rules")
    assert len(embedded) == 1
    assert Embedding.objects.count() == Chunk.objects.count() == 5


def test_a_new_title_reaches_the_vectors(add, embedded):
    set_metadata(add("a.txt", ENGLISH), {"title": "Drill manual"})
    run_jobs()
    assert embedded[-1].startswith("Drill manual\n")
    assert Embedding.objects.count() == 1


def test_a_collection_moves_to_the_multilingual_embedder_once_all_its_vectors_are_there(add, collection):
    add("en.txt", ENGLISH)
    queue(collection, "de.txt", GERMAN)
    run_jobs("reading")
    collection.refresh_from_db()
    assert not collection.embedder.multilingual
    run_jobs()
    collection.refresh_from_db()
    assert (collection.embedder.multilingual, collection.next_embedder) == (True, None)
    drop_unused_vectors(collection)
    assert list(Embedding.objects.values_list("embedder", flat=True)) == [collection.embedder_id] * 2


def test_a_little_foreign_text_is_kept_from_the_english_embedder(add, collection, embedded):
    add("en.txt", "\n\n".join(f"Clause {n}. {ENGLISH}" for n in range(20)))
    assert add("de.txt", GERMAN).current.status == "ready"
    assert not collection.embedder.multilingual
    assert not any("Garantie" in text for text in embedded)


def test_chunk_size_follows_the_documents_type(add, collection):
    ChunkingRule.objects.create(collection=collection, doc_type="Contract", size=64, overlap=0)
    document = add("a.txt", f"{ENGLISH} " * 8)
    assert Chunk.objects.count() == 1
    set_metadata(document, {"doc_type": "contract"})
    run_jobs()
    assert Chunk.objects.count() == 3


def test_a_type_is_suggested_from_those_in_use_but_not_applied(add):
    add("a.txt", "Travel rules.", doc_type="Policy")
    add("b.txt", "Amount due.", doc_type="Invoice")
    document = add("c.md", "# Security policy\n\nNever pay an invoice unchecked.")
    assert suggested_doc_type(document) == "Policy"
    assert "doc_type" not in document.metadata


def test_a_failing_llm_costs_only_the_context_sentences(add, collection, llm):
    llm.script(Failure(500))
    collection.write_context = True
    collection.save()
    version = add("a.txt", ENGLISH).current
    assert version.status == "ready"
    assert "no context sentence" in version.warnings[0]


def test_the_text_of_a_vector_keeps_every_16_bit_number():
    numbers = np.arange(2**16, dtype=np.uint16).view(np.float16)
    numbers = numbers[np.isfinite(numbers)]
    assert np.array_equal(np.array(json.loads(vector_text(numbers)), np.float32).astype(np.float16), numbers)
