"""What starts a rebuild, and what undoes one."""

import datetime
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from foundation.errors import Conflict, InvalidRequest, NotFound
from ingestion.corpus import audit
from ingestion.corpus.queueing import Chunking, chunking_of, describe_chunking
from ingestion.index import embedders
from ingestion.models import Collection, Embedder
from operations.models import Rebuild
from operations.rebuilds import chunking, embedder, steps
from operations.rebuilds.embedder import Choice

Kind, State = Rebuild.Kind, Rebuild.State
OLD_VECTORS_STAY = datetime.timedelta(days=7)


def visible_rebuilds() -> QuerySet[Rebuild]:
    return Rebuild.objects.filter(collection__trashed_at=None).select_related(
        "collection", "run_before", "run_after"
    )


def rebuild_with(rebuild_id: int) -> Rebuild:
    if rebuild := visible_rebuilds().filter(id=rebuild_id).first():
        return rebuild
    raise NotFound("There is no such rebuild.")


def describe(rebuild: Rebuild, setting: Any) -> str:
    """`setting` is the rebuild's `before` or `after`."""
    return str(Choice(**setting)) if rebuild.kind == Kind.EMBEDDER else describe_chunking(setting)


def _wanted(collection: Collection, name: str, multilingual: bool, late_chunking: bool) -> Choice:
    """Without a name, the collection follows the settings again."""
    if late_chunking and not name:
        raise InvalidRequest(f"Name the model that is to chunk late, such as {settings.EMBEDDER}.")
    wanted = (
        embedder.chosen(name, multilingual, late_chunking)
        if name
        else embedder.from_settings(collection, embedders.has_much_foreign_text(collection))
    )
    if _open(collection, Kind.EMBEDDER).exists():
        raise Conflict("This collection is moving to another embedder. Wait for that, or roll it back.")
    if wanted == embedder.choice_of(collection):
        raise Conflict(f"This collection uses {wanted} already.")
    return wanted


@transaction.atomic
def change_embedder(
    collection: Collection, name: str, multilingual: bool, user: User, late_chunking: bool = False
) -> Rebuild:
    embedders.lock(collection)
    return _move(collection, _wanted(collection, name, multilingual, late_chunking), user)


def follow_settings() -> None:
    """At a worker's start, for the collections whose embedder nobody has chosen."""
    for collection in Collection.objects.filter(embedder__isnull=False, embedder_is_chosen=False):
        with transaction.atomic():
            embedders.lock(collection)
            latest = collection.next_embedder or collection.embedder
            wanted = embedder.from_settings(collection, embedders.needs_multilingual(collection))
            is_free = not collection.embedder_is_chosen and not _open(collection, Kind.EMBEDDER).exists()
            if is_free and not wanted.is_model(latest):
                # A model that cannot be loaded is tried at every start, and listed once.
                _of(collection, Kind.EMBEDDER).filter(state=State.FAILED, after=wanted._asdict()).delete()
                _move(collection, wanted, None)


def _move(collection: Collection, wanted: Choice, user: User | None) -> Rebuild:
    return _start(collection, Kind.EMBEDDER, embedder.choice_of(collection)._asdict(), wanted._asdict(), user)


@transaction.atomic
def change_chunking(collection: Collection, rules: Chunking, user: User) -> Rebuild:
    embedders.lock(collection)
    before = chunking_of(collection)
    chunking.save_rules(collection, rules)
    return follow_chunking(collection, before, user)


@transaction.atomic
def follow_chunking(collection: Collection, before: Chunking, user: User | None) -> Rebuild:
    """For rules that are saved already."""
    embedders.lock(collection)
    for overtaken in _open(collection, Kind.CHUNKING):
        steps.close(overtaken, State.SUPERSEDED)
    return _start(collection, Kind.CHUNKING, before, chunking_of(collection), user)


def _start(collection: Collection, kind: Rebuild.Kind, before: Any, after: Any, user: User | None) -> Rebuild:
    rebuild = Rebuild.objects.create(
        collection=collection, kind=kind, before=before, after=after, requested_by=user
    )
    audit.record(user, "rebuilt", collection, f"New {kind}: {describe(rebuild, after)}")
    steps.queue_step(rebuild)
    return rebuild


def can_roll_back(rebuild: Rebuild) -> bool:
    """Only the latest change of its kind. A refused model was no change."""
    changes = _of(rebuild.collection, rebuild.kind).exclude(kind=Kind.EMBEDDER, state=State.FAILED)
    return rebuild.state != State.ROLLED_BACK and changes.first() == rebuild


@transaction.atomic
def roll_back(rebuild: Rebuild, user: User) -> Rebuild:
    """Returns the rebuild that goes back, or this one if the collection had not switched yet."""
    collection = rebuild.collection
    embedders.lock(collection)
    rebuild = Rebuild.objects.get(id=rebuild.id)
    rebuild.collection = collection
    if not can_roll_back(rebuild):
        raise Conflict("Only the latest change to a collection can be rolled back, and only once.")
    is_called_off = rebuild.kind == Kind.EMBEDDER and rebuild.is_open and embedder.call_off(rebuild)
    steps.close(rebuild, State.ROLLED_BACK)
    audit.record(user, "rolled back", collection, f"Back to {describe(rebuild, rebuild.before)}")
    if rebuild.kind == Kind.CHUNKING:
        return change_chunking(collection, rebuild.before, user)
    before = Choice(**rebuild.before)
    if not Choice(**rebuild.after).chosen:
        before = before._replace(chosen=True)  # Or the next start would follow the setting again.
    if not is_called_off:
        return _move(collection, before, user)
    Collection.objects.filter(id=collection.id).update(embedder_is_chosen=before.chosen)
    return rebuild


def drop_old_vectors() -> None:
    if Embedder.objects.count() > 1:
        recent = Rebuild.objects.filter(kind=Kind.EMBEDDER).exclude(
            ended_at__lt=timezone.now() - OLD_VECTORS_STAY
        )
        for collection in Collection.objects.exclude(id__in=recent.values("collection")):
            embedders.drop_unused_vectors(collection)


def _of(collection: Collection, kind: str) -> QuerySet[Rebuild]:
    return Rebuild.objects.filter(collection=collection, kind=kind)


def _open(collection: Collection, kind: str) -> QuerySet[Rebuild]:
    return _of(collection, kind).filter(state__in=Rebuild.OPEN)
