"""The background jobs. Each is a thin call to a plain function."""

from django.contrib.auth.models import User
from django.db import transaction

from foundation import jobs
from foundation.jobs.declaring import end_with_transaction, job, periodic
from ingestion.corpus.queueing import Chunking
from ingestion.models import Collection
from operations import dead_letters, sweep
from operations.rebuilds import changes, steps


@job("operations.tasks.prepare_rebuild", on_failure=steps.fail)
def prepare_rebuild(rebuild_id: int) -> None:
    steps.prepare(rebuild_id)


@job("operations.tasks.follow_rebuild", on_failure=steps.fail)
def follow_rebuild(rebuild_id: int) -> None:
    steps.follow(rebuild_id)


@job("operations.tasks.score_rebuild", on_failure=steps.fail)
def score_rebuild(rebuild_id: int) -> None:
    steps.score(rebuild_id)


@job("operations.tasks.follow_chunking")
def follow_chunking(collection_id: str, before: Chunking, user_id: int) -> None:
    with transaction.atomic():
        for collection in Collection.objects.filter(id=collection_id):
            changes.follow_chunking(collection, before, User.objects.filter(id=user_id).first())
        end_with_transaction()


@periodic("operations.tasks.watch_failure_rate", "* * * * *", jobs.UPKEEP)
def watch_failure_rate() -> None:
    dead_letters.update_alert()


@periodic("operations.tasks.sweep_orphans", "17 3 * * *", jobs.LONG_RUNNING)
def sweep_orphans() -> None:
    sweep.sweep()


@periodic("operations.tasks.drop_old_vectors", "47 3 * * *", jobs.LONG_RUNNING)
def drop_old_vectors() -> None:
    changes.drop_old_vectors()
