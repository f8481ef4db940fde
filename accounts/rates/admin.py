from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts.rates.models import RateLimit


@admin.register(RateLimit)
class RateLimitAdmin(admin.ModelAdmin):
    list_display = ["key", "key__name", "key__user", "calls_per_minute", "minute_began_at", "calls"]
    list_select_related = ["key__user"]
    search_fields = ["key__prefix", "key__name", "key__user__username"]
    ordering = ["-minute_began_at"]
    fields = ["key", "calls_per_minute"]

    def get_queryset(self, request: Any) -> QuerySet[RateLimit]:
        limits = super().get_queryset(request)
        return limits if request.user.is_superuser else limits.none()

    def has_add_permission(self, request: Any) -> bool:
        return request.user.is_superuser

    def has_delete_permission(self, request: Any, obj: RateLimit | None = None) -> bool:
        """The admin asks this before it deletes a key, and a limit must not stand in the way of that."""
        return request.user.has_perm("accounts.delete_apikey")

    def get_readonly_fields(self, request: HttpRequest, obj: RateLimit | None = None) -> list[str]:
        return ["key"] if obj else []
