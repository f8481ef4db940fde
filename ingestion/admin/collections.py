from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse

from ingestion.admin.deleting import TrashFilter, WithTrash, in_trash
from ingestion.corpus import audit, deleting
from ingestion.corpus.access import can_manage, collections_for, trashed_collections_for
from ingestion.corpus.listing import with_sizes
from ingestion.corpus.queueing import chunking_of
from ingestion.corpus.settings_changes import follow_settings
from ingestion.corpus.sharing import members_of
from ingestion.forms import ChunkingRuleForm, CollectionForm, OneRulePerType
from ingestion.models import ChunkingRule, Collection, Membership


class OwnersInline(admin.TabularInline):
    extra = 0

    def has_change_permission(self, request: Any, obj: Any = None) -> bool:
        return obj is None or can_manage(request.user, obj)

    has_add_permission = has_delete_permission = has_view_permission = has_change_permission


class MembershipInline(OwnersInline):
    model = Membership


class ChunkingRuleInline(OwnersInline):
    model = ChunkingRule
    form = ChunkingRuleForm
    formset = OneRulePerType


@admin.register(Collection)
class CollectionAdmin(WithTrash):
    form = CollectionForm
    fields = ["name", "owner", "ocr_languages", "allow_llm", "write_context", "redact"]
    inlines = [MembershipInline, ChunkingRuleInline]
    list_display = ["name", "owner", "size", "allow_llm", "redact", "created_at"]
    list_filter = [TrashFilter, "allow_llm", "redact"]
    list_select_related = ["owner"]
    search_fields = ["name", "owner__username"]
    ordering = ["name"]
    to_trash = staticmethod(deleting.trash_collection)
    from_trash = staticmethod(deleting.restore_collection)
    purge = staticmethod(deleting.delete_collection)

    def get_queryset(self, request: Any) -> QuerySet[Collection]:
        collections = (trashed_collections_for if in_trash(request) else collections_for)(request.user)
        return with_sizes(collections).order_by("name")

    def changeable(self, user: User) -> QuerySet[Collection]:
        return Collection.objects.all() if user.is_superuser else user.collections.all()

    @admin.display(description="documents", ordering="size")
    def size(self, collection: Any) -> int:
        return collection.size

    def view_on_site(self, collection: Collection) -> str:
        return reverse("collection", args=[collection.id])

    def get_readonly_fields(self, request: Any, obj: Any = None) -> list[str]:
        return [] if request.user.is_superuser else ["owner"]

    def has_add_permission(self, request: Any) -> bool:
        return request.user.is_superuser  # Others create theirs in the portal.

    def has_change_permission(self, request: Any, obj: Any = None) -> bool:
        return super().has_change_permission(request) and (obj is None or can_manage(request.user, obj))

    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        return super().has_delete_permission(request) and (obj is None or can_manage(request.user, obj))

    def save_model(self, request: Any, obj: Collection, form: Any, change: bool) -> None:
        obj.save(update_fields=form.changed_data if change else None)
        if not change:
            audit.record(request.user, "added", obj)

    def save_related(self, request: Any, form: Any, formsets: Any, change: bool) -> None:
        collection = form.instance
        members, chunking = _members(collection), chunking_of(collection)
        super().save_related(request, form, formsets, change)
        for member in sorted(members - _members(collection)):
            audit.record(request.user, "unshared", collection, f"With {member}")
        for member in sorted(_members(collection) - members):
            audit.record(request.user, "shared", collection, f"With {member}")
        if change:
            follow_settings(collection, form.changed_data, chunking, request.user)


def _members(collection: Collection) -> set[str]:
    return {str(member) for member in members_of(collection)}
