import datetime
import uuid
from typing import Any

from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models.fields.json import KT
from django.utils import timezone

from ingestion.models.collections import Collection

WITHHELD = models.Q(trashed_at__isnull=False) | models.Q(excluded=True)  # From every search.


class Status(models.TextChoices):
    QUEUED = "queued"
    READING = "reading"
    SEARCHABLE = "searchable"  # By keyword, while its vectors are computed.
    READY = "ready"
    FAILED = "failed"


UNFINISHED = models.Q(status__in=["queued", "reading", "searchable"])  # On versions.


class Document(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="documents")
    name = models.CharField(max_length=255)
    key = models.CharField(
        max_length=500, blank=True, help_text="An upload with this key is the next version."
    )
    origin = models.TextField(blank=True, help_text="The address or path that it came from.")
    created_at = models.DateTimeField(auto_now_add=True)
    trashed_at = models.DateTimeField(null=True, editable=False)
    excluded = models.BooleanField("excluded from search", default=False)

    effective_from = models.DateField(null=True, blank=True)
    effective_until = models.DateField(null=True, blank=True, help_text="The last day on which it applies.")
    # When it is in force. `ingestion.in_force` derives them from those two and from its links.
    first_day = models.DateField(null=True, editable=False)
    last_day = models.DateField(null=True, editable=False)

    given = models.JSONField(default=dict, editable=False)  # Metadata from people.
    guessed = models.JSONField(default=dict, editable=False)  # Metadata from the file.
    # While its live reading is redacted, so are `name` and `given`. This has them as people entered them.
    unredacted = models.JSONField(null=True, editable=False)
    # Derived from those two by `ingestion.editing`, for filters.
    facets = ArrayField(models.TextField(), default=list, editable=False)
    date = models.DateField(null=True, editable=False)

    # The version that answers or, while none does, the newest. Null only inside the creating transaction.
    version = models.OneToOneField("Version", models.SET_NULL, null=True, editable=False, related_name="+")
    # A newer version that is not live yet.
    pending = models.OneToOneField("Version", models.SET_NULL, null=True, editable=False, related_name="+")
    # What search sees. Changing it is what publishes.
    chunk_set = models.OneToOneField(
        "ChunkSet", models.SET_NULL, null=True, editable=False, related_name="live_document"
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["collection", "key"], condition=~models.Q(key=""), name="one_document_per_key"
            )
        ]
        indexes = [
            models.Index(fields=["collection", "created_at", "id"]),
            models.Index(fields=["collection", "chunk_set"]),
            models.Index(fields=["date"]),
            # For lists: their order, their counts, and the types to filter by.
            models.Index(fields=["created_at", "id"]),
            models.Index(fields=["collection"], condition=models.Q(trashed_at=None), name="listed_documents"),
            models.Index(KT("given__doc_type"), name="document_types"),
            GinIndex(fields=["facets"]),
            # For the few documents that a question leaves out.
            models.Index(fields=["collection"], condition=WITHHELD, name="withheld_documents"),
            models.Index(
                fields=["first_day"], condition=models.Q(first_day__isnull=False), name="first_days"
            ),
            models.Index(fields=["last_day"], condition=models.Q(last_day__isnull=False), name="last_days"),
        ]

    def __str__(self) -> str:
        return self.name

    def unredact(self) -> None:
        """For an editor's eyes, or before a change. `apply_metadata` redacts it again as it saves."""
        if self.unredacted:
            self.name, self.given = self.unredacted["name"], self.unredacted["given"]

    @property
    def origin_is_link(self) -> bool:
        return self.origin.lower().startswith(("http://", "https://"))

    @property
    def current(self) -> "Version":
        assert self.version
        return self.version

    @property
    def newest(self) -> "Version":
        """The one whose status is the document's."""
        return self.pending or self.current

    @property
    def has_discardable_failure(self) -> bool:
        """A replacement that a sync sent is mended at its source, which would only send it again."""
        return bool(self.pending and self.pending.status == Status.FAILED and self.pending.uploaded_by_id)

    @property
    def can_answer(self) -> bool:
        return bool(self.chunk_set_id and not self.trashed_at and not self.excluded)

    @property
    def in_force(self) -> bool:
        return self.in_force_on(timezone.localdate())

    def in_force_on(self, day: datetime.date) -> bool:
        return (self.first_day or day) <= day <= (self.last_day or day)

    @property
    def metadata(self) -> dict[str, Any]:
        return self.guessed | self.given

    @property
    def title(self) -> str:
        return self.metadata.get("title", "")


def storage_name(version: "Version", name: str) -> str:
    """Nothing of the uploaded name reaches the file system."""
    return f"{version.id.hex[:2]}/{version.id.hex}"


class Version(models.Model):
    """Uploaded bytes, which are never rewritten, and how far they have come."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=255)
    unredacted_name = models.CharField(max_length=255, blank=True, editable=False)
    file = models.FileField(upload_to=storage_name)
    sha256 = models.CharField(max_length=64, db_index=True)
    size = models.PositiveBigIntegerField()
    uploaded_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    error_code = models.CharField(max_length=40, blank=True)
    error_message = models.TextField(blank=True)
    warnings = ArrayField(models.TextField(), default=list)
    page_count = models.PositiveIntegerField(null=True)  # Null where the format has no pages.
    pages_read = models.PositiveIntegerField(default=0)
    # If this was a document of its own, how that and the one that it joined stood before.
    undo = models.JSONField(null=True, editable=False)
    # What it was read as, and by which version of the readers. See `ingestion.readers.versions`.
    format = models.CharField(max_length=20, blank=True, db_default="", editable=False)
    reader_version = models.PositiveSmallIntegerField(db_default=0, db_index=True, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "number"], name="one_version_per_number")]
        # For what a sender has waiting, which decides the priority of their next upload.
        indexes = [
            models.Index(
                fields=["uploaded_by", "created_at"], condition=UNFINISHED, name="unfinished_versions"
            )
        ]

    def __str__(self) -> str:
        return f"{self.name}, version {self.number}"

    @property
    def file_name(self) -> str:
        """As it was uploaded."""
        return self.unredacted_name or self.name

    @property
    def outdated(self) -> bool:
        return self.id not in (self.document.version_id, self.document.pending_id)
