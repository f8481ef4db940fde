from typing import Any

from django.contrib import admin

from foundation.alerts.models import Alert
from operations.admin.base import OperationsAdmin


@admin.register(Alert)
class AlertAdmin(OperationsAdmin):
    list_display = ["message", "raised_at", "action"]
    list_display_links = None
    buttons = ["dismiss"]

    @admin.display(description="")
    def action(self, alert: Alert) -> str:
        return self.button("dismiss", alert.id)

    def dismiss(self, request: Any, alert_id: int) -> str:
        Alert.objects.filter(id=alert_id).delete()
        return "Dismissed. It returns if its cause does."
