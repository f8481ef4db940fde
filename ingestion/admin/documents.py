import json
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.db.models.fields.json import KT
from django.db.models.lookups import Exact
from django.http import HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from foundation.api import storable
from foundation.errors import InvalidRequest
from ingestion.admin.bulk import bulk_action, confirmation
from ingestion.admin.deleting import TrashFilter, WithTrash, in_trash
from ingestion.corpus import access, deleting, editing
from ingestion.corpus.in_force import out_of_force
from ingestion.corpus.listing import NEWEST_STATUS, PAGE_SIZE, described_like, distinct_values, told_apart
from ingestion.corpus.metadata import facet, parse_metadata
from ingestion.forms import InForceForm, MoveForm, UploadForm
from ingestion.models import Document, Status
from ingestion.pipeline.moving import move_documents

MOST_TYPES = 50


class DocumentForm(InForceForm, forms.ModelForm):
    given_metadata = forms.CharField(
        label="Metadata",
        widget=forms.Textarea,
        help_text="As JSON. It overrides what was guessed from the file.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.instance.unredact()
        self.initial["given_metadata"] = json.dumps(self.instance.given, indent=2, ensure_ascii=False)

    def clean_given_metadata(self) -> dict[str, Any]:
        try:
            return parse_metadata(self.cleaned_data["given_metadata"]).as_json()
        except InvalidRequest as error:
            raise forms.ValidationError(error.message) from error


class StatusFilter(admin.SimpleListFilter):
    title = parameter_name = "status"

    def lookups(self, request: Any, model_admin: Any) -> Any:
        return Status.choices

    def queryset(self, request: Any, documents: QuerySet[Document]) -> QuerySet[Document]:
        return (
            documents.filter(Exact(NEWEST_STATUS, storable(wanted)))
            if (wanted := self.value())
            else documents
        )


class InForceFilter(admin.SimpleListFilter):
    title, parameter_name = "in force today", "in_force"

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Yes"), ("no", "No")]

    def queryset(self, request: Any, documents: QuerySet[Document]) -> QuerySet[Document]:
        out = out_of_force(timezone.localdate())
        return documents.filter({"yes": ~out, "no": out}.get(self.value() or "", Q()))


class CollectionFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: Any, model_admin: Any) -> list[Any]:
        return list(told_apart(access.collections_for(request.user)).items())


class TypeFilter(admin.SimpleListFilter):
    title, parameter_name = "document type", "doc_type"

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        types = distinct_values(model_admin.get_queryset(request), KT("given__doc_type"), MOST_TYPES)
        return [(name, name) for name in types]

    def queryset(self, request: Any, documents: QuerySet[Document]) -> QuerySet[Document]:
        wanted = self.value()
        return (
            documents.filter(facets__contains=[facet("doc_type", storable(wanted))]) if wanted else documents
        )


