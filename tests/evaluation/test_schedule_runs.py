import datetime

import pytest
from django.db.models import F

from evaluation import runs
from evaluation.errors import RunInterrupted
from evaluation.models import Run, Schedule
from evaluation.tasks import keep_schedules
from foundation.alerts.models import Alert
from ingestion.corpus.deleting import trash_collection
from ingestion.models import Document
from tests.evaluation.questions import BY_QUOTE
from tests.fake_llm import Failure
from tests.library import run_jobs


@pytest.fixture
def hours_pass(notes, store, collection):
    store(BY_QUOTE)
    Schedule.objects.create(collection=collection)

    def wait(hours):
        earlier = datetime.timedelta(hours=hours)
        Run.objects.update(created_at=F("created_at") - earlier, alive_at=F("alive_at") - earlier)
        keep_schedules(timestamp=0)
        run_jobs()

    wait(0)
    return wait


def test_a_schedule_runs_once_in_its_interval(hours_pass):
    hours_pass(23)
    assert Run.objects.get().figures["hit@5"] == 1
    hours_pass(1)
    assert Run.objects.filter(status="done").count() == 2 and not Alert.objects.exists()


def test_a_drop_is_reported_until_it_is_mended(hours_pass, admin):
    Document.objects.update(excluded=True)
    for _ in range(2):
        hours_pass(24)
        alert = Alert.objects.get()
        assert "hit@5 from 1.00 to 0.00" in alert.message and "canteen" not in alert.message
    assert "lost in filter" in admin.get(alert.url).text
    Document.objects.update(excluded=False)
    hours_pass(24)
    assert not Alert.objects.exists()


def test_a_drop_can_be_accepted(hours_pass, admin, collection):
    Document.objects.update(excluded=True)
    hours_pass(24)
    assert Alert.objects.exists()
    admin.post(
        "/admin/evaluation/schedule/", {"action": "accept_last_run", "_selected_action": collection.id}
    )
    hours_pass(24)
    assert not Alert.objects.exists()


def test_a_new_question_that_misses_is_no_drop(hours_pass, store):
    store(
        BY_QUOTE
        | {"question": "Is it open?", "evidence": [{"document": "notes.txt", "text": "never written"}]}
    )
    hours_pass(24)
    assert Run.objects.first().figures["hit@5"] == 0.5 and not Alert.objects.exists()


def test_a_failed_run_is_reported_for_as_long_as_its_collection_is_in_use(hours_pass, llm, collection):
    Schedule.objects.update(ask=True)
    llm.script(Failure(401))
    hours_pass(24)
    assert Alert.objects.get().url == Run.objects.get(status="failed").get_absolute_url()
    trash_collection(collection)
    hours_pass(24)
    assert Run.objects.count() == 2 and not Alert.objects.exists()


def test_a_run_whose_process_died_does_not_run_for_ever(hours_pass):
    Run.objects.update(status="running")
    hours_pass(3)
    assert Run.objects.get().status == "failed"


def test_deleting_a_run_stops_it(notes, store, collection):
    store(BY_QUOTE)
    run, cases = runs.new_run(collection, ""), runs.stored_cases(collection) * 3
    with pytest.raises(RunInterrupted):
        runs.execute(run, cases, on_progress=Run.objects.all().delete)
    assert run.done_count == 2 and not Run.objects.exists()
