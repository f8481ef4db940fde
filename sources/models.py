import datetime
import re
import uuid
from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import F
from django.db.models.functions import MD5, Coalesce, Lower
from django.urls import reverse
from django.utils import timezone

from foundation.secrets import EncryptedField
from ingestion.models import Collection, Document
from sources.web_addresses import LONGEST_URL

S3_LOCATION = re.compile(r"s3://(?P<bucket>[\w.-]{3,255})(?:/(?P<prefix>.*))?", re.ASCII)


class Kind(models.TextChoices):
    FOLDER = "folder", "Folder on the server"
    PAGE = "page", "Web page"
    SITE = "site", "Web site"
    SITEMAP = "sitemap", "Sitemap"
    S3 = "s3", "S3 prefix"
    RCLONE = "rclone", "Drive (Google Drive, SharePoint, Dropbox, SFTP and others)"
    CONFLUENCE = "confluence", "Confluence"


class Source(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=200)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="sources")
    kind = models.CharField(max_length=10, choices=Kind)
    location = models.CharField(
        max_length=LONGEST_URL,
        help_text="Such as /srv/documents, https://example.com/help/, s3://bucket/prefix or remote:folder.",
    )
    every_minutes = models.PositiveIntegerField(
        "minutes between syncs",
        null=True,
        blank=True,
        default=60,
        validators=[MinValueValidator(1), MaxValueValidator(366 * 24 * 60)],
        help_text="If empty, it is synced only on demand.",
    )
    exclude = ArrayField(
        models.CharField(max_length=200),
        verbose_name="leave out",
        default=list,
        blank=True,
        help_text="Names, paths or patterns, such as drafts,*.mp4.",
    )

    metadata = models.JSONField(
        "defaults", default=dict, blank=True, help_text='As JSON, such as {"department": "Legal"}.'
    )
    folder_fields = ArrayField(
        models.CharField(max_length=100),
        verbose_name="folder names are",
        default=list,
        blank=True,
        help_text="What each level of folders stands for, such as department,doc_type. A - skips a level.",
    )
    metadata_file = models.CharField(
        "CSV file",
        max_length=500,
        blank=True,
        help_text="Its path inside the source. One column, “file”, names the files, and the others describe them.",
    )
    link_base = models.CharField(
        "link to",
        max_length=1000,
        blank=True,
        help_text="The web address, if any, under which people open the files of this folder or prefix.",
    )

    depth = models.PositiveSmallIntegerField(
        default=3, validators=[MaxValueValidator(20)], help_text="How many links away from the first page."
    )
    max_pages = models.PositiveIntegerField(
        "page limit", default=1000, validators=[MinValueValidator(1), MaxValueValidator(100_000)]
    )
    pause_seconds = models.FloatField(
        "seconds between requests", default=1, validators=[MinValueValidator(0), MaxValueValidator(60)]
    )

    spaces = ArrayField(
        models.CharField(
            max_length=255,
            validators=[RegexValidator(r"^~?[\w.@:+-]+\Z", "Give a space’s key, and not its name.")],
        ),
        default=list,
        blank=True,
        help_text="Their keys, such as HR,ENG. A space’s key follows /spaces/ or /display/ in its address.",
    )

    endpoint = models.CharField(max_length=500, blank=True, help_text="For servers other than Amazon’s.")
    region = models.CharField(max_length=60, blank=True)
    username = models.CharField("access key or user name", max_length=200, blank=True)
    secret = EncryptedField(blank=True)

    changed_at = models.DateTimeField(default=timezone.now, editable=False)  # When its settings were.
    next_sync_at = models.DateTimeField("next sync", null=True, editable=False)
    synced_at = models.DateTimeField("last sync", null=True, editable=False)
    # What the last sync did.
    seconds = models.FloatField(null=True, editable=False)
    counts = models.JSONField(default=dict, editable=False)
    warnings = ArrayField(models.TextField(), default=list, editable=False)
    error_code = models.CharField(max_length=40, blank=True, editable=False)
    error_message = models.TextField(blank=True, editable=False)
    held_since = models.DateTimeField(null=True, editable=False)  # While withdrawals await confirmation.

    class Meta:
        ordering = [Lower("name"), "id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("admin:sources_source_change", args=[self.id])

    @property
    def is_web(self) -> bool:
        return self.kind in (Kind.PAGE, Kind.SITE, Kind.SITEMAP)

    @property
    def has_files(self) -> bool:
        return self.kind in (Kind.FOLDER, Kind.S3, Kind.RCLONE)


class Missing(models.TextChoices):
    HELD = "held"  # Its withdrawal awaits an administrator.
    CONFIRMED = "confirmed"
    SETTLED = "settled"  # Withdrawn, or left as a person had it.


class SourceFiles(models.QuerySet["SourceFile"]):
    def with_documents(self) -> Self:
        """Adds the little that a sync needs of each document, since it loads all of a source's files."""
        return self.annotate(
            trashed_at=F("document__trashed_at"),
            origin=F("document__origin"),
            latest_sha256=Coalesce("document__pending__sha256", "document__version__sha256"),
        )

    def withdrawable(self) -> Self:
        """Those whose document is in use, and is still the source's own."""
        return self.with_documents().filter(trashed_at=None, latest_sha256=F("given_sha256"))


class SourceFile(models.Model):
    """A file or page as a source last listed it, and what its document was given.

    Whatever differs between that and the document today is the work of a person.
    """

    source = models.ForeignKey(Source, models.CASCADE, related_name="files", db_index=False)
    path = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    fingerprint = models.TextField(blank=True)  # While this stays the same, the file is not read.
    sha256 = models.CharField(max_length=64, blank=True)
    missing = models.CharField(max_length=10, choices=Missing, blank=True)
    error_code = models.CharField(max_length=40, blank=True)
    error_message = models.TextField(blank=True)

    document = models.OneToOneField(Document, models.SET_NULL, null=True, related_name="source_file")
    given_sha256 = models.CharField(max_length=64, blank=True)
    given_metadata = models.JSONField(default=dict)
    withdrawn_at = models.DateTimeField(null=True)  # The document's `trashed_at`, where a sync set it.

    objects = SourceFiles.as_manager()

    # From `with_documents`.
    trashed_at: datetime.datetime | None = None
    origin: str | None = None
    latest_sha256: str | None = None

    class Meta:
        verbose_name = "synced file"
        # A path can be too long for an index.
        constraints = [models.UniqueConstraint("source", MD5("path"), name="one_file_per_path")]

    def __str__(self) -> str:
        return self.path

    @property
    def is_removed(self) -> bool:
        """Whether a person trashed or deleted its document."""
        if self.document_id is None:
            return bool(self.given_sha256) and not self.withdrawn_at
        return self.trashed_at not in (None, self.withdrawn_at)

    @property
    def is_replaced(self) -> bool:
        """Whether a person gave its document other bytes."""
        return self.latest_sha256 not in (None, self.given_sha256, self.sha256)

    @property
    def needs_upload(self) -> bool:
        return not (self.is_removed or self.is_replaced or self.latest_sha256 == self.sha256)


class Visit(models.Model):
    """What a web address last gave, so that asking again can be conditional."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="visits", db_index=False)
    url = models.CharField(max_length=LONGEST_URL)
    conditions = models.JSONField(default=dict)  # Headers for the next request.
    name = models.TextField()
    fingerprint = models.CharField(max_length=64, blank=True)  # Empty for a page without text.
    links = ArrayField(models.TextField(), default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "url"], name="one_visit_per_url")]

    def __str__(self) -> str:
        return self.url


class MetadataTable(models.Model):
    """The last good reading of a source's CSV file."""

    source = models.OneToOneField(Source, models.CASCADE, primary_key=True, related_name="+")
    fingerprint = models.TextField()
    rows = models.JSONField(default=dict)  # Metadata, by what the file column says.

    def __str__(self) -> str:
        return f"Metadata of {self.source}"
