import numpy as np
from django.contrib.postgres.fields import ArrayField
from django.db import models

from ingestion.models.documents import Version
from ingestion.models.packed_words import unpack_words
from ingestion.text.blocks import PLACED_WORD, Block, Kind, Place


class ChunkSet(models.Model):
    """One reading of a version. When it is replaced it keeps its pages and blocks, so citations still open."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="chunk_sets")
    created_at = models.DateTimeField(auto_now_add=True)
    notes = ArrayField(models.TextField(), default=list)  # What was dropped, split or skipped.
    redacted = models.BooleanField(default=False)
    # The words of the names that redaction found, to be removed from details that are given later.
    removed_names = models.JSONField(default=dict)
    names_remain = models.BooleanField(default=False)  # Redaction could not tell them, so it is for editors.
    chunk_count = models.PositiveIntegerField(default=0)
    term_count = models.PositiveBigIntegerField(default=0)
    characters = models.PositiveBigIntegerField(default=0)
    foreign_characters = models.PositiveBigIntegerField(default=0)  # Those in other languages than English.
    languages = ArrayField(models.CharField(max_length=3), default=list)  # The main one first.
    opening = models.TextField(blank=True)  # The start of the text, which tells what the document is.
    name_keys = ArrayField(models.BigIntegerField(), default=list)  # The postings that follow its metadata.
    embedded_by = ArrayField(models.BigIntegerField(), default=list)  # The embedders that are done with it.
    embedded_at = models.DateTimeField(null=True, db_index=True)  # When vectors were last written for it.

    def __str__(self) -> str:
        return f"Reading {self.pk}"


class Page(models.Model):
    """A stored `PageRecord`."""

    chunk_set = models.ForeignKey(ChunkSet, models.CASCADE, related_name="pages", db_index=False)
    number = models.PositiveIntegerField()
    width = models.FloatField()
    height = models.FloatField()
    route = models.CharField(max_length=20)
    seconds = models.FloatField()
    confidence = models.FloatField(null=True)
    angle = models.FloatField()
    blackouts = models.JSONField(default=list)  # The boxes that redaction covers.

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["chunk_set", "number"], name="one_page_per_number")]

    def __str__(self) -> str:
        return f"Page {self.number}"


class PageScan(models.Model):
    """What OCR, an editor or a model read on a page. Reading again starts from these, and so resumes."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="scans", db_index=False)
    number = models.PositiveIntegerField()
    data = models.JSONField()  # See `ingestion.ocr.storage`.
    needs_review = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "number"], name="one_scan_per_page")]
        indexes = [
            models.Index(fields=["version"], condition=models.Q(needs_review=True), name="review_queue")
        ]

    def __str__(self) -> str:
        return f"Page {self.number}"


class StoredBlock(models.Model):
    """A stored `Block`. `start` and `end` are its text's offsets in the document's Markdown."""

    pk = models.CompositePrimaryKey("chunk_set", "start")
    chunk_set = models.ForeignKey(ChunkSet, models.CASCADE, related_name="blocks", db_index=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    kind = models.CharField(max_length=10)
    level = models.PositiveSmallIntegerField()
    header_rows = models.PositiveSmallIntegerField()
    text = models.TextField()
    place = models.JSONField()
    words = models.BinaryField()
    is_packed = models.BooleanField(db_default=False)  # The words of early readings are not.
    first_page = models.PositiveIntegerField(null=True)
    last_page = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["start"]

    def __str__(self) -> str:
        return f"{self.kind} at {self.start}"

    def as_block(self) -> Block:
        place = Place(**self.place | {"rows": tuple(self.place.get("rows", ()))})
        words = unpack_words(self.words) if self.is_packed else np.frombuffer(self.words, PLACED_WORD)
        return Block(Kind(self.kind), self.text, words, self.level, self.header_rows, place)


class StoredTable(models.Model):
    """A stored `Table`. Only live chunk sets have them. `start` and `end` are its rows' offsets."""

    pk = models.CompositePrimaryKey("chunk_set", "start")
    chunk_set = models.ForeignKey(ChunkSet, models.CASCADE, related_name="tables", db_index=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    column_names = ArrayField(models.TextField())
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Table at {self.start}"


class Chunk(models.Model):
    """Only live chunk sets have chunks."""

    id = models.UUIDField(primary_key=True)
    chunk_set = models.ForeignKey(ChunkSet, models.CASCADE, related_name="chunks", db_index=False)
    position = models.PositiveIntegerField()
    section = models.TextField(blank=True)
    text = models.TextField()
    parts = models.JSONField()  # The fields of each `Part`.
    pages = ArrayField(models.PositiveIntegerField())
    language = models.CharField(max_length=3, blank=True)
    context = models.TextField(blank=True)  # A sentence by the LLM. It is indexed, and never quoted.

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["chunk_set", "position"], name="one_chunk_per_position")
        ]

    def __str__(self) -> str:
        return f"Chunk {self.position}"
