"""Sources and their files. They reach the server's disk and network, so they are for superusers."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.decorators import method_decorator
from django.utils.html import format_html
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from foundation.errors import Conflict
from ingestion.corpus.sharing import members_of
from sources import managing
from sources.errors import SourceError
from sources.forms import SourceForm
from sources.models import Source, SourceFile
from sources.places.drives import folders_in
from sources.state import FILE_STATES, SOURCE_STATES, files_with_state, sources_with_state


class ForSuperusers(admin.ModelAdmin):
    def has_view_permission(self, request: Any, obj: Any = None) -> bool:
        return request.user.is_superuser

    has_add_permission = has_change_permission = has_delete_permission = has_view_permission
    has_module_permission = has_view_permission


class SelectWithReaders(forms.Select):
    """Each collection says who reads it, for the form to show."""

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **kwargs)
        if value:
            members = [str(m.user or f"the group {m.group}") for m in members_of(value.instance)]
            readers = ", ".join([str(value.instance.owner), *members])
            option["attrs"]["data-readers"] = f"Today that is {readers} and all superusers."
        return option


@admin.register(Source)
class SourceAdmin(ForSuperusers):
    form = SourceForm
    list_display = ["name", "collection", "status", "documents", "failed", "synced_at", "next_sync_at"]
    list_select_related = ["collection"]
    search_fields = ["name", "location"]
    actions = ["sync_now"]
    view_on_site = False

    class Media:
        css = {"all": ["sources/admin.css"]}
        js = ["sources/admin.js", "sources/drive_browser.js"]

    def get_queryset(self, request: Any) -> QuerySet[Source]:
        return sources_with_state()

    def get_fieldsets(self, request: Any, obj: Any = None) -> Any:
        """The classes say which kinds a group is for."""
        secret = ["username", "secret", *(["forget_secret"] if obj and obj.secret else [])]
        groups = [
            ("", "", ["name", "collection", "kind", "location", "every_minutes", "exclude"]),
            ("Confluence", "confluence", ["spaces"]),
            ("Metadata", "", ["metadata", "folder_fields", "metadata_file"]),
            ("Link back", "folder s3 rclone", ["link_base"]),
            ("Following links", "site", ["depth"]),
            ("Limits", "site sitemap", ["max_pages", "pause_seconds"]),
            ("S3 server", "s3", ["endpoint", "region"]),
            ("Signing in", "page site sitemap s3 confluence", secret),
        ]
        return [
            (title or None, {"fields": fields, "classes": [f"for-{kind}" for kind in kinds.split()]})
            for title, kinds, fields in groups
        ]

    def get_form(self, request: Any, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        collection = form.base_fields["collection"]
        collection.widget = SelectWithReaders()
        collection.help_text = "Everyone who can read the collection can read all that the source brings."
        form.base_fields["location"].widget.attrs["data-folders"] = reverse("admin:source_folders")
        return form

    @admin.display(ordering="state")
    def status(self, source: Any) -> str:
        return SOURCE_STATES[source.state]

    @admin.display(ordering="document_count")
    def documents(self, source: Any) -> int:
        return source.document_count

    @admin.display(description="failed files", ordering="failed_count")
    def failed(self, source: Any) -> int:
        return source.failed_count

    @method_decorator(sensitive_post_parameters("secret"))
    def changeform_view(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().changeform_view(request, *args, **kwargs)

    def render_change_form(self, request: Any, context: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        context["status"] = context["original"] and self.status(context["original"])
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: Any, obj: Source, form: Any, change: bool) -> None:
        managing.save_source(form, request.user)

    def get_deleted_objects(self, objs: Iterable[Any], request: Any) -> Any:
        """Django would list every synced file."""
        names = [f"{source} (its documents stay, and are no longer synced)" for source in objs]
        return names, {"sources": len(names)}, set(), []

    def delete_model(self, request: Any, obj: Source) -> None:
        managing.delete_source(obj, request.user, trash_documents="trash_documents" in request.POST)

    def delete_queryset(self, request: Any, queryset: QuerySet[Source]) -> None:
        for source in queryset:
            self.delete_model(request, source)

    @admin.action(description="Sync selected sources now", permissions=["change"])
    def sync_now(self, request: Any, sources: QuerySet[Source]) -> None:
        for source in sources:
            managing.request_sync(source)
        self.message_user(request, f"Queued for syncing: {len(sources)}.")

    def get_urls(self) -> Any:
        folders = path("folders/", self.admin_site.admin_view(self.folders_view), name="source_folders")
        views = {"sync": self.sync_view, "confirm": self.confirm_view}
        return [
            path(
                f"<uuid:source_id>/{name}/",
                self.admin_site.admin_view(require_POST(view)),
                name=f"source_{name}",
            )
            for name, view in views.items()
        ] + [folders, *super().get_urls()]

    def folders_view(self, request: Any) -> HttpResponse:
        """For browsing a drive."""
        if not self.has_add_permission(request):
            raise PermissionDenied
        try:
            return JsonResponse({"folders": list(folders_in(request.GET.get("location", "")).items())})
        except SourceError as error:
            return JsonResponse({"message": error.message}, status=error.status)

    def sync_view(self, request: Any, source_id: UUID) -> HttpResponse:
        managing.request_sync(source := self._source(request, source_id))
        return redirect(source)

    def confirm_view(self, request: Any, source_id: UUID) -> HttpResponse:
        source, count = self._source(request, source_id), request.POST.get("count", "")
        try:
            managing.confirm_withdrawal(source, request.user, int(count) if count.isdecimal() else 0)
            self.message_user(request, "The documents whose files are still missing are going to the trash.")
        except Conflict as error:
            self.message_user(request, error.message, messages.ERROR)
        return redirect(source)

    def _source(self, request: Any, source_id: UUID) -> Source:
        if not self.has_change_permission(request):
            raise PermissionDenied
        return get_object_or_404(self.get_queryset(request), id=source_id)


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        return list(FILE_STATES.items())

    def queryset(self, request: Any, queryset: Any) -> Any:
        return queryset.filter(state=self.value()) if self.value() else queryset


@admin.register(SourceFile)
class SourceFileAdmin(ForSuperusers):
    list_display = ["path", "source", "status", "error", "link"]
    list_display_links = None
    fields = ["path", "source"]
    list_filter = [StateFilter, "source"]
    list_select_related = ["source"]
    search_fields = ["path"]
    actions = ["take_again"]

    def get_queryset(self, request: Any) -> QuerySet[SourceFile]:
        return files_with_state()

    def has_change_permission(self, request: Any, obj: Any = None) -> bool:
        return False  # Only a sync writes these.

    has_add_permission = has_delete_permission = has_change_permission

    @admin.display(ordering="state")
    def status(self, file: Any) -> str:
        return FILE_STATES[file.state]

    @admin.display(description="reason")
    def error(self, file: Any) -> str:
        return file.reason or ""

    @admin.display(description="document")
    def link(self, file: SourceFile) -> str:
        if not file.document_id or file.trashed_at:
            return ""
        return format_html('<a href="{}">Open</a>', reverse("document", args=[file.document_id]))

    @admin.action(description="Take from the source again, overruling people", permissions=["view"])
    def take_again(self, request: Any, files: QuerySet[SourceFile]) -> None:
        managing.take_again(files, request.user)
        self.message_user(request, f"The sync that is now queued takes these files again: {len(files)}.")
