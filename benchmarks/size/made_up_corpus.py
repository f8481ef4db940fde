"""Makes a corpus of any size by varying real text and perturbing real vectors.

A made-up chunk has most of the sentences of one real chunk, some of two others, and a word that only its
document has. Its vector is a like mixture of theirs, with noise. Beyond the first thousand documents the
sentences repeat, with new words and vectors, so a large corpus has many near copies of each chunk. Rows are
written as publishing writes them, but many documents at a time, and with the indexes built last.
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
from pgvector import HalfVector
from tqdm import trange

from foundation.database.bulk import copy_rows
from ingestion.corpus.metadata import facet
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
    documents = chunks // CHUNKS_PER_DOCUMENT
    maker = _Maker(collection, seeds)
    with _indexes_last(Posting._meta.db_table):
        for first in trange(0, documents, DOCUMENTS_PER_BATCH, desc="Making up documents"):
            maker.write(range(first, min(first + DOCUMENTS_PER_BATCH, documents)))
    with connection.cursor() as cursor:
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
        shape = DOCUMENTS_PER_BATCH, CHUNKS_PER_DOCUMENT, len(MIXTURE)
        self.sources = self.random.integers(len(seeds.vectors), size=shape)
        # They follow neighbouring real chunks, so a document has a subject.
        following = self.sources[:, :1, 0] + np.arange(CHUNKS_PER_DOCUMENT)
        self.sources[:, :, 0] = following % len(seeds.vectors)
        mixed = [[self.sentences(chunk) for chunk in document] for document in self.sources]
        self.texts = [[" ".join(sentences) for sentences in document] for document in mixed]
        terms = {sentence: terms_of(sentence, "en") for sentence in chain(*seeds.sentences)}
        self.postings = [
            postings_of([*chain(*map(terms.__getitem__, sentences))] for sentences in document)
            for document in mixed
        ]
        with connection.cursor() as cursor:
            cursor.execute("CREATE TEMPORARY TABLE made_up (number int, term bigint, occurrences bytea)")
            with cursor.copy("COPY made_up FROM STDIN") as copy:
                for number, postings in enumerate(self.postings):
                    for row in postings.rows():
                        copy.write_row((number, *row))

    @transaction.atomic
    def write(self, numbers: range) -> None:
        documents = [self.document(number) for number in numbers]
        versions = [
            Version(document=d, number=1, name=d.name, size=0, status=Status.READY) for d in documents
        ]
        sets = [
            ChunkSet(version=v, chunk_count=CHUNKS_PER_DOCUMENT, term_count=own.term_count, languages=["en"])
            for v, own in zip(versions, self.postings, strict=False)
        ]
        Version.objects.bulk_create(versions)
        ChunkSet.objects.bulk_create(sets)
        for document, chunk_set in zip(documents, sets, strict=True):
            document.version, document.chunk_set = chunk_set.version, chunk_set
        Document.objects.bulk_create(documents)
        names = {document.chunk_set_id: document.name for document in documents}
        self.write_chunks(names)
        self.write_vectors(list(names))
        self.write_postings(names)

    def document(self, number: int) -> Document:
        name = "".join(self.random.choice(list("bcdfghklmnprstvz"), 8)).title()
        tags = [facet("tags", f"one in {n}") for n in ONE_IN if number % n == 1]
        return Document(collection=self.collection, name=name, facets=tags)

    def sentences(self, sources: np.ndarray) -> list[str]:
        return [
            sentence
            for source, share in zip(sources, MIXTURE, strict=True)
            for sentence in self.seeds.sentences[source]
            if self.random.random() < share
        ]

    def write_chunks(self, names: dict[int, str]) -> None:
        rows = (
            (uuid.uuid4(), chunk_set, at, text, json.dumps(parts), "{}", "en", "", "")
            for (chunk_set, name), own in zip(names.items(), self.texts, strict=False)
            for at, text in enumerate(f"{text} {name}" for text in own)
            for parts in [[Part(Kind.PARAGRAPH, 0, len(text), 0)]]
        )
        columns = "id chunk_set_id position text parts pages language section context"
        copy_rows(Chunk, columns.split(), rows)

    def write_vectors(self, chunk_sets: list[int]) -> None:
        shares = MIXTURE * self.random.uniform(0.6, 1.4, self.sources.shape)
        vectors = np.einsum("dcs,dcsx->dcx", shares.astype(np.float32), self.seeds.vectors[self.sources])
        vectors += self.random.standard_normal(vectors.shape, np.float32) * (NOISE / vectors.shape[2] ** 0.5)
        vectors /= np.linalg.norm(vectors, axis=2, keepdims=True)
        columns = "collection_id, embedder_id, chunk_set_id, position, text_hash, vector"
        statement = f"COPY {Embedding._meta.db_table} ({columns}) FROM STDIN (FORMAT BINARY)"
        owners = self.collection.id, self.collection.embedder_id
        with connection.cursor() as cursor, cursor.copy(statement) as copy:
            copy.set_types(["uuid", "int8", "int8", "int4", "uuid", "bytea"])
            for chunk_set, own in zip(chunk_sets, vectors, strict=False):
                for at, vector in enumerate(own):
                    copy.write_row((*owners, chunk_set, at, uuid.uuid4(), HalfVector(vector).to_binary()))

    def write_postings(self, names: dict[int, str]) -> None:
        with connection.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO {Posting._meta.db_table} (term, occurrences, chunk_set_id) "
                "SELECT term, occurrences, %s + number FROM made_up WHERE number < %s",
                [min(names), len(names)],
            )
        own_words = (
            (*row, chunk_set)
            for chunk_set, name in names.items()
            for [word] in [terms_of(name, "en")]
            for row in postings_of([[word, name_term(word)], *[[word]] * (CHUNKS_PER_DOCUMENT - 1)]).rows()
        )
        copy_rows(Posting, ["term", "occurrences", "chunk_set_id"], own_words)
