"""What is derived from chunks for search, and can be made again from them."""

from django.db import models
from pgvector.django import HalfVectorField

from ingestion.models.content import ChunkSet


class Posting(models.Model):
    """Chunks of one set that hold a term. `ingestion.index.postings` has the format."""

    # With the occurrences in it, the index alone answers. A term's rows lie together there, but not in the table.
    pk = models.CompositePrimaryKey("term", "chunk_set", "occurrences")
    term = models.BigIntegerField()
    # Checking a foreign key would double the time that publishing takes.
    chunk_set = models.ForeignKey(ChunkSet, models.CASCADE, related_name="+", db_constraint=False)
    occurrences = models.BinaryField()

    def __str__(self) -> str:
        return f"Term {self.term}"


class Embedder(models.Model):
    name = models.TextField()
    multilingual = models.BooleanField()
    dimensions = models.PositiveIntegerField(null=True)  # Noted when it next embeds a chunk.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "multilingual"], name="one_row_per_embedder")]

    def __str__(self) -> str:
        return self.name


class Embedding(models.Model):
    pk = models.CompositePrimaryKey("chunk_set", "embedder", "position")
    chunk_set = models.ForeignKey(ChunkSet, models.CASCADE, related_name="embeddings", db_index=False)
    collection_id = models.UUIDField()  # Repeated here, so that a scan filters without a join.
    embedder = models.ForeignKey(Embedder, models.PROTECT, related_name="+", db_index=False)
    position = models.PositiveIntegerField()
    # Of the collection and the exact text embedded, so that no text is embedded twice.
    text_hash = models.UUIDField(db_index=True)
    # Of unit length. Each embedder has its own dimensions.
    vector = HalfVectorField()

    def __str__(self) -> str:
        return f"Vector {self.position}"
