"""Which embedder a collection uses, and the move from one to another."""

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet, Sum

from foundation.alerts import clear_alert, raise_alert
from foundation.errors import FootnoteError
from ingestion.models import ChunkSet, Collection, Embedder, Embedding

MOST_FOREIGN_TEXT = 0.1
ENGLISH = ("en", "")  # Text of no known language, such as a table of codes, is left to the English models.


def is_english(language: str) -> bool:
    return language in ENGLISH


def live_sets(collection: Collection) -> QuerySet[ChunkSet]:
    return ChunkSet.objects.filter(live_document__collection=collection)


def sets_without(collection: Collection, embedder: Embedder) -> QuerySet[ChunkSet]:
    return live_sets(collection).exclude(embedded_by__contains=[embedder.id])


def lock(collection: Collection) -> None:
    collection.refresh_from_db(from_queryset=Collection.objects.select_for_update(no_key=True))


def has_much_foreign_text(collection: Collection) -> bool:
    sizes = live_sets(collection).aggregate(
        all=Sum("characters", default=0), foreign=Sum("foreign_characters", default=0)
    )
    return sizes["foreign"] > MOST_FOREIGN_TEXT * sizes["all"]


def name_in_settings(multilingual: bool) -> str:
    return settings.MULTILINGUAL_EMBEDDER if multilingual else settings.EMBEDDER


def embedder_named(name: str, multilingual: bool) -> Embedder:
    return Embedder.objects.get_or_create(name=name, multilingual=multilingual)[0]


def finish_move(collection: Collection) -> None:
    """Switches to the next embedder if it is done with every document. Until then the old one answers.

    The old vectors stay, for the searches that are under way and for a rollback.
    """
    with transaction.atomic():
        lock(collection)
        following = collection.next_embedder
        # The newest are embedded last, so looking at them first keeps this quick throughout a move.
        if following and not sets_without(collection, following).order_by("-id").values("id")[:1]:
            collection.embedder, collection.next_embedder = following, None
            collection.save(update_fields=["embedder", "next_embedder"])
            clear_alert(_alert_key(collection))


@transaction.atomic
def abandon_move(collection: Collection, following: Embedder, error: FootnoteError) -> None:
    if Collection.objects.filter(id=collection.id, next_embedder=following).update(next_embedder=None):
        alert_refusal(collection, error)


def alert_refusal(collection: Collection, error: FootnoteError, url: str = "") -> None:
    raise_alert(_alert_key(collection), f"“{collection}” keeps its embedder. {error.message}", url)


def _alert_key(collection: Collection) -> str:
    return f"embedder {collection.id}"


def drop_unused_vectors(collection: Collection) -> None:
    if _unused_vectors(collection).exists():
        with transaction.atomic():
            lock(collection)  # No move may begin meanwhile, and count on these.
            _unused_vectors(collection).delete()


def _unused_vectors(collection: Collection) -> QuerySet[Embedding]:
    in_use = filter(None, [collection.embedder_id, collection.next_embedder_id])
    every_set = ChunkSet.objects.filter(version__document__collection=collection)
    return Embedding.objects.filter(
        chunk_set__in=every_set, embedder__in=Embedder.objects.exclude(id__in=in_use)
    )
