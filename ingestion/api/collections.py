"""Collections, and who they are shared with."""

from uuid import UUID

from django.contrib.auth.models import Group, User
from ninja import Query, Router, Schema, Status
from pydantic import Field

from foundation.api import ApiRequest, Body, Listing, Paging, Text, storable
from foundation.errors import InvalidRequest, NotFound
from ingestion.api.schemas import CollectionChanges, CollectionIn, CollectionOut
from ingestion.corpus import access, deleting, sharing
from ingestion.corpus.editing import change_collection, create_collection
from ingestion.models import Collection, Membership

router = Router(tags=["Collections"])


class MemberIn(Body):
    user: Text | None = Field(None, description="A username. Give this or `group`.")
    group: Text | None = None
    role: Membership.Role = Membership.Role.VIEWER


class MemberOut(Schema):
    id: int
    user: str | None
    group: str | None
    role: Membership.Role


@router.post("/collections", response={201: CollectionOut})
def add_collection(request: ApiRequest, body: CollectionIn) -> Status[Collection]:
    """The collection is private to its creator."""
    return Status(201, create_collection(request.auth, **body.model_dump()))


@router.get("/collections", response=Listing[CollectionOut])
def list_collections(
    request: ApiRequest, paging: Query[Paging], name: str | None = None
) -> Listing[CollectionOut]:
    """`name` finds those of that name, in any letter case."""
    collections = access.collections_for(request.auth)
    if name is not None:
        collections = collections.filter(name__iexact=storable(name))
    return Listing(
        items=[CollectionOut.from_orm(c) for c in collections[paging.rows]], count=collections.count()
    )


@router.get("/collections/{uuid:collection_id}", response=CollectionOut)
def get_collection(request: ApiRequest, collection_id: UUID) -> Collection:
    return access.collection_for(request.auth, collection_id)


@router.patch("/collections/{uuid:collection_id}", response=CollectionOut)
def edit_collection(request: ApiRequest, collection_id: UUID, body: CollectionChanges) -> Collection:
    """What is left out stays. After a change of `redact` or `write_context`, its documents are read again."""
    collection = access.managed_collection_for(request.auth, collection_id)
    change_collection(collection, request.auth, **body.model_dump(exclude_unset=True))
    return collection


@router.delete("/collections/{uuid:collection_id}", response={204: None})
def remove_collection(request: ApiRequest, collection_id: UUID) -> Status[None]:
    """For good, also from the trash."""
    trashed = access.trashed_collections_for(request.auth).filter(id=collection_id).first()
    deleting.delete_collection(
        trashed or access.managed_collection_for(request.auth, collection_id), request.auth
    )
    return Status(204, None)


@router.get("/collections/{uuid:collection_id}/members", response=Listing[MemberOut])
def list_members(request: ApiRequest, collection_id: UUID, paging: Query[Paging]) -> Listing[MemberOut]:
    """For the owner, who is not listed."""
    members = sharing.members_of(access.managed_collection_for(request.auth, collection_id))
    return Listing(items=[_member_out(member) for member in members[paging.rows]], count=members.count())


@router.post("/collections/{uuid:collection_id}/members", response=MemberOut)
def add_member(request: ApiRequest, collection_id: UUID, body: MemberIn) -> MemberOut:
    """Sharing again changes the role."""
    collection = access.managed_collection_for(request.auth, collection_id)
    return _member_out(sharing.share(collection, _named(collection, body), body.role, request.auth))


@router.delete("/collections/{uuid:collection_id}/members/{int:membership_id}", response={204: None})
def remove_member(request: ApiRequest, collection_id: UUID, membership_id: int) -> Status[None]:
    collection = access.managed_collection_for(request.auth, collection_id)
    if not sharing.unshare(collection, membership_id, request.auth):
        raise NotFound("This collection has no member with that id. List its members to find it.")
    return Status(204, None)


def _named(collection: Collection, body: MemberIn) -> User | Group:
    if bool(body.user) == bool(body.group):
        raise InvalidRequest("Give either “user” or “group”.")
    people, groups = sharing.possible_members(collection), Group.objects.all()
    member = people.filter(username=body.user).first() or groups.filter(name=body.group).first()
    if member is None:
        raise InvalidRequest(f"There is no “{body.user or body.group}” to share with. Check the spelling.")
    return member


def _member_out(member: Membership) -> MemberOut:
    return MemberOut(
        id=member.id,
        user=member.user.username if member.user else None,
        group=member.group.name if member.group else None,
        role=Membership.Role(member.role),
    )
