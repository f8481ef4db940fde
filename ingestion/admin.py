"""Collections and documents. Staff see and change here only what they may in the portal."""

import json
from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, QuerySet
from django.urls import reverse

from ingestion.access import can_edit, can_manage, collections_for, documents_for
from ingestion.deleting import delete_collection, delete_document
from ingestion.editing import set_metadata
from ingestion.forms import READING_SETTINGS, ChunkingRuleForm, CollectionForm, OneRulePerType
from ingestion.metadata import parse_metadata
from ingestion.models import ChunkingRule, Collection, Document, Membership
from ingestion.queueing import queue_reading, reread_collection
from rag_project.foundation.errors import InvalidRequest


class SummaryOnDelete(admin.ModelAdmin):
    """Django would load every chunk, posting and vector to list them on the confirmation page."""

    def get_deleted_objects(self, objs: Iterable[Any], request: Any) -> Any:
        doomed = list(objs)
        refused = {str(obj) for obj in doomed if not self.has_delete_permission(request, obj)}
        return [str(obj) for obj in doomed], {self.opts.verbose_name_plural: len(doomed)}, refused, []

    def delete_queryset(self, request: Any, queryset: QuerySet) -> None:
        for obj in queryset:
            self.delete_model(request, obj)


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
class CollectionAdmin(SummaryOnDelete):
    form = CollectionForm
    fields = ["name", "owner", "ocr_languages", "allow_llm", "write_context", "redact"]
    inlines = [MembershipInline, ChunkingRuleInline]
    list_display = ["name", "owner", "size", "allow_llm", "redact", "created_at"]
    list_select_related = ["owner"]
    search_fields = ["name"]
    ordering = ["name"]

    def get_queryset(self, request: Any) -> QuerySet[Collection]:
        return collections_for(request.user).annotate(size=Count("documents")).order_by("name")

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

    def save_related(self, request: Any, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        new_rules = any(rules.model is ChunkingRule and rules.has_changed() for rules in formsets)
        if new_rules or READING_SETTINGS & set(form.changed_data):
            reread_collection(form.instance)

    def delete_model(self, request: Any, obj: Collection) -> None:
        delete_collection(obj)


class DocumentForm(forms.ModelForm):
    given_metadata = forms.CharField(
        label="Metadata",
        widget=forms.Textarea,
        help_text="As JSON. It overrides what was guessed from the file.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["given_metadata"] = json.dumps(self.instance.given, indent=2, ensure_ascii=False)

    def clean_given_metadata(self) -> dict[str, Any]:
        try:
            return parse_metadata(self.cleaned_data["given_metadata"]).as_json()
        except InvalidRequest as error:
            raise forms.ValidationError(error.message) from error


@admin.register(Document)
class DocumentAdmin(SummaryOnDelete):
    form = DocumentForm
    readonly_fields = ["name", "collection", "key", "status", "error", "guessed", "created_at"]
    list_display = ["name", "collection", "status", "created_at"]
    list_filter = ["version__status", ("collection", admin.RelatedOnlyFieldListFilter)]
    list_select_related = ["collection", "version"]
    search_fields = ["name", "key"]
    actions = ["read_again"]
    show_full_result_count = False

    def get_queryset(self, request: Any) -> QuerySet[Document]:
        return documents_for(request.user).order_by("-created_at")

    def get_fields(self, request: Any, obj: Any = None) -> Any:
        return [
            *self.readonly_fields,
            "given_metadata" if self.has_change_permission(request, obj) else "given",
        ]

    def get_readonly_fields(self, request: Any, obj: Any = None) -> list[str]:
        return [*self.readonly_fields, "given"]

    @admin.display(ordering="version__status")
    def status(self, document: Document) -> str:
        return document.current.status

    def error(self, document: Document) -> str:
        return (document.pending or document.current).error_message or "–"

    def view_on_site(self, document: Document) -> str:
        return reverse("document", args=[document.id])

    def has_add_permission(self, request: Any) -> bool:
        return False  # A document starts as an upload.

    def has_change_permission(self, request: Any, obj: Any = None) -> bool:
        return super().has_change_permission(request) and (
            obj is None or can_edit(request.user, obj.collection)
        )

    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        return super().has_delete_permission(request) and (
            obj is None or can_edit(request.user, obj.collection)
        )

    def save_model(self, request: Any, obj: Document, form: Any, change: bool) -> None:
        set_metadata(obj, form.cleaned_data["given_metadata"])

    def delete_model(self, request: Any, obj: Document) -> None:
        delete_document(obj)

    @admin.action(description="Read selected documents again", permissions=["change"])
    def read_again(self, request: Any, documents: QuerySet[Document]) -> None:
        editable = documents.filter(collection__in=collections_for(request.user, editing=True))
        for document in editable:
            queue_reading(document.pending or document.current)
        self.message_user(request, f"Queued for reading: {len(editable)}.")
