"""Starts a run, and takes it through its questions."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from evaluation.access import live_questions
from evaluation.errors import NoQuestions, RunInterrupted
from evaluation.golden.cases import Case, asker_of, case_of, with_evidence
from evaluation.models import GoldenQuestion, Result, ResultSource, Run, RunStatus
from evaluation.scores.figures import figures_of
from evaluation.scores.searching import ideas_without
from evaluation.scores.trials import Trial, try_case
from foundation import jobs
from foundation.api import storable
from foundation.errors import FootnoteError, InternalError
from foundation.llm import client
from foundation.llm.server import current_server
from foundation.privacy import detection
from ingestion.corpus.access import documents_for
from ingestion.corpus.queueing import Chunking, chunking_of, describe_chunking
from ingestion.models import Collection, Status
from retrieval.ideas import Idea

LONGEST_LABEL = 200


def run_now(collection: Collection, label: str, chunking: Chunking | None = None) -> Run | None:
    """Scores search on the stored questions before it returns. None if there are none.

    `chunking` is what made today's chunks, where the collection has other rules already.
    """
    if not (cases := stored_cases(collection)):
        return None
    run = new_run(collection, label)
    run.setup = {} if chunking is None else {"chunking": describe_chunking(chunking)}
    execute(run, cases)
    return run


@transaction.atomic
def queue_run(
    collection: Collection, label: str, ask: bool, without: Iterable[str] = (), scheduled: bool = False
) -> Run:
    if not runnable_questions(collection).exists():
        raise NoQuestions
    run = new_run(collection, label, ask, without, scheduled)
    # One lock for all, since runs side by side would slow each other and fill each other's caches.
    jobs.defer("evaluation.tasks.execute_run", jobs.LONG_RUNNING, "evaluation", run_id=str(run.id))
    return run


def new_run(
    collection: Collection,
    label: str,
    ask: bool = False,
    without: Iterable[str] = (),
    scheduled: bool = False,
) -> Run:
    return Run.objects.create(
        collection=collection,
        label=storable(label)[:LONGEST_LABEL],
        ask=ask,
        without=sorted({Idea(name).value for name in without}),
        scheduled=scheduled,
    )


def runnable_questions(collection: Collection) -> QuerySet[GoldenQuestion]:
    return live_questions().filter(collection=collection, approved=True)


def stored_cases(collection: Collection) -> list[Case]:
    return [case_of(question) for question in with_evidence(runnable_questions(collection))]


def execute(run: Run, cases: Sequence[Case], on_progress: Callable[[], object] = lambda: None) -> None:
    """Starts from the first question, so it is safe to call again. A failure is raised, and stored on the run."""
    try:
        _execute(run, cases, on_progress)
    except FootnoteError as error:
        fail(run, error)
        raise
    except BaseException as error:
        fail(run, InternalError() if isinstance(error, Exception) else RunInterrupted())
        raise


def fail(run: Run, error: FootnoteError) -> None:
    _update(run, status=RunStatus.FAILED, error=error.message)


def _execute(run: Run, cases: Sequence[Case], on_progress: Callable[[], object]) -> None:
    if not cases:
        raise NoQuestions
    user, ideas = asker_of(run.collection), ideas_without(run.without)
    run.results.all().delete()
    chunking = run.setup.get("chunking") or describe_chunking(chunking_of(run.collection))
    setup = _setup(user, run.collection) | {"chunking": chunking}
    _update(run, status=RunStatus.RUNNING, error="", question_count=len(cases), done_count=0, setup=setup)
    _warm_up(user, run, cases, ideas, uses_llm="llm" in setup)
    trials: list[Trial] = []
    for position, case in enumerate(cases):
        trials.append(try_case(user, run.collection, case, ideas, run.ask))
        if not _update(run, done_count=len(trials)):
            raise RunInterrupted  # Deleting a run is the way to stop it.
        _store(run, position, trials[-1])
        on_progress()
    _update(run, status=RunStatus.DONE, figures=figures_of(trials))


def _setup(user: User, collection: Collection) -> dict[str, Any]:
    """What explains a difference between two runs."""
    collection.refresh_from_db()
    documents = documents_for(user).filter(collection=collection)
    setup = {
        "documents": documents.count(),
        "documents_not_ready": documents.exclude(version__status=Status.READY).count(),
        "embedder": str(collection.embedder or "none"),
        "reranker": settings.RERANKER,
    }
    return setup | (
        {"llm": current_server().model} if client.is_configured() and collection.allow_llm else {}
    )


def _warm_up(user: User, run: Run, cases: Sequence[Case], ideas: frozenset[Idea], uses_llm: bool) -> None:
    """Loading the models is no part of a question's time. Nothing is sent to the LLM for this."""
    if uses_llm and run.ask and not current_server().trusted:
        detection.prepare()
    case = next((case for case in cases if case.evidence), cases[0])
    try_case(user, run.collection, case, ideas - {Idea.REWRITING}, ask=run.ask and not uses_llm)


def _store(run: Run, position: int, trial: Trial) -> None:
    # It fails where one of its documents was deleted meanwhile, whose text then must not be kept.
    with suppress(IntegrityError), transaction.atomic():
        fields = trial.model_dump(mode="json", exclude={"id"})
        result = Result.objects.create(run=run, position=position, **fields)
        ResultSource.objects.bulk_create(
            ResultSource(result=result, document_id=id) for id in trial.document_ids
        )


def _update(run: Run, **fields: Any) -> bool:
    """False if the run was deleted, which `save` would undo."""
    fields["alive_at"] = timezone.now()
    for name, value in fields.items():
        setattr(run, name, value)
    return bool(Run.objects.filter(id=run.id).update(**fields))
