from django.contrib import admin
from django.http import HttpRequest

from rag_project.foundation.rates.models import RateLimit


@admin.register(RateLimit)
class RateLimitAdmin(admin.ModelAdmin):
    list_display = ["key", "key__name", "key__user", "calls_per_minute", "minute_began_at", "calls"]
    list_select_related = ["key__user"]
    search_fields = ["key__prefix", "key__name", "key__user__username"]
    ordering = ["-minute_began_at"]
    fields = ["key", "calls_per_minute"]

    def get_readonly_fields(self, request: HttpRequest, obj: RateLimit | None = None) -> list[str]:
        return ["key"] if obj else []
