"""Deleting in the admin, which goes through the trash."""

from collections.abc import Callable, Iterable
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect

from ingestion.admin.bulk import bulk_action, confirmation
from ingestion.corpus.deleting import TRASH_DAYS


class SummaryOnDelete(admin.ModelAdmin):
    """Django would load every chunk, posting and vector to list them on the confirmation page."""

    def get_deleted_objects(self, objs: Iterable[Any], request: Any) -> Any:
        doomed = list(objs)
        refused = {str(obj) for obj in doomed if not self.has_delete_permission(request, obj)}
        return [str(obj) for obj in doomed], {self.opts.verbose_name_plural: len(doomed)}, refused, []

    def delete_queryset(self, request: Any, queryset: QuerySet) -> None:
        for obj in queryset:
            self.delete_model(request, obj)


def in_trash(request: Any) -> bool:
    """Only the list shows the trash. A trashed row has no page of its own."""
    return request.GET.get(TrashFilter.parameter_name) == "yes" and not request.resolver_match.kwargs


class TrashFilter(admin.SimpleListFilter):
    title = parameter_name = "trash"

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "In the trash")]

    def choices(self, changelist: Any) -> Any:
        everything, *others = super().choices(changelist)
        return [everything | {"display": "Not in the trash"}, *others]

    def queryset(self, request: Any, queryset: QuerySet) -> QuerySet:
        return queryset  # `get_queryset` has chosen, since the trash has its own permissions.


class WithTrash(SummaryOnDelete):
    to_trash: Callable[[Any, User], None]
    from_trash: Callable[[Any, User], None]
    purge: Callable[[Any, User], None]
    actions: Any = ["move_to_trash", "restore", "delete_for_good"]
    delete_confirmation_template = "admin/ingestion/confirm_trash.html"
    show_facets = admin.ShowFacets.NEVER

    def get_actions(self, request: Any) -> dict[str, Any]:
        actions = super().get_actions(request)
        actions.pop("delete_selected", None)
        for_the_trash = ("restore", "delete_for_good")
        return {
            name: action for name, action in actions.items() if (name in for_the_trash) == in_trash(request)
        }

    def get_list_display(self, request: Any) -> Any:
        return [*self.list_display, *["trashed_at"] * in_trash(request)]

    def get_list_display_links(self, request: Any, list_display: Any) -> Any:
        return None if in_trash(request) else ["name"]

    def delete_view(self, request: Any, object_id: str, extra_context: Any = None) -> HttpResponse:
        return super().delete_view(request, object_id, {"title": "Move to the trash", "days": TRASH_DAYS})

    def delete_model(self, request: Any, obj: Any) -> None:
        self.to_trash(obj, request.user)

    def response_delete(self, request: Any, obj_display: str, obj_id: Any) -> HttpResponse:
        self.message_user(request, f"“{obj_display}” is in the trash.")
        return redirect(f"admin:ingestion_{self.opts.model_name}_changelist")

    @bulk_action("Move to the trash", "delete")
    def move_to_trash(self, request: Any, rows: list[Any]) -> None:
        for row in rows:
            self.to_trash(row, request.user)
        self.message_user(request, f"Moved to the trash, for {TRASH_DAYS} days: {len(rows)}.")

    @bulk_action("Restore", "delete")
    def restore(self, request: Any, rows: list[Any]) -> None:
        for row in rows:
            self.from_trash(row, request.user)
        self.message_user(request, f"Restored: {len(rows)}.")

    @bulk_action("Delete for good", "delete")
    def delete_for_good(self, request: Any, rows: list[Any]) -> HttpResponse | None:
        if "post" not in request.POST:
            explanation = "Their files, text and quotes in past answers go. This cannot be undone."
            return confirmation(request, rows, "Delete for good", explanation)
        for row in rows:
            self.purge(row, request.user)
        self.message_user(request, f"Deleted for good: {len(rows)}.")
        return None
