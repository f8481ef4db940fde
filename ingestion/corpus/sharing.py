"""Who a collection is shared with."""

from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import QuerySet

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
