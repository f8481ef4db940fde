"""What these pages share: they are for superusers, and change things only by buttons."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from foundation.errors import FootnoteError


class OperationsAdmin(admin.ModelAdmin):
    buttons: list[str] = []  # Methods that take the request and a row's id, and return a message.
    show_full_result_count = False

    class Media:
        css = {"all": ["operations/admin.css"]}

    def has_module_permission(self, request: Any) -> bool:
        return request.user.is_superuser

    def has_view_permission(self, request: Any, obj: Any = None) -> bool:
        return request.user.is_superuser

    def has_add_permission(self, request: Any) -> bool:
        return False

    def has_change_permission(self, request: Any, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        routes = [
            path(f"<int:row_id>/{name}/", self._button_view(getattr(self, name)), name=self._url_name(name))
            for name in self.buttons
        ]
        return [*routes, *super().get_urls()]

    def button(self, name: str, row_id: int) -> str:
        """It posts the form that the admin puts around every list and page."""
        address = reverse(f"admin:{self._url_name(name)}", args=[row_id])
        label = name.replace("_", " ").capitalize()
        return format_html('<button class="button row-button" formaction="{}">{}</button>', address, label)

    def _button_view(self, action: Callable[[Any, int], str]) -> Callable[..., HttpResponse]:
        def view(request: Any, row_id: int) -> HttpResponse:
            if not request.user.is_superuser:
                raise PermissionDenied
            try:
                messages.success(request, action(request, row_id))
            except FootnoteError as error:
                messages.error(request, error.message)
            return redirect(f"admin:{self._url_name('changelist')}")

        return self.admin_site.admin_view(require_POST(view))

    def _url_name(self, name: str) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_{name}"
