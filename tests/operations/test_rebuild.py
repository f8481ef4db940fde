"""Changing the embedder or the chunking of a collection."""

import datetime
import io

import pytest
from django.utils import timezone

from benchmarks.stress.faults import OTHER_EMBEDDER
from evaluation.golden.files import read_questions
from evaluation.golden.questions import import_cases
from evaluation.scores.comparing import compare
from foundation import jobs
from foundation.alerts.models import Alert
from foundation.inference.store import ModelUnavailable
from ingestion.index import vectors
from ingestion.models import Chunk, Embedding
from operations import doctor
from operations.dead_letters import runner
from operations.models import Rebuild
from operations.rebuilds import changes
from tests.evaluation.questions import BY_QUOTE, CANTEEN, jsonl
from tests.library import queue, run_job, run_jobs, take

SMALL_CHUNKS = {"rules": [{"size": 64, "overlap": 0}]}


@pytest.fixture(autouse=True)
def documents(add, collection):
    add("notes.txt", CANTEEN)
    add("log.txt", " ".join(f"Pump {number} was inspected on a weekday." for number in range(20)))
    import_cases(collection, read_questions(io.BytesIO(jsonl(BY_QUOTE)), collection).cases)


@pytest.fixture
def post(admin_api):
    return lambda path, **body: admin_api.post(f"/api/v1{path}", body, "application/json")


@pytest.fixture
def change(post, collection):
    return lambda kind, **body: post(f"/collections/{collection.id}/{kind}", **body)


@pytest.fixture
def state(admin_api):
    return lambda reply: admin_api.get(f"/api/v1/rebuilds/{reply.json()['id']}").json()


@pytest.fixture
def answers(post):
    """Whether a question that shares no word with any document finds them all."""

    def search():
        passages = post("/search", query="Where can I eat?").json()["passages"]
        return {passage["document"] for passage in passages} >= {"notes.txt", "log.txt"}

    return search


def model_of(collection):
    collection.refresh_from_db()
    return collection.embedder.name


def step():
    """Runs the one job that a worker would take next."""
    waiting = jobs.waiting(jobs.READING, jobs.EMBEDDING, jobs.LONG_RUNNING, jobs.UPKEEP).order_by("id")
    if row := waiting.first():
        run_job(take(row), is_last=True)
    return row


def test_a_model_of_another_size_and_then_one_of_the_same_size_never_mix(
    change, state, answers, collection, settings, add
):
    for model in (OTHER_EMBEDDER, settings.EMBEDDER, settings.MULTILINGUAL_EMBEDDER):
        reply = change("embedder", model=model)
        while step():
            assert answers()
        assert model_of(collection) == model
        rebuild = state(reply)
        assert (rebuild["state"], rebuild["documents_done"], rebuild["documents"]) == ("done", 2, 2)
        assert rebuild["scores_before"]["hit@5"] == rebuild["scores_after"]["hit@5"] == 1

    Rebuild.objects.update(ended_at=timezone.now() - changes.OLD_VECTORS_STAY - datetime.timedelta(hours=1))
    changes.drop_old_vectors()
    assert [*Embedding.objects.values_list("embedder", flat=True)] == [
        collection.embedder_id
    ] * Chunk.objects.count()


def test_a_rebuild_survives_a_crash_in_each_job_and_takes_in_a_new_upload(change, state, collection):
    reply = change("embedder", model=OTHER_EMBEDDER)
    step()
    late = queue(collection, "late.txt", "It arrived meanwhile.")
    while (
        row := jobs.waiting(jobs.READING, jobs.EMBEDDING, jobs.LONG_RUNNING, jobs.UPKEEP)
        .order_by("id")
        .first()
    ):
        take(row)
        runner.reclaim_stalled_jobs()
        step()
    assert (state(reply)["state"], model_of(collection)) == ("done", OTHER_EMBEDDER)
    late.refresh_from_db()
    assert late.current.status == "ready"
    assert not any(finding.is_fault for finding in doctor.index.check())


def test_a_rollback_embeds_nothing_again(change, post, state, answers, collection, settings, monkeypatch):
    reply = change("embedder", model=OTHER_EMBEDDER)
    run_jobs()
    changes.drop_old_vectors()
    monkeypatch.setattr(vectors, "try_out", lambda name: None)
    monkeypatch.setattr(vectors, "embed", None)
    back = post(f"/rebuilds/{reply.json()['id']}/rollback")
    run_jobs()
    assert (state(reply)["state"], state(back)["state"]) == ("rolled_back", "done")
    assert model_of(collection) == settings.EMBEDDER
    assert answers()
    assert post(f"/rebuilds/{reply.json()['id']}/rollback").status_code == 409


def test_a_rollback_before_the_switch_calls_the_change_off(change, post, collection, settings):
    reply = change("embedder", model=OTHER_EMBEDDER)
    step()
    assert change("embedder", model=settings.MULTILINGUAL_EMBEDDER).status_code == 409
    assert post(f"/rebuilds/{reply.json()['id']}/rollback").json()["state"] == "rolled_back"
    run_jobs()
    assert (model_of(collection), collection.next_embedder) == (settings.EMBEDDER, None)


def test_a_model_that_does_not_load_changes_nothing(
    change, state, answers, collection, settings, monkeypatch
):
    def refuse(*_):
        raise ModelUnavailable("It could not be downloaded.")

    monkeypatch.setattr(vectors, "embed_passages", refuse)
    reply = change("embedder", model="nobody/nothing")
    run_jobs()
    assert (state(reply)["state"], state(reply)["error"]) == ("failed", "It could not be downloaded.")
    assert "keeps its embedder" in Alert.objects.get().message
    assert model_of(collection) == settings.EMBEDDER
    assert answers()


@pytest.mark.parametrize("name", ["/etc", "../models/mine", "operations/admin", "no-owner"])
def test_a_folder_on_the_server_cannot_be_named_as_a_model(change, name):
    assert change("embedder", model=name).status_code == 422


def test_a_changed_setting_moves_the_collections_that_follow_it(collection, settings):
    settings.EMBEDDER = OTHER_EMBEDDER
    for _ in range(2):  # Two workers start.
        changes.follow_settings()
    run_jobs()
    assert (Rebuild.objects.get().state, model_of(collection)) == ("done", OTHER_EMBEDDER)


def test_new_chunking_is_scored_and_can_be_rolled_back(change, post, state):
    def chunks():
        return sorted(Chunk.objects.values_list("text", flat=True))

    before, reply = chunks(), change("chunking", **SMALL_CHUNKS)
    while step():
        assert post("/search", query="canteen").json()["passages"][0]["text"] == CANTEEN
    rebuild = state(reply)
    assert (rebuild["state"], rebuild["documents_done"], rebuild["error"]) == ("done", 2, "")
    assert rebuild["scores_before"]["hit@1"] == rebuild["scores_after"]["hit@1"] == 1
    assert len(chunks()) > len(before)
    scored = Rebuild.objects.get()
    [difference] = compare(scored.run_before, scored.run_after).differences
    assert (difference.before, "64 tokens" in difference.after) == ("the default chunking", True)

    post(f"/rebuilds/{rebuild['id']}/rollback")
    while step():
        pass
    assert chunks() == before
