from typing import Any, NoReturn

from django.contrib.auth.models import Group, User
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone


class ApiKey(models.Model):
    """Only the hash is stored. Keys are long and random, so a fast hash is enough."""

    user = models.ForeignKey(User, models.CASCADE, related_name="api_keys")
    name = models.CharField(max_length=100, blank=True)
    prefix = models.CharField(max_length=12, editable=False, help_text="The key's first characters.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True, blank=True, help_text="If empty, it never expires.")
    last_used_on = models.DateField(null=True, editable=False)
    read_only = models.BooleanField(
        "read-only", default=False, help_text="It can search and ask, and change nothing."
    )
    # Null for all of the user's. Plain ids, so that deleting a key's last collection cannot widen the key.
    collections = ArrayField(models.UUIDField(), null=True, editable=False)

    class Meta:
        verbose_name = "API key"

    def __str__(self) -> str:
        return f"{self.prefix}…"

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    @property
    def is_limited(self) -> bool:
        return self.read_only or self.collections is not None


class KeyHolder(User):
    """A user who came with a key. With a limited one they are no superuser, whoever asks and wherever."""

    key: ApiKey
    account_is_superuser: bool
    is_agent = False  # The call came over MCP, so what it gets goes on to some model.
    end_user = ""  # Whom a bot is calling for.

    class Meta:
        proxy = True
        default_permissions = ()

    def save(self, *args: Any, **options: Any) -> NoReturn:
        raise TypeError("Saving a key's holder would write the key's limits to the account.")


class ProviderGroup(models.Model):
    """For a provider that sends a group's ID in place of its name."""

    group = models.OneToOneField(Group, models.CASCADE, primary_key=True, related_name="at_provider")
    claim = models.CharField(
        "ID at the provider",
        max_length=500,
        unique=True,
        help_text="For a group whose name starts with “sso:”. In Entra ID, this is its object ID.",
    )

    class Meta:
        verbose_name = "single sign-on"

    def __str__(self) -> str:
        return self.claim


class Invitation(models.Model):
    """Goes once it is accepted. As with a key, only the hash of its link is stored."""

    email = models.EmailField(unique=True)
    groups = models.ManyToManyField(Group, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["email"]

    def __str__(self) -> str:
        return self.email

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()


class Attempt(models.Model):
    """A recent failed sign-in, or request for a reset link. Hashed, since people type passwords as names."""

    name = models.CharField(max_length=64, db_index=True)
    address = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Attempt at {self.at}"
