"""Conversations are private to their authors, so the admin has only what people said about answers."""

from typing import Any

from django.contrib import admin

from answers.models import Feedback


@admin.register(Feedback)
class FeedbackAdmin(admin.ModelAdmin):
    list_display = ["given_at", "helpful", "comment"]
    fields = ["given_at", "helpful", "comment"]
    list_filter = ["helpful"]
    ordering = ["-given_at"]

    def has_view_permission(self, request: Any, obj: Any = None) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: Any, obj: Any = None) -> bool:
        return False

    has_add_permission = has_delete_permission = has_change_permission
