"""What the actions on many rows share."""

import functools
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.template.response import TemplateResponse

from foundation.errors import FootnoteError, Forbidden, InvalidRequest
from ingestion.pipeline.moving import MOST_AT_ONCE


def bulk_action(description: str, permission: str) -> Callable[[Callable[..., Any]], Any]:
    """An action that changes all the selected rows or none. The admin's `changeable` says which rows it may."""

    def register(action: Callable[..., HttpResponse | None]) -> Any:
        @admin.action(description=description, permissions=[permission])
        @functools.wraps(action)
        def run(model_admin: Any, request: Any, selected: QuerySet) -> HttpResponse | None:
            try:
                with transaction.atomic():
                    return action(model_admin, request, _checked(model_admin, request, selected))
            except FootnoteError as error:
                model_admin.message_user(request, f"Nothing was changed. {error.message}", messages.ERROR)
                return None

        return run

    return register


def _checked(model_admin: Any, request: Any, selected: QuerySet) -> list[Any]:
    rows = list(selected[: MOST_AT_ONCE + 1])
    if len(rows) > MOST_AT_ONCE:
        raise InvalidRequest(
            f"An action takes up to {MOST_AT_ONCE:,} at once. Narrow the list, and repeat it."
        )
    if model_admin.changeable(request.user).filter(pk__in=[row.pk for row in rows]).count() < len(rows):
        raise Forbidden("Some of these are only shared with you to read. Leave them out.")
    return sorted(rows, key=lambda row: row.pk)  # The order in which everything locks them.


def confirmation(
    request: Any, rows: list[Any], title: str, explanation: str, form: forms.BaseForm | None = None
) -> TemplateResponse:
    """A page that sends the same selection and action again, with `post` set."""
    selection = ("action", "select_across", ACTION_CHECKBOX_NAME)
    context = {
        "title": title,
        "explanation": explanation,
        "rows": rows,
        "opts": rows[0]._meta if rows else None,
        "form": form,
        "selection": [(name, value) for name in selection for value in request.POST.getlist(name)],
    }
    return TemplateResponse(
        request, "admin/ingestion/confirm.html", admin.site.each_context(request) | context
    )
