"""Evaluation is for a collection's editors. What draws on a document that was trashed, or moved away, is hidden."""

from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from evaluation.models import Evidence, GoldenQuestion, Result, ResultSource, Run
from foundation.errors import NotFound
from ingestion.corpus.access import collections_for
from ingestion.models import Document


def live_questions() -> QuerySet[GoldenQuestion]:
    here = Document.objects.filter(collection=OuterRef("collection"), trashed_at=None)
    gone = Evidence.objects.filter(_gone_from("collection"), question=OuterRef("id"))
    return GoldenQuestion.objects.filter(
        ~Exists(gone), Q(within=None) | Exists(here.filter(id=OuterRef("within")))
    )


def live_results() -> QuerySet[Result]:
    gone = ResultSource.objects.filter(_gone_from("run__collection"), result=OuterRef("id"))
    return Result.objects.filter(~Exists(gone))


def _gone_from(collection: str) -> Q:
    return Q(document__trashed_at__isnull=False) | ~Q(document__collection=OuterRef(collection))


def questions_for(user: User) -> QuerySet[GoldenQuestion]:
    return live_questions().filter(collection__in=collections_for(user, editing=True).order_by())


def runs_for(user: User) -> QuerySet[Run]:
    return Run.objects.filter(collection__in=collections_for(user, editing=True).order_by())


def results_for(user: User) -> QuerySet[Result]:
    return live_results().filter(run__in=runs_for(user).order_by())


def question_for(user: User, question_id: UUID) -> GoldenQuestion:
    question = questions_for(user).select_related("collection").filter(id=question_id).first()
    if question is None:
        raise NotFound("There is no such golden question in the collections that you can edit.")
    return question


def run_for(user: User, run_id: UUID) -> Run:
    run = runs_for(user).select_related("collection").filter(id=run_id).first()
    if run is None:
        raise NotFound("There is no such run in the collections that you can edit.")
    return run
