"""Makes a corpus of any size by varying real text and perturbing real vectors.

A made-up chunk has most of the sentences of one real chunk, some of two others, and a word that only its
document has. Its vector is the same mixture of theirs, with noise. Rows are written as publishing writes
them, but many documents at a time, and with the indexes built last.
"""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain

import numpy as np
from django.conf import settings
from django.db import connection, transaction
from tqdm import trange

from foundation.database.bulk import copy_rows
from ingestion.corpus.metadata import facet
from ingestion.index import hnsw
from ingestion.index.backfill import vector_text
from ingestion.index.names import name_term
from ingestion.index.postings import postings_of
from ingestion.index.terms import terms_of
from ingestion.models import (
    Chunk,
    ChunkSet,
    Collection,
    Document,
    Embedder,
    Embedding,
    Posting,
    Status,
    Version,
)
from ingestion.text.blocks import Kind
from ingestion.text.parts import Part

CHUNKS_PER_DOCUMENT = 10
DOCUMENTS_PER_BATCH = 1000
MIXTURE = np.array([0.7, 0.2, 0.1])  # Of a chunk's own source, and of the two others.
NOISE = 0.1
ONE_IN = (10, 100, 10_000)  # Each tag is on one in so many documents.


@dataclass(frozen=True)
class Seeds:
    sentences: list[list[str]]  # Of each real chunk.
    vectors: np.ndarray


def fill(collection: Collection, seeds: Seeds, chunks: int) -> None:
    collection.embedder = Embedder.objects.get_or_create(name=settings.EMBEDDER, multilingual=False)[0]
    collection.languages = ["en"]
    collection.save()
    maker, documents = _Maker(collection, seeds), chunks // CHUNKS_PER_DOCUMENT
    with _indexes_last(Posting._meta.db_table):
        for first in trange(0, documents, DOCUMENTS_PER_BATCH, desc="Making up documents"):
            maker.write(range(first, min(first + DOCUMENTS_PER_BATCH, documents)))
    with connection.cursor() as cursor:
        cursor.execute("SET maintenance_work_mem = '6GB'")  # The graph of two million vectors then fits.
        if chunks > hnsw.MOST_EXACT_CHUNKS:
            hnsw.build(collection.embedder)
        cursor.execute("VACUUM ANALYZE")


@contextmanager
def _indexes_last(table: str) -> Iterator[None]:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid), indisprimary FROM pg_index"
            " WHERE indrelid = %s::regclass",
            [table],
        )
        indexes = cursor.fetchall()
        for name, _, primary in indexes:
            cursor.execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}" if primary else f"DROP INDEX {name}")
        yield
        for name, definition, primary in indexes:
            cursor.execute(definition)
            if primary:
                cursor.execute(f"ALTER TABLE {table} ADD PRIMARY KEY USING INDEX {name}")


class _Maker:
    def __init__(self, collection: Collection, seeds: Seeds) -> None:
        self.collection, self.seeds, self.random = collection, seeds, np.random.default_rng(0)
        self.terms = {sentence: terms_of(sentence, "en") for sentence in chain(*seeds.sentences)}

    @transaction.atomic
    def write(self, numbers: range) -> None:
        documents = [self.document(number) for number in numbers]
        versions = [
            Version(document=d, number=1, name=d.name, size=0, status=Status.READY) for d in documents
        ]
        sets = [ChunkSet(version=v, chunk_count=CHUNKS_PER_DOCUMENT, languages=["en"]) for v in versions]
        made = [self.chunks(document) for document in documents]
        for chunk_set, (_, terms, _) in zip(sets, made, strict=True):
            chunk_set.term_count = sum(map(len, terms))
        Version.objects.bulk_create(versions)
        ChunkSet.objects.bulk_create(sets)
        for document, chunk_set in zip(documents, sets, strict=True):
            document.version, document.chunk_set = chunk_set.version, chunk_set
        Document.objects.bulk_create(documents)
        ids = [chunk_set.id for chunk_set in sets]
        texts, terms, vectors = zip(*made, strict=True)
        self.write_chunks(dict(zip(ids, texts, strict=True)))
        self.write_vectors(dict(zip(ids, vectors, strict=True)))
        postings = (
            (*row, chunk_set)
            for chunk_set, own in zip(ids, terms, strict=True)
            for row in postings_of(own).rows(self.collection.id)
        )
        copy_rows(Posting, ["term", "occurrences", "chunk_set_id"], postings)

    def document(self, number: int) -> Document:
        name = "".join(self.random.choice(list("bcdfghklmnprstvz"), 8)).title()
        tags = [facet("tags", f"one in {n}") for n in ONE_IN if number % n == 1]
        return Document(collection=self.collection, name=name, facets=tags)

    def chunks(self, document: Document) -> tuple[list[str], list[list[str]], np.ndarray]:
        """Their texts, terms and vectors. They follow neighbouring real chunks, so a document has a subject."""
        sources = self.random.integers(len(self.seeds.vectors), size=(CHUNKS_PER_DOCUMENT, len(MIXTURE)))
        sources[:, 0] = (sources[0, 0] + np.arange(CHUNKS_PER_DOCUMENT)) % len(self.seeds.vectors)
        shares = MIXTURE * self.random.uniform(0.6, 1.4, sources.shape)
        mixed = [self.sentences(*chunk) for chunk in zip(sources, shares, strict=True)]
        [own_word] = terms_of(document.name, "en")
        terms = [[own_word, *chain(*map(self.terms.__getitem__, sentences))] for sentences in mixed]
        terms[0].append(name_term(own_word))
        vectors = np.einsum("cs,csd->cd", shares, self.seeds.vectors[sources])
        vectors += self.random.normal(0, NOISE / np.sqrt(vectors.shape[1]), vectors.shape)
        texts = [" ".join([*sentences, document.name]) for sentences in mixed]
        return texts, terms, vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def sentences(self, sources: np.ndarray, shares: np.ndarray) -> list[str]:
        return [
            sentence
            for source, share in zip(sources, shares, strict=True)
            for sentence in self.seeds.sentences[source]
            if self.random.random() < share
        ]

    def write_chunks(self, texts: dict[int, list[str]]) -> None:
        rows = (
            (
                uuid.uuid4(),
                chunk_set,
                at,
                text,
                json.dumps([Part(Kind.PARAGRAPH, 0, len(text), 0)]),
                "{}",
                "en",
                "",
                "",
            )
            for chunk_set, own in texts.items()
            for at, text in enumerate(own)
        )
        columns = "id chunk_set_id position text parts pages language section context"
        copy_rows(Chunk, columns.split(), rows)

    def write_vectors(self, vectors: dict[int, np.ndarray]) -> None:
        rows = (
            (
                self.collection.id,
                chunk_set,
                self.collection.embedder_id,
                at,
                uuid.uuid4(),
                vector_text(vector),
            )
            for chunk_set, own in vectors.items()
            for at, vector in enumerate(own)
        )
        columns = "collection_id chunk_set_id embedder_id position text_hash vector"
        copy_rows(Embedding, columns.split(), rows)
