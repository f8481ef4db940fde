"""A rebuild's steps. Each is a job that queues the next as it commits, so a crash repeats only one."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from evaluation.models import Run
from evaluation.runs import run_now
from foundation import jobs
from foundation.errors import FootnoteError
from foundation.jobs.declaring import end_with_transaction
from ingestion.index import embedders
from ingestion.models import Collection
from operations.models import Rebuild
from operations.rebuilds import chunking, embedder

State = Rebuild.State
PROGRESS_SECONDS = 1
_KINDS = {Rebuild.Kind.EMBEDDER.value: embedder, Rebuild.Kind.CHUNKING.value: chunking}
_JOBS = {
    State.PREPARING.value: ("operations.tasks.prepare_rebuild", jobs.LONG_RUNNING, 0),
    State.BUILDING.value: ("operations.tasks.follow_rebuild", jobs.UPKEEP, PROGRESS_SECONDS),
    State.SCORING.value: ("operations.tasks.score_rebuild", jobs.LONG_RUNNING, 0),
}


def queue_step(rebuild: Rebuild) -> None:
    task, queue, delay = _JOBS[rebuild.state]
    jobs.defer_each(task, queue, {f"rebuild {rebuild.id}": {"rebuild_id": rebuild.id}}, delay)


def prepare(rebuild_id: int) -> None:
    for waiting in Rebuild.objects.filter(id=rebuild_id, state=State.PREPARING):
        _KINDS[waiting.kind].prepare(waiting)
        run = _score(waiting, "Before")
        with _step(rebuild_id, State.PREPARING) as rebuild:
            if rebuild:
                rebuild.run_before, rebuild.state = run, State.BUILDING
                _KINDS[rebuild.kind].begin(rebuild)


def follow(rebuild_id: int) -> None:
    with _step(rebuild_id, State.BUILDING) as rebuild:
        if rebuild and _KINDS[rebuild.kind].advance(rebuild):
            rebuild.state = State.SCORING


def score(rebuild_id: int) -> None:
    for built in Rebuild.objects.filter(id=rebuild_id, state=State.SCORING):
        run = _score(built, "After")
        with _step(rebuild_id, State.SCORING) as rebuild:
            if rebuild:
                rebuild.run_after = run
                close(rebuild, State.DONE)


@transaction.atomic
def fail(error: FootnoteError, rebuild_id: int) -> None:
    if rebuild := _locked(rebuild_id, *Rebuild.OPEN):
        is_built = rebuild.state == State.SCORING
        if rebuild.kind == Rebuild.Kind.EMBEDDER:
            is_built = not embedder.call_off(rebuild)
        if isinstance(error, embedder.ModelRefused):
            embedders.alert_refusal(rebuild.collection, error, rebuild.get_absolute_url())
        rebuild.error = error.message
        close(rebuild, State.DONE if is_built else State.FAILED)


def close(rebuild: Rebuild, state: Rebuild.State) -> None:
    rebuild.state, rebuild.ended_at = state, timezone.now()
    rebuild.save()


def _score(rebuild: Rebuild, moment: str) -> Run | None:
    """Questions that cannot be scored do not stand in the way. Their run says why."""
    has_old_chunks = rebuild.kind == Rebuild.Kind.CHUNKING and rebuild.state == Rebuild.State.PREPARING
    try:
        label = f"{moment} the new {rebuild.kind}"
        return run_now(rebuild.collection, label, rebuild.before if has_old_chunks else None)
    except FootnoteError:
        return Run.objects.filter(collection=rebuild.collection).first()


@contextmanager
def _step(rebuild_id: int, state: Rebuild.State) -> Iterator[Rebuild | None]:
    """Gives None if the rebuild was rolled back or deleted meanwhile."""
    with transaction.atomic():
        rebuild = _locked(rebuild_id, state)
        yield rebuild
        if rebuild:
            end_with_transaction()
            rebuild.save()
            if rebuild.is_open:
                queue_step(rebuild)


def _locked(rebuild_id: int, *states: Rebuild.State) -> Rebuild | None:
    """Whatever changes a rebuild holds the lock on its collection."""
    rebuilds = Rebuild.objects.filter(id=rebuild_id, state__in=states)
    collection = (
        Collection.objects.select_for_update(no_key=True).filter(id__in=rebuilds.values("collection")).first()
    )
    if collection and (rebuild := rebuilds.first()):
        rebuild.collection = collection
        return rebuild
    return None
