"""Who sees what. Every look-up of a collection or a document starts here, and none finds the trash.

The limits of an API key apply here too: a read-only key makes its user a viewer.
"""

from collections.abc import Iterable
from typing import NoReturn
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from accounts.keys import agent_key_of, has_superuser_account, limited_key_of
from foundation.errors import Forbidden, InvalidRequest, NotFound
from ingestion.corpus import audit
from ingestion.errors import NotRead
from ingestion.models import AuditEntry, ChunkSet, Collection, Document, Membership, Version


def collections_for(user: User, editing: bool = False) -> QuerySet[Collection]:
    """The collections that a user may read or, with `editing`, add to and change."""
    collections = _within_reach(user, editing).filter(trashed_at=None)
    return collections if has_superuser_account(user) else collections.filter(_shared_with(user, editing))


def _managed_by(user: User) -> QuerySet[Collection]:
    """With those in the trash."""
    collections = _within_reach(user, editing=True)
    return collections if has_superuser_account(user) else collections.filter(owner=user)


def _within_reach(user: User, editing: bool) -> QuerySet[Collection]:
    key = limited_key_of(user)
    if not user.is_active or (key and key.read_only and editing):
        return Collection.objects.none()
    collections = Collection.objects.all()
    if agent_key_of(user):
        collections = collections.filter(Q(allow_llm=True) | Q(id__in=collections_trusting(user)))
    return collections.filter(id__in=key.collections) if key and key.collections is not None else collections


def _shared_with(user: User, editing: bool = False) -> Q:
    memberships = Membership.objects.filter(Q(user=user) | Q(group__in=user.groups.all()))
    if editing:
        memberships = memberships.filter(role=Membership.Role.EDITOR)
    return Q(owner=user) | Q(id__in=memberships.values("collection"))


def collections_trusting(user: User) -> QuerySet[Collection]:
    """Those whose owner has trusted the agent that calls with this user's key."""
    key = agent_key_of(user)
    return Collection.objects.filter(trusted_keys=key) if key else Collection.objects.none()


def documents_for(user: User, editing: bool = False) -> QuerySet[Document]:
    documents = Document.objects.filter(
        collection__in=collections_for(user, editing).order_by(), trashed_at=None
    )
    return documents if editing else documents.filter(cleared_for(user))


def documents_in(user: User, collection: Collection) -> QuerySet[Document]:
    """Of a collection that the user may read."""
    return collection.documents.filter(cleared_for(user) if collection.redact else Q(), trashed_at=None)


def cleared_for(user: User, collection: str = "collection", chunk_set: str = "chunk_set__") -> Q:
    """In a redacted collection, a viewer gets nothing of a document until it is redacted."""
    editable = collections_for(user, editing=True).order_by()
    guarded = Collection.objects.filter(redact=True).exclude(id__in=editable).order_by()
    cleared = Q(**{f"{chunk_set}redacted": True, f"{chunk_set}names_remain": False})
    return ~Q(**{f"{collection}__in": guarded}) | cleared


def adapt_to(user: User, collection: Collection, documents: Iterable[Document]) -> None:
    """For showing them. An editor gets their details as they were entered, and a viewer none that is not redacted."""
    sees_all = can_download(user, collection)
    for document in documents:
        if sees_all:
            document.unredact()
        else:
            document.key = document.origin = ""
            document.pending, document.current.warnings = None, []


def chunk_sets_for(user: User) -> QuerySet[ChunkSet]:
    """Readings, past ones too. One from before its collection was redacted is for editors alone."""
    collection = "version__document__collection"
    return ChunkSet.objects.filter(
        cleared_for(user, collection, ""),
        **{f"{collection}__in": collections_for(user).order_by()},
        version__document__trashed_at=None,
    )


def trashed_documents_for(user: User) -> QuerySet[Document]:
    """For editors. Those of a trashed collection come back, or go, with it."""
    editable = collections_for(user, editing=True).order_by()
    return Document.objects.filter(collection__in=editable, trashed_at__isnull=False).order_by(
        "-trashed_at", "id"
    )


def trashed_collections_for(user: User) -> QuerySet[Collection]:
    return _managed_by(user).filter(trashed_at__isnull=False).order_by("-trashed_at", "id")


def trashed_document_for(user: User, document_id: UUID) -> Document:
    document = trashed_documents_for(user).filter(id=document_id).first()
    if document is None:
        raise NotFound("There is no such document in your trash.")
    return document


def trashed_collection_for(user: User, collection_id: UUID) -> Collection:
    collection = trashed_collections_for(user).filter(id=collection_id).first()
    if collection is None:
        raise NotFound("There is no such collection in your trash.")
    return collection


