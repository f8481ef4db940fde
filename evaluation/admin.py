"""The questions, runs and schedules of all collections. A question or a run opens in the portal."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator

from evaluation import access, schedules
from evaluation.models import GoldenQuestion, Run, RunStatus, Schedule
from ingestion.admin import SummaryOnDelete
from ingestion.corpus.access import collections_for


class OpensInThePortal(admin.ModelAdmin):
    list_select_related = ["collection"]

    def has_add_permission(self, request: Any) -> bool:
        return False

    def change_view(
        self, request: Any, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        row = self.get_object(request, object_id)
        return (
            redirect(row) if row else super().change_view(request, object_id)
        )  # Which says that there is none.


@admin.register(GoldenQuestion)
class GoldenQuestionAdmin(OpensInThePortal):
    list_display = ["question", "collection", "kind", "approved"]
    list_filter = ["approved", ("collection", admin.RelatedOnlyFieldListFilter), "kind"]
    search_fields = ["text", "note"]
    actions = ["approve"]

    def get_queryset(self, request: Any) -> QuerySet[GoldenQuestion]:
        return access.questions_for(request.user)

    @admin.display(ordering="text")
    def question(self, question: GoldenQuestion) -> str:
        return Truncator(question.text).chars(140)

    @admin.action(description="Approve selected golden questions", permissions=["change"])
    def approve(self, request: Any, questions: QuerySet[GoldenQuestion]) -> None:
        self.message_user(request, f"Approved: {questions.update(approved=True)}.")


def _figure(key: str, label: str) -> Any:
    @admin.display(description=label)
    def column(run: Run) -> str:
        return f"{run.figures[key]:.3f}" if key in run.figures else "–"

    column.__name__ = key.replace("@", "")
    return column


@admin.register(Run)
class RunAdmin(SummaryOnDelete, OpensInThePortal):
    list_display = [
        "__str__",
        "collection",
        "status",
        _figure("hit@5", "hit@5"),
        _figure("precision@5", "precision@5"),
        _figure("mrr@10", "MRR"),
        _figure("p50_s", "p50, s"),
        _figure("p95_s", "p95, s"),
    ]
    list_filter = [("collection", admin.RelatedOnlyFieldListFilter), "scheduled"]

    def get_queryset(self, request: Any) -> QuerySet[Run]:
        return access.runs_for(request.user)


@admin.register(Schedule)
class ScheduleAdmin(admin.ModelAdmin):
    fields = ["collection", "every", "ask"]
    list_display = ["collection", "every", "ask", "baseline"]
    list_select_related = ["collection", "baseline"]
    ordering = ["collection__name"]
    actions = ["accept_last_run"]

    def get_queryset(self, request: Any) -> QuerySet[Schedule]:
        return Schedule.objects.filter(collection__in=collections_for(request.user, editing=True).order_by())

    def get_readonly_fields(self, request: Any, obj: Any = None) -> list[str]:
        return ["collection"] if obj else []

    def formfield_for_dbfield(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        """Without Django's icons beside the collection, one of which would delete it."""
        if db_field.name == "collection":
            return db_field.formfield(queryset=collections_for(request.user, editing=True))
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    @admin.action(description="Accept the last scheduled run as the baseline", permissions=["change"])
    def accept_last_run(self, request: Any, chosen: QuerySet[Schedule]) -> None:
        for schedule in chosen:
            if run := schedule.collection.runs.filter(scheduled=True, status=RunStatus.DONE).first():
                schedules.accept(schedule, run)
                self.message_user(request, f"Drops in {schedule.collection} are now measured from {run}.")
