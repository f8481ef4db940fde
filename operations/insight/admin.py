import time
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from foundation.database.connection import release_connection
from operations.admin.base import OperationsAdmin
from operations.doctor.set_up import check_llm
from operations.insight.charts import duration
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
            path("test/", guarded(require_POST(self.test_model_server)), name="insight_dashboard_test"),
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
            "model_server": _model_server(),
        }
        return render(
            request,
            "insight/dashboard.html",
            self.admin_site.each_context(request) | dashboard(days) | context,
        )

    def test_model_server(self, request: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        release_connection()
        started = time.monotonic()
        [finding] = check_llm()
        if finding.is_fault:
            messages.error(request, f"The test failed: {finding.message} {finding.remedy}")
        else:
            messages.success(
                request, f"The test took {duration(time.monotonic() - started)}: {finding.message}"
            )
        return redirect("admin:insight_dashboard_changelist")


def _model_server() -> dict[str, str]:
    if not settings.LLM_MODEL:
        return {}
    address = urlsplit(settings.LLM_BASE_URL)
    return {
        "Model": settings.LLM_MODEL,
        # Without a password or a query, which can hold a key.
        "Address": f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}",
        "Key": "Set" if settings.LLM_API_KEY else "None",
        "Personal data": "Sent as it is" if settings.LLM_TRUSTED else "Masked",
    }
