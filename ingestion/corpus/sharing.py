"""Who a collection is shared with."""

from collections.abc import Iterable

from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import Q, QuerySet

from accounts.models import ApiKey
from accounts.users import people
from ingestion.corpus import audit
from ingestion.models import Collection, Membership


def possible_members(collection: Collection) -> QuerySet[User]:
    return people().filter(is_active=True).exclude(id=collection.owner_id)


def members_of(collection: Collection) -> QuerySet[Membership]:
    return collection.memberships.select_related("user", "group").order_by("group__name", "user__username")


@transaction.atomic
def share(collection: Collection, member: User | Group, role: str, user: User) -> Membership:
    """Sharing again changes the role."""
    person, group = (member, None) if isinstance(member, User) else (None, member)
    membership, _ = collection.memberships.update_or_create(user=person, group=group, defaults={"role": role})
    audit.record(user, "shared", collection, f"With {membership}")
    return membership


@transaction.atomic
def unshare(collection: Collection, membership_id: int, user: User) -> bool:
    """Whether there was such a member."""
    membership = collection.memberships.filter(id=membership_id).first()
    if membership:
        membership.delete()
        audit.record(user, "unshared", collection, f"With {membership}")
    return bool(membership)


def keys_that_reach(collection: Collection) -> QuerySet[ApiKey]:
    members = collection.memberships.all()
    readers = User.objects.filter(
        Q(id=collection.owner_id) | Q(id__in=members.values("user")) | Q(groups__in=members.values("group"))
    )
    reaching = Q(user__in=readers) & (Q(collections=None) | Q(collections__contains=[collection.id]))
    keys = ApiKey.objects.filter(reaching | Q(id__in=collection.trusted_keys.all()))
    return keys.select_related("user").order_by("user__username", "name")


@transaction.atomic
def trust_keys(collection: Collection, keys: Iterable[ApiKey], user: User) -> None:
    """With these, and no others, an agent gets the collection's text as it is."""
    if (keys := set(keys)) != set(collection.trusted_keys.all()):
        collection.trusted_keys.set(keys)
        names = ", ".join(sorted(f"{key} of {key.user}" for key in keys))
        audit.record(user, "changed", collection, f"Trusted keys: {names or 'none'}")
