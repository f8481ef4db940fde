from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from operations import dead_letters
from operations.admin.base import OperationsAdmin
from operations.models import DeadLetter


@admin.register(DeadLetter)
class DeadLetterAdmin(OperationsAdmin):
    list_display = ["about", "collection", "reason", "action", "stage", "attempts", "failed_at"]
    list_display_links = None
    list_filter = ["stage", "code"]
    list_select_related = ["version__document__collection__owner"]
    search_fields = ["version__name", "version__document__collection__name", "reason"]
    actions = ["retry_selected", "dismiss_selected"]
    buttons = ["retry"]

    def get_queryset(self, request: Any) -> QuerySet[DeadLetter]:
        return dead_letters.standing()

    def about(self, letter: DeadLetter) -> str:
        if letter.version is None:
            return letter.lock
        address = reverse("document", args=[letter.version.document_id])
        return format_html('<a href="{}">{}</a>', address, letter.version)

    def collection(self, letter: DeadLetter) -> str:
        collection = dead_letters.collection_of(letter)
        if collection is None:
            return "–"
        address = reverse("collection", args=[collection.id])
        return format_html(
            '<a href="{}">{}</a> ({})', address, Truncator(collection.name).chars(40), collection.owner
        )

    @admin.display(description="")
    def action(self, letter: DeadLetter) -> str:
        return self.button("retry", letter.id)

    def retry(self, request: Any, letter_id: int) -> str:
        dead_letters.retry(dead_letters.with_id(letter_id))
        return "It is in the queue again."

    @admin.action(description="Retry selected", permissions=["view"])
    def retry_selected(self, request: Any, letters: QuerySet[DeadLetter]) -> None:
        self.message_user(request, f"In the queue again: {dead_letters.retry(letters)}.")

    @admin.action(description="Dismiss selected", permissions=["view"])
    def dismiss_selected(self, request: Any, letters: QuerySet[DeadLetter]) -> None:
        self.message_user(request, f"Dismissed: {dead_letters.dismiss(letters)}.")
