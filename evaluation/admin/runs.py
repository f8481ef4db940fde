from typing import Any
from uuid import UUID

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.html import format_html

from evaluation import access
from evaluation.admin.base import EvaluationAdmin
from evaluation.admin.inspector import inspector_context
from evaluation.errors import NoQuestions
from evaluation.forms import RunForm
from evaluation.models import Run, RunStatus
from evaluation.runs import queue_run
from evaluation.scores.comparing import compare, run_before
from evaluation.scores.tables import comparison_tables, run_tables
from evaluation.scores.trials import trials_in
from ingestion.admin import SummaryOnDelete

PER_PAGE = 100
SHOWN = {
    "All": Q(),
    "Misses": Q(search__hits_in_top=0),
    "Wrong answers": Q(replies__answers__outcome="wrong"),
    "Declined": Q(replies__answers__outcome="declined"),
}


def _figure(key: str, label: str) -> Any:
    @admin.display(description=label)
    def column(run: Run) -> str:
        return f"{run.figures[key]:.3f}" if key in run.figures else "–"

    column.__name__ = key.replace("@", "")
    return column


@admin.register(Run)
class RunAdmin(SummaryOnDelete, EvaluationAdmin):
    list_display = [
        "started",
        "collection",
        "about",
        _figure("hit@5", "hit@5"),
        _figure("precision@5", "precision@5"),
        _figure("mrr@10", "MRR"),
        _figure("p50_s", "p50, s"),
        _figure("p95_s", "p95, s"),
    ]
    list_filter = [("collection", admin.RelatedOnlyFieldListFilter), "scheduled"]
    actions = ["compare_two"]

    def get_queryset(self, request: Any) -> QuerySet[Run]:
        return access.runs_for(request.user)

    def has_change_permission(self, request: Any, obj: Any = None) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("inspect/", self.inspect_view, "inspect", "view"),
            self.route("<uuid:before_id>/compare/<uuid:after_id>/", self.compare_view, "compare", "view"),
            *super().get_urls(),
        ]

    @admin.display(ordering="created_at")
    def started(self, run: Run) -> str:
        return format_html('<span class="nowrap">{}</span>', f"{run.created_at:%Y-%m-%d %H:%M}")

    def about(self, run: Run) -> str:
        status = "" if run.status == RunStatus.DONE else run.status
        without = f"without {', '.join(run.without)}" if run.without else ""
        return " · ".join(filter(None, [status, run.label, without]))

    @admin.action(description="Compare two selected runs", permissions=["view"])
    def compare_two(self, request: Any, runs: QuerySet[Run]) -> HttpResponse | None:
        ids = list(runs.order_by("created_at").values_list("id", flat=True)[:3])
        if len(ids) == 2:
            return redirect("admin:evaluation_run_compare", *ids)
        self.message_user(request, "Select exactly two runs.", messages.ERROR)
        return None

    def add_view(self, request: Any, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = RunForm(request.user, request.POST or None)
        if form.is_valid():
            try:
                return redirect(queue_run(**form.cleaned_data))
            except NoQuestions as error:
                form.add_error("collection", error.message)
        return self.page(request, "form", "Run the golden questions", form, button="Start")

    def change_view(
        self, request: Any, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        run = self.get_object(request, object_id)
        if run is None or not self.has_view_permission(request):
            return super().change_view(request, object_id)  # Which says so.
        results = access.live_results().filter(run=run)
        shown = request.GET.get("show", "All")
        page = Paginator(results.filter(SHOWN.get(shown, Q())), PER_PAGE).get_page(request.GET.get("page"))
        context = {
            "run": run,
            "tables": run_tables(run.figures),
            "before": run_before(run) if run.status == RunStatus.DONE else None,
            "hidden": run.done_count - results.count() if run.status == RunStatus.DONE else 0,
            "choices": list(SHOWN)[: None if run.ask else 2],
            "shown": shown,
            "page": page,
            "trials": trials_in(page),
        }
        return self.page(request, "run", str(run), **context)

    def compare_view(self, request: Any, before_id: UUID, after_id: UUID) -> HttpResponse:
        runs = [access.run_for(request.user, run_id) for run_id in (before_id, after_id)]
        comparison = compare(*runs)
        page = Paginator(comparison.pairs, PER_PAGE).get_page(request.GET.get("page"))
        context = {
            "runs": runs,
            "comparison": comparison,
            "tables": comparison_tables(comparison),
            "page": page,
        }
        return self.page(request, "compare", f"Two runs of {runs[0].collection}", **context)

    def inspect_view(self, request: Any) -> HttpResponse:
        return self.page(
            request, "inspect", "Search inspector", **inspector_context(request.user, request.GET)
        )
