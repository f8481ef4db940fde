"""The short form of `benchmarks.stress.faults`, on one server."""

import pytest

from benchmarks.product import serving
from benchmarks.stress.faults import QUIET, Trial
from benchmarks.stress.processes import wait_for, wait_until_gone
from benchmarks.stress.traffic import Library


@pytest.fixture(scope="module")
def trial():
    with serving(settings=QUIET) as server:
        yield Trial(server)


def test_a_model_change_and_its_rollback_cost_no_search_its_result(trial):
    assert trial.model_change(documents=2).faults == []


def test_a_long_reading_holds_up_no_other_and_can_be_cancelled(trial):
    api, library = trial.api, Library(trial.api)
    endless = ("long.md", b"## Entry\n\nThe valve is tight.\n\n" * 500_000)
    reply = api.call("POST", f"/collections/{library.id}/documents", files={"file": endless})
    address = f"/documents/{reply.json()['id']}"
    wait_for(lambda: api.get(address)["status"] == "reading", "the reading")
    small = library.upload("small", 1)
    wait_for(lambda: api.get(f"/documents/{small}")["status"] == "ready", "the small file")

    [job] = [job for job in api.get("/jobs")["items"] if job["subject"] == "long.md"]
    assert api.call("POST", f"/jobs/{job['id']}/cancel").status_code == 204
    assert wait_for(lambda: api.get(address)["error"], "the cancellation")["code"] == "cancelled"


def test_a_database_restart_loses_nothing(trial):
    assert trial.database_restart().faults == []


def test_killing_a_reader_a_worker_the_database_and_the_web_server_loses_nothing(trial):
    assert trial.kills(4).faults == []


def test_killing_serve_alone_leaves_no_process_behind(trial):
    """This comes last, since it ends the server that the others share."""
    processes = trial.processes.all()
    trial.server.process.kill()
    wait_until_gone(processes)
