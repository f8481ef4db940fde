"""The background jobs. Each is a thin call to a plain function."""

from django.contrib.auth.models import User
from django.db import transaction

from ingestion import jobs
from ingestion.models import Collection
from ingestion.queueing import Chunking
from operations import dead_letters, sweep
from operations.rebuilds import changes, steps
from rag_project.foundation.workers import end_with_transaction, job, periodic


@job(on_failure=steps.fail)
def prepare_rebuild(rebuild_id: int) -> None:
    steps.prepare(rebuild_id)


@job(on_failure=steps.fail)
def follow_rebuild(rebuild_id: int) -> None:
    steps.follow(rebuild_id)


@job(on_failure=steps.fail)
def score_rebuild(rebuild_id: int) -> None:
    steps.score(rebuild_id)


@job()
def follow_chunking(collection_id: str, before: Chunking, user_id: int) -> None:
    with transaction.atomic():
        for collection in Collection.objects.filter(id=collection_id):
            changes.follow_chunking(collection, before, User.objects.filter(id=user_id).first())
        end_with_transaction()


@periodic("* * * * *", jobs.UPKEEP)
def watch_failure_rate() -> None:
    dead_letters.update_alert()


@periodic("17 3 * * *", jobs.LONG_RUNNING)
def sweep_orphans() -> None:
    sweep.sweep()


@periodic("47 3 * * *", jobs.LONG_RUNNING)
def drop_old_vectors() -> None:
    changes.drop_old_vectors()
