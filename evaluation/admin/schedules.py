from typing import Any

from django.contrib import admin
from django.db.models import QuerySet

from evaluation import schedules
from evaluation.admin.base import EvaluationAdmin
from evaluation.models import RunStatus, Schedule
from ingestion.corpus.access import collections_for


@admin.register(Schedule)
class ScheduleAdmin(EvaluationAdmin):
    fields = ["collection", "every", "ask"]
    list_display = ["collection", "every", "ask", "baseline"]
    list_select_related = ["collection", "baseline"]
    ordering = ["collection__name"]
    actions = ["accept_last_run"]

    def get_queryset(self, request: Any) -> QuerySet[Schedule]:
        return Schedule.objects.filter(collection__in=collections_for(request.user, editing=True).order_by())

    def get_readonly_fields(self, request: Any, obj: Any = None) -> list[str]:
        return ["collection"] if obj else []

    @admin.action(description="Accept the last scheduled run as the baseline", permissions=["change"])
    def accept_last_run(self, request: Any, chosen: QuerySet[Schedule]) -> None:
        for schedule in chosen:
            if run := schedule.collection.runs.filter(scheduled=True, status=RunStatus.DONE).first():
                schedules.accept(schedule, run)
                self.message_user(request, f"Drops in {schedule.collection} are now measured from {run}.")
