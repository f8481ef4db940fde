"""Conversations are private to their authors, so the admin has only feedback, and when they expire."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpResponse

from answers.conversations.history import expired_after
from answers.models import Feedback, Retention
from ingestion.corpus import audit
from ingestion.corpus.listing import PAGE_SIZE


@admin.register(Feedback)
class FeedbackAdmin(admin.ModelAdmin):
    list_display = ["given_at", "helpful", "comment"]
    fields = ["given_at", "helpful", "comment"]
    list_filter = ["helpful"]
    ordering = ["-given_at"]
    list_per_page = PAGE_SIZE

    def has_view_permission(self, request: Any, obj: Any = None) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: Any, obj: Any = None) -> bool:
        return False

    has_add_permission = has_delete_permission = has_change_permission


class RetentionForm(forms.ModelForm):
    confirmed = forms.BooleanField(label="Delete the conversations that are older already", required=False)

    def clean(self) -> None:
        super().clean()
        days = self.cleaned_data.get("days")
        if days and not self.cleaned_data["confirmed"] and (count := expired_after(days).count()):
            self.add_error("confirmed", f"Older already: {count:,}. Tick this, or choose a longer time.")


@admin.register(Retention)
class RetentionAdmin(admin.ModelAdmin):
    form = RetentionForm

    def changelist_view(self, request: Any, extra_context: Any = None) -> HttpResponse:
        return self.change_view(request, "1")

    def get_object(self, request: Any, object_id: str, from_field: Any = None) -> Retention:
        return Retention.objects.first() or Retention()

    def save_model(self, request: Any, obj: Retention, form: Any, change: bool) -> None:
        obj.save()
        audit.record(request.user, "changed", obj)

    def has_change_permission(self, request: Any, obj: Any = None) -> bool:
        return request.user.is_superuser

    def has_add_permission(self, request: Any, obj: Any = None) -> bool:
        return False

    has_view_permission, has_delete_permission = has_change_permission, has_add_permission