@admin.register(Document)
class DocumentAdmin(WithTrash):
    form = DocumentForm
    readonly_fields = [
        "name",
        "collection",
        "key",
        "origin",
        "status",
        "error",
        "guessed",
        "created_at",
        "more",
    ]
    list_display = ["name", "collection", "status", "searched", "created_at"]
    list_filter = [
        TrashFilter,
        StatusFilter,
        ("collection", CollectionFilter),
        TypeFilter,
        InForceFilter,
        "excluded",
        "created_at",
    ]
    list_select_related = ["collection", "version", "pending"]
    search_fields = ["name"]  # Shows the box.
    search_help_text = "Finds words in names, titles, keys, origins and metadata."
    actions = [
        "add_metadata",
        "move",
        "read_again",
        "exclude_from_search",
        "include_in_search",
        *WithTrash.actions,
    ]
    list_per_page = PAGE_SIZE
    show_full_result_count = False
    to_trash = staticmethod(deleting.trash_document)
    from_trash = staticmethod(deleting.restore_document)
    purge = staticmethod(deleting.delete_document)

    def get_queryset(self, request: Any) -> QuerySet[Document]:
        if in_trash(request):
            return access.trashed_documents_for(request.user)
        return access.documents_for(request.user).order_by("-created_at")

    def get_search_results(self, request: Any, documents: QuerySet, search: str) -> tuple[QuerySet, bool]:
        return documents.filter(described_like(storable(search))), False

    def changeable(self, user: User) -> QuerySet[Document]:
        return access.documents_for(user, editing=True) | access.trashed_documents_for(user)

    def get_object(self, request: Any, object_id: str, from_field: Any = None) -> Document | None:
        if document := super().get_object(request, object_id, from_field):
            access.note_reading(request.user, [document.collection_id])
        return document

    def get_fields(self, request: Any, obj: Any = None) -> Any:
        metadata = "given_metadata" if self.has_change_permission(request, obj) else "given"
        return [*self.readonly_fields, "effective_from", "effective_until", "excluded", metadata]

    def get_readonly_fields(self, request: Any, obj: Any = None) -> list[str]:
        return [*self.readonly_fields, "given"]

    @admin.display(ordering=NEWEST_STATUS)
    def status(self, document: Document) -> str:
        status = document.newest.get_status_display()
        return f"Version {document.newest.number}: {status}" if document.pending else status

    @admin.display(description="searched today", boolean=True)
    def searched(self, document: Document) -> bool:
        return document.can_answer and document.in_force

    def error(self, document: Document) -> str:
        return document.newest.error_message or "–"

    def more(self, document: Document) -> str:
        return format_html(
            '<a href="{}">Versions</a> · <a href="{}">Links</a> · <a href="{}?target_id={}">Audit log</a>',
            reverse("versions", args=[document.id]),
            reverse("in_force", args=[document.id]),
            reverse("admin:ingestion_auditentry_changelist"),
            document.id,
        )

    def view_on_site(self, document: Document) -> str:
        return reverse("document", args=[document.id])

    def has_add_permission(self, request: Any) -> bool:
        return False  # A document starts as an upload.

    def has_change_permission(self, request: Any, obj: Any = None) -> bool:
        return super().has_change_permission(request) and (
            obj is None or access.can_edit(request.user, obj.collection)
        )

    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        return super().has_delete_permission(request) and (
            obj is None or access.can_edit(request.user, obj.collection)
        )

    def save_model(self, request: Any, obj: Document, form: Any, change: bool) -> None:
        editing.set_metadata(obj, form.cleaned_data["given_metadata"], request.user)
        form.apply_to(obj, request.user)

    @bulk_action("Set metadata", "change")
    def add_metadata(self, request: Any, documents: list[Document]) -> HttpResponse | None:
        form = UploadForm(request.POST if "post" in request.POST else None)
        if not form.is_valid():
            explanation = "What you leave empty stays as it is. Tags and your own fields are added to theirs."
            return confirmation(request, documents, "Set metadata", explanation, form)
        editing.add_metadata(documents, form.metadata, request.user)
        self.message_user(request, f"Metadata set: {len(documents)}.")
        return None

    @bulk_action("Move to another collection", "change")
    def move(self, request: Any, documents: list[Document]) -> HttpResponse | None:
        form = MoveForm(request.user, request.POST if "post" in request.POST else None)
        if not form.is_valid():
            explanation = "Only the members of that collection will see them, and its settings will apply."
            return confirmation(request, documents, "Move", explanation, form)
        moved = move_documents(documents, form.cleaned_data["collection"], request.user)
        self.message_user(request, f"Moved: {moved}.")
        return None

    @bulk_action("Read again", "change")
    def read_again(self, request: Any, documents: list[Document]) -> None:
        for document in documents:
            editing.read_again(document, request.user)
        self.message_user(request, f"Queued for reading: {len(documents)}.")

    @bulk_action("Exclude from search", "change")
    def exclude_from_search(self, request: Any, documents: list[Document]) -> None:
        for document in documents:
            editing.set_excluded(document, True, request.user)
        self.message_user(request, f"Excluded from search: {len(documents)}.")

    @bulk_action("Include in search again", "change")
    def include_in_search(self, request: Any, documents: list[Document]) -> None:
        for document in documents:
            editing.set_excluded(document, False, request.user)
        self.message_user(request, f"Included in search: {len(documents)}.")