def audit_entries_for(user: User) -> QuerySet[AuditEntry]:
    """All of them for a superuser, and for an owner those of their collections."""
    if user.is_superuser:
        return AuditEntry.objects.all()
    return AuditEntry.objects.filter(collection_id__in=_managed_by(user).filter(trashed_at=None).values("id"))


def note_reading(user: User, collection_ids: list[UUID]) -> None:
    """Call wherever a collection's content is opened: a superuser's look into another's is audited."""
    if collection_ids and has_superuser_account(user):
        audit.record_reading(user, Collection.objects.filter(~_shared_with(user), id__in=collection_ids))


def reads_everything(user: User) -> bool:
    """A superuser does, with a read-only key too."""
    key = limited_key_of(user)
    return has_superuser_account(user) and not (key and key.collections is not None)


def can_edit(user: User, collection: Collection) -> bool:
    return collections_for(user, editing=True).filter(id=collection.id).exists()


def can_manage(user: User, collection: Collection) -> bool:
    """Sharing, settings and deleting are the owner's."""
    if limited_key_of(user):
        return _managed_by(user).filter(id=collection.id).exists()
    return user.is_superuser or collection.owner_id == user.pk


def check_may_create_collections(user: User) -> None:
    if limited_key_of(user):
        raise Forbidden("This key is read-only or limited to some collections. Use one without limits.")


def check_key_may_write(user: User) -> None:
    if (key := limited_key_of(user)) and key.read_only:
        raise Forbidden("This key is read-only. Use one that may make changes.")


def _refuse(user: User, message: str = Forbidden.default_message) -> NoReturn:
    check_key_may_write(user)
    raise Forbidden(message)


def can_download(user: User, collection: Collection) -> bool:
    return not collection.redact or can_edit(user, collection)


def collection_for(user: User, collection_id: UUID, editing: bool = False) -> Collection:
    collection = collections_for(user).filter(id=collection_id).first()
    if collection is None:
        raise NotFound("There is no such collection, or it is not shared with you.")
    if editing and not can_edit(user, collection):
        _refuse(user)
    note_reading(user, [collection.id])
    return collection


def managed_collection_for(user: User, collection_id: UUID) -> Collection:
    collection = collection_for(user, collection_id)
    if not can_manage(user, collection):
        _refuse(user, "Only the owner of a collection can share it, change its settings or delete it.")
    return collection


def collection_named(user: User, name: str) -> Collection:
    """For commands, which take a name or an id."""
    found = [c for c in collections_for(user) if name.casefold() in (c.name.casefold(), str(c.id))]
    if not found:
        raise NotFound(f"There is no collection named “{name}”.")
    if len(found) > 1:
        choices = ", ".join(f"{c.id} (of {c.owner})" for c in found)
        raise InvalidRequest(f"Several collections are named “{name}”. Give one of their ids: {choices}.")
    return found[0]


def document_for(user: User, document_id: UUID, editing: bool = False) -> Document:
    document = (
        documents_for(user).select_related("collection", "version", "pending").filter(id=document_id).first()
    )
    if document is None:
        raise NotFound("There is no such document, or it is not shared with you.")
    if editing and not can_edit(user, document.collection):
        _refuse(user)
    note_reading(user, [document.collection_id])
    adapt_to(user, document.collection, [document])
    return document


def versions_for(user: User, document: Document) -> QuerySet[Version]:
    """Newest first. For a viewer of a redacted collection, only those that were read and redacted."""
    versions = document.versions.select_related("uploaded_by").order_by("-number")
    if can_download(user, document.collection):
        return versions
    return versions.filter(id__in=chunk_sets_for(user).filter(version__document=document).values("version"))


def version_of(document: Document, number: int) -> Version:
    version = document.versions.filter(number=number).first()
    if version is None:
        raise NotFound(f"This document has no version {number}.")
    return version


def chunk_set_for(user: User, chunk_set_id: int) -> ChunkSet:
    chunk_set = (
        chunk_sets_for(user).select_related("version__document__collection").filter(id=chunk_set_id).first()
    )
    if chunk_set is None:
        raise NotFound("This source was removed, or it is not shared with you.")
    note_reading(user, [chunk_set.version.document.collection_id])
    return chunk_set


def live_chunk_set(user: User, document: Document) -> ChunkSet:
    if document.chunk_set_id is None:
        version = document.current
        raise NotRead(
            version.error_message or f"This document is still {version.status}. Ask again in a moment."
        )
    return chunk_set_for(user, document.chunk_set_id)
