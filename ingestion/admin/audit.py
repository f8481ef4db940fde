from typing import Any

from django.contrib import admin
from django.db.models import F, QuerySet

from ingestion.corpus.access import audit_entries_for
from ingestion.corpus.listing import PAGE_SIZE, distinct_values
from ingestion.models import AuditEntry

MOST_VALUES = 100


class ValuesFilter(admin.AllValuesFieldListFilter):
    lookup_choices: Any

    def __init__(self, field: Any, request: Any, *others: Any, **named: Any) -> None:
        super().__init__(field, request, *others, **named)
        self.lookup_choices = distinct_values(audit_entries_for(request.user), F(field.name), MOST_VALUES)


@admin.register(AuditEntry)
class AuditEntryAdmin(admin.ModelAdmin):
    list_display = ["at", "who", "action", "target_type", "target_name", "detail"]
    list_filter = ["at", ("action", ValuesFilter), ("target_type", ValuesFilter)]
    search_fields = ["username", "target_name", "detail", "=target_id", "=collection_id"]
    search_help_text = "Finds a person, a name, or the id of a document or a collection."
    list_per_page = PAGE_SIZE
    show_full_result_count = False

    def get_queryset(self, request: Any) -> QuerySet[AuditEntry]:
        return audit_entries_for(request.user)

    @admin.display(ordering="username")
    def who(self, entry: AuditEntry) -> str:
        return entry.username or "Footnote"

    def has_change_permission(self, request: Any, obj: Any = None) -> bool:
        return False

    has_add_permission = has_delete_permission = has_change_permission
