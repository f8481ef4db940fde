"""How documents of one collection stand to each other."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models

from ingestion.models.content import ChunkSet
from ingestion.models.documents import Document


class Link(models.Model):
    """`newer` supersedes or amends `older`."""

    class Kind(models.TextChoices):
        SUPERSEDES = "supersedes"
        AMENDS = "amends"

    newer = models.ForeignKey(Document, models.CASCADE, related_name="links_to_older", db_index=False)
    older = models.ForeignKey(Document, models.CASCADE, related_name="links_to_newer")
    kind = models.CharField(max_length=10, choices=Kind)
    made_on = models.DateField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["newer", "older"], name="one_link_per_pair")]

    def __str__(self) -> str:
        return f"{self.newer} {self.kind} {self.older}"


class Fingerprint(models.Model):
    """What a live reading is compared by. It is derived: a document without one is compared anew."""

    chunk_set = models.OneToOneField(ChunkSet, models.CASCADE, primary_key=True, related_name="fingerprint")
    minhash = models.BinaryField()
    bands = ArrayField(models.BigIntegerField())  # The LSH keys. Each collection has its own.
    embedder_id = models.BigIntegerField(null=True)
    vector = models.BinaryField()  # The mean of its chunks' vectors, of unit length. Empty if they have none.

    class Meta:
        indexes = [GinIndex(fields=["bands"], name="fingerprint_bands", fastupdate=False)]

    def __str__(self) -> str:
        return f"Fingerprint {self.pk}"


class Duplicate(models.Model):
    """Two documents that look alike, for an editor to decide on."""

    class Level(models.TextChoices):
        SAME_BYTES = "same_bytes", "The same file"
        NEAR_COPY = "near_copy", "Near copies"
        SAME_MEANING = "same_meaning", "The same meaning"
        NEW_EDITION = "new_edition", "Editions, by their names"

    newer = models.ForeignKey(Document, models.CASCADE, related_name="+", db_index=False)
    older = models.ForeignKey(Document, models.CASCADE, related_name="+")
    level = models.CharField(max_length=20, choices=Level)
    similarity = models.FloatField(null=True)  # Null where only the names were compared.
    decided = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["newer", "older"], name="one_duplicate_per_pair")]

    def __str__(self) -> str:
        return f"{self.newer} and {self.older}"
