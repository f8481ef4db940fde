import uuid

from django.contrib.auth.models import Group, User
from django.contrib.postgres.fields import ArrayField
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.functions import Lower

LONGEST_COLLECTION_NAME = 200


class Collection(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=LONGEST_COLLECTION_NAME)
    # Deleting a person must not delete a team's documents.
    owner = models.ForeignKey(User, models.PROTECT, related_name="collections")
    created_at = models.DateTimeField(auto_now_add=True)
    trashed_at = models.DateTimeField(null=True, editable=False)
    ocr_languages = ArrayField(
        models.CharField(max_length=3),
        verbose_name="languages of scans",
        default=list,
        blank=True,
        help_text="Two-letter codes, such as de,fr. If empty, they are told from each page.",
    )
    allow_llm = models.BooleanField(
        "allow the LLM", default=True, help_text="If off, no text of this collection goes to the LLM server."
    )
    redact = models.BooleanField(
        "redact personal data",
        default=False,
        help_text="Removes it from the text and blacks it out on the pages. Only editors get the originals.",
    )
    write_context = models.BooleanField(
        "let the LLM write context",
        default=False,
        help_text="Indexes each chunk with one sentence that says what it is about. One LLM call a chunk.",
    )

    # Over MCP, these get the text unmasked, even if the LLM is not allowed.
    trusted_keys = models.ManyToManyField("accounts.ApiKey", editable=False, related_name="+")

    # Those of its chunks, so that a question is stemmed as they were.
    languages = ArrayField(models.CharField(max_length=3), default=list, editable=False)
    embedder = models.ForeignKey("Embedder", models.PROTECT, null=True, editable=False, related_name="+")
    # By an administrator, and so it follows no setting.
    embedder_is_chosen = models.BooleanField(default=False, editable=False)
    # Takes over once every chunk has its vector.
    next_embedder = models.ForeignKey("Embedder", models.PROTECT, null=True, editable=False, related_name="+")

    class Meta:
        ordering = [Lower("name"), "id"]
        # Names that were unique across owners would tell of other people's collections.
        constraints = [
            models.UniqueConstraint(
                Lower("name"), "owner", condition=models.Q(trashed_at=None), name="collection_name_per_owner"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def name_with_owner(self) -> str:
        """For choosing among collections, since two owners may use one name."""
        return f"{self.name} (of {self.owner})"

    @property
    def redaction_counts(self) -> dict[str, int]:
        """The documents that viewers do not get: yet, and at all."""
        return self.documents.filter(trashed_at=None).aggregate(
            waiting=models.Count("id", filter=models.Q(chunk_set__redacted=False)),
            withheld=models.Count("id", filter=models.Q(chunk_set__names_remain=True)),
        )


class Membership(models.Model):
    class Role(models.TextChoices):
        VIEWER = "viewer"
        EDITOR = "editor"

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    group = models.ForeignKey(Group, models.CASCADE, null=True, blank=True, related_name="+")
    role = models.CharField(max_length=10, choices=Role, default=Role.VIEWER)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(user__isnull=True) ^ models.Q(group__isnull=True),
                name="member_is_user_or_group",
                violation_error_message="Choose either a user or a group.",
            ),
            models.UniqueConstraint(fields=["collection", "user"], name="one_role_per_user"),
            models.UniqueConstraint(fields=["collection", "group"], name="one_role_per_group"),
        ]

    def __str__(self) -> str:
        return f"{self.user or self.group} ({self.role})"


class ChunkingRule(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="chunking_rules")
    doc_type = models.CharField(
        "document type", max_length=200, blank=True, help_text="Empty for all others."
    )
    size = models.PositiveSmallIntegerField(
        help_text="In tokens.", validators=[MinValueValidator(64), MaxValueValidator(512)]
    )
    overlap = models.PositiveSmallIntegerField(help_text="In percent.", validators=[MaxValueValidator(25)])

    class Meta:
        constraints = [models.UniqueConstraint(Lower("doc_type"), "collection", name="one_rule_per_type")]

    def __str__(self) -> str:
        return self.doc_type or "all other types"
