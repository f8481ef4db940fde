"""What becomes of a job that fails, stalls or is cancelled."""

import errno
import signal
from itertools import cycle
from unittest.mock import Mock

import pytest
from django.db import OperationalError, connection
from django.utils import timezone
from procrastinate.contrib.django.models import ProcrastinateJob

from foundation import jobs
from foundation.alerts.models import Alert
from foundation.jobs import full_disk, running, worker
from foundation.outages import DatabaseUnavailable
from foundation.storage import StorageUnavailable
from ingestion.corpus.deleting import delete_document, trash_document
from ingestion.models import Chunk, ChunkSet
from ingestion.pipeline import ingesting
from operations import dead_letters
from operations.dead_letters import runner
from operations.models import DeadLetter
from tests.files import locked_pdf
from tests.library import queue, run_job, run_jobs, take


@pytest.fixture
def document(collection):
    return queue(collection, "gate.txt", "The gate code is 4471.")


@pytest.fixture
def fail_reading(monkeypatch):
    """`fail_reading(error, ...)` makes the next readings raise these."""
    errors, read = [], ingesting.read

    def read_or_fail(*arguments):
        if errors:
            raise errors.pop(0)
        return read(*arguments)

    monkeypatch.setattr(ingesting, "read", read_or_fail)
    return lambda *more: errors.extend(more)


def reading():
    return jobs.waiting(jobs.READING).get()


def state(document):
    document.refresh_from_db()
    return document.current.status, document.current.error_code


def test_a_passing_fault_is_tried_again_after_ever_longer_pauses(document, fail_reading):
    fail_reading(*[StorageUnavailable()] * 4)
    for attempts in range(1, 5):
        before = timezone.now()
        run_job(take(reading()))
        assert (reading().status, reading().attempts) == ("todo", attempts)
        assert (reading().scheduled_at - before).total_seconds() >= 2 ** (attempts - 1)
    run_jobs()
    assert state(document) == ("ready", "")
    assert not DeadLetter.objects.exists()


def test_a_fault_that_never_passes_ends_as_a_dead_letter_and_one_retry_mends_it(document, fail_reading):
    fail_reading(*[DatabaseUnavailable()] * 2 * running.MOST_ATTEMPTS)  # Though the database answers others.
    for _ in range(running.MOST_ATTEMPTS):
        run_job(take(reading()))
    letter = dead_letters.standing().get()
    assert (letter.stage, letter.attempts) == ("reading", running.MOST_ATTEMPTS)
    assert state(document) == ("failed", "database_unavailable")
    assert [dead_letters.retry(DeadLetter.objects.all()) for _ in range(2)] == [1, 0]
    assert state(document) == ("queued", "")
    run_jobs()
    assert state(document) == ("ready", "")


def test_a_permanent_fault_is_not_tried_again(collection):
    queue(collection, "locked.pdf", locked_pdf("Secret."))
    run_job(take(reading()))
    letter = DeadLetter.objects.get()
    assert (letter.code, letter.attempts) == ("password_protected", 1)
    assert not ProcrastinateJob.objects.exists()


def test_an_unexpected_fault_shows_none_of_its_text(document, fail_reading):
    fail_reading(OperationalError("The gate code is 4471."))
    run_jobs()
    assert "4471" not in DeadLetter.objects.get().reason


def test_a_dead_letter_follows_its_document_into_the_trash_and_out_of_existence(add):
    document = add("locked.pdf", locked_pdf("Secret."))
    trash_document(document)
    assert not dead_letters.standing().exists()
    delete_document(document)
    assert not DeadLetter.objects.exists()


def test_a_stalled_job_is_reclaimed_a_limited_number_of_times(document):
    for _ in range(running.MOST_ATTEMPTS):
        take(reading())
        runner.reclaim_stalled_jobs()
    assert state(document) == ("failed", "interrupted")
    assert DeadLetter.objects.get().attempts == running.MOST_ATTEMPTS
    assert not ProcrastinateJob.objects.exists()


def test_a_run_that_was_taken_for_dead_publishes_nothing(document):
    first = take(reading())
    runner.reclaim_stalled_jobs()
    run_job(first)
    assert not ChunkSet.objects.exists()
    assert not DeadLetter.objects.exists()
    run_jobs()
    assert state(document) == ("ready", "")
    assert ChunkSet.objects.count() == Chunk.objects.count() == 1


