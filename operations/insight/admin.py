from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path

from foundation.llm.server import current_server
from operations.admin.base import OperationsAdmin
from operations.insight.dashboard import dashboard
from operations.insight.gaps import gaps
from operations.insight.models import Dashboard
from operations.insight.usage import PERIODS, period_from

LISTED_GAPS = 20


@admin.register(Dashboard)
class DashboardAdmin(OperationsAdmin):
    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("", guarded(self.show), name="insight_dashboard_changelist"),
        ]

    def show(self, request: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        days = period_from(request.GET.get("days"))
        found = gaps(days)
        context = {
            "title": "Questions and answers",
            "days": days,
            "periods": PERIODS,
            "gaps": found,
            "page": found.items[:LISTED_GAPS],
            "llm": current_server().model,
        }
        return render(
            request,
            "insight/dashboard.html",
            self.admin_site.each_context(request) | dashboard(days) | context,
        )
