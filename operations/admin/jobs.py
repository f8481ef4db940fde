from contextlib import suppress
from typing import Any

import procrastinate.contrib.django.admin  # noqa: F401 - registers the page that is replaced here
from django.contrib import admin
from django.db.models import QuerySet
from procrastinate.contrib.django.models import ProcrastinateJob

from foundation.errors import NotFound
from operations import queue
from operations.admin.base import OperationsAdmin
from operations.dead_letters import runner, stage_of
from operations.models import Job

admin.site.unregister(ProcrastinateJob)  # Its way to cancel would leave a document queued for good.


@admin.register(Job)
class JobAdmin(OperationsAdmin):
    list_display = ["about", "stage", "state", "queue_name", "attempts", "action"]
    list_display_links = None
    list_filter = ["queue_name"]
    sortable_by = ()
    actions = ["cancel_selected"]
    buttons = ["cancel"]

    def get_queryset(self, request: Any) -> QuerySet[Job]:
        return queue.open_jobs()

    def about(self, job: Any) -> str:
        return job.subject

    def stage(self, job: Job) -> str:
        return stage_of(job.task_name, job.queue_name)

    def state(self, job: Job) -> str:
        return queue.state_of(job)

    @admin.display(description="")
    def action(self, job: Job) -> str:
        return self.button("cancel", job.id)

    def cancel(self, request: Any, job_id: int) -> str:
        runner.cancel(job_id)
        return "Cancelled. It can be retried from the dead letters."

    @admin.action(description="Cancel selected", permissions=["view"])
    def cancel_selected(self, request: Any, jobs: QuerySet[Job]) -> None:
        for job_id in jobs.values_list("id", flat=True):
            with suppress(NotFound):
                runner.cancel(job_id)
        self.message_user(request, "Cancelled. They can be retried from the dead letters.")