@pytest.mark.parametrize("is_running", [False, True])
def test_a_cancelled_job_publishes_nothing_and_raises_no_alert(document, is_running):
    job = take(reading()) if is_running else None
    runner.cancel(reading().id)
    if job:
        run_job(job)  # It is not told, as when the request comes in its last second.
    dead_letters.update_alert()
    assert state(document) == ("failed", "cancelled")
    assert DeadLetter.objects.get().code == "cancelled"
    assert not any(model.objects.exists() for model in (ChunkSet, ProcrastinateJob, Alert))


def test_a_live_version_keeps_answering_when_its_embedding_gives_up(document):
    run_jobs(jobs.READING)
    runner.cancel(jobs.waiting(jobs.EMBEDDING).get().id)
    assert state(document) == ("searchable", "")
    assert "cancelled" in document.current.warnings[0]
    dead_letters.retry(dead_letters.standing())
    run_jobs()
    assert state(document) == ("ready", "")
    assert document.current.warnings == []


def test_a_full_disk_uses_up_no_attempt(document, fail_reading, monkeypatch):
    monkeypatch.setattr(full_disk, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(full_disk, "_last_refusal", full_disk._last_refusal)
    fail_reading(*[OSError(errno.ENOSPC, "No space left on device")] * (running.MOST_ATTEMPTS + 1))
    run_job(take(reading()))
    assert state(document) == ("searchable", "")
    full_disk.update_alert()
    assert "disk is full" in Alert.objects.get().message


def test_an_outage_uses_up_no_attempt(document, fail_reading, monkeypatch):
    outages = running.MOST_ATTEMPTS + 1
    monkeypatch.setattr(running, "PROBE_SECONDS", 0)
    monkeypatch.setattr(running, "is_reachable", Mock(side_effect=[False, False, True] * outages))
    fail_reading(*[DatabaseUnavailable()] * outages)
    run_job(take(reading()))
    assert state(document) == ("searchable", "")


def test_a_job_under_which_the_database_always_goes_away_ends(document, fail_reading, monkeypatch):
    monkeypatch.setattr(running, "PROBE_SECONDS", 0)
    monkeypatch.setattr(running, "is_reachable", Mock(side_effect=cycle([False, False, True])))
    fail_reading(*[DatabaseUnavailable()] * 100)
    run_job(take(reading()))
    assert state(document) == ("failed", "interrupted")


@pytest.mark.django_db(transaction=True)
def test_a_connection_that_was_lost_during_the_last_attempt_fails_nothing(document, monkeypatch):
    statements, read = ["SELECT pg_terminate_backend(pg_backend_pid())", "SELECT 1"], ingesting.read

    def read_after_a_query(*arguments):
        connection.cursor().execute(statements.pop(0))
        return read(*arguments)

    monkeypatch.setattr(ingesting, "read", read_after_a_query)
    connection.cursor().execute("UPDATE procrastinate_jobs SET attempts = %s", [running.MOST_ATTEMPTS - 1])
    run_job(take(reading()))
    assert state(document) == ("searchable", "")


@pytest.mark.django_db(transaction=True)
def test_a_worker_that_starts_afresh_uses_up_attempts_only_of_a_job_that_keeps_making_it(
    document, monkeypatch
):
    monkeypatch.setattr(signal, "signal", Mock())
    monkeypatch.setattr(worker, "time", Mock())
    monkeypatch.setattr(worker.os, "execv", Mock(side_effect=SystemExit))
    attempts = []
    for _ in range(running.FREE_OUTAGES + running.MOST_ATTEMPTS):
        attempts.append(take(reading()).attempts)
        with connection.cursor() as cursor:
            [holder] = cursor.execute(
                "INSERT INTO procrastinate_workers DEFAULT VALUES RETURNING id"
            ).fetchone()
            cursor.execute("UPDATE procrastinate_jobs SET worker_id = %s", [holder])
        with pytest.raises(SystemExit):
            worker._start_afresh([holder])
        runner.reclaim_stalled_jobs()
    assert attempts == [0] * running.FREE_OUTAGES + list(range(running.MOST_ATTEMPTS))
    assert state(document) == ("failed", "interrupted")


def test_administrators_are_alerted_while_over_one_file_in_a_hundred_fails(add, document):
    add("locked.pdf", locked_pdf("Secret."))
    dead_letters.update_alert()
    assert Alert.objects.get().message.startswith("1 of 2 files (50.0%) failed")
    published = ChunkSet.objects.get()
    for _ in range(98):
        published.pk = None
        published.save()
    dead_letters.update_alert()
    assert not Alert.objects.exists()
