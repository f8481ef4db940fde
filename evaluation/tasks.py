"""The background jobs. Each is a thin call to a plain function."""

from evaluation import runs, schedules
from evaluation.models import Run, RunStatus
from foundation.errors import FootnoteError
from foundation.jobs import UPKEEP
from foundation.jobs.declaring import job, periodic


def _run_failed(error: FootnoteError, run_id: str) -> None:
    for run in Run.objects.filter(id=run_id).exclude(status=RunStatus.DONE):
        runs.fail(run, error)
        schedules.report_failure(run, error)


@job("evaluation.tasks.execute_run", on_failure=_run_failed)
def execute_run(run_id: str) -> None:
    for run in Run.objects.filter(id=run_id):
        if run.status != RunStatus.DONE:
            runs.execute(run, runs.stored_cases(run.collection))
        schedules.watch(run)


@periodic("evaluation.tasks.keep_schedules", "17 * * * *", UPKEEP)
def keep_schedules() -> None:
    schedules.tidy_up()
    schedules.queue_due_runs()
