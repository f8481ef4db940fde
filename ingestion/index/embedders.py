"""Which embedder a collection uses, and the move from one to another."""

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet, Sum

from foundation.alerts import clear_alert, raise_alert
from foundation.errors import FootnoteError
from foundation.inference.runtime import REMOTE
from foundation.inference.store import ModelUnavailable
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


def is_remote(embedder: Embedder | None) -> bool:
    return embedder is not None and embedder.name.startswith(REMOTE)


def in_settings(collection: Collection, for_foreign_text: bool) -> tuple[str, bool]:
    """A name, and whether it is given text in every language. Masking would leave little of some scripts."""
    if settings.EMBED_MODEL and collection.allow_llm and (settings.EMBED_TRUSTED or not for_foreign_text):
        return REMOTE + settings.EMBED_MODEL, settings.EMBED_TRUSTED
    return (settings.MULTILINGUAL_EMBEDDER if for_foreign_text else settings.EMBEDDER), for_foreign_text


def needs_multilingual(collection: Collection) -> bool:
    """Once multilingual, a collection stays so: moving back and forth would cost more than it gains."""
    latest = collection.next_embedder or collection.embedder
    return bool(latest and latest.multilingual and not is_remote(latest)) or has_much_foreign_text(collection)


def check_dimensions(embedder: Embedder, vector: np.ndarray) -> None:
    if embedder.dimensions not in (None, len(vector)):
        raise ModelUnavailable(
            f"The embedder {embedder} gave {embedder.dimensions} dimensions before, and now gives {len(vector)}. "
            "Put the old model back, or give the new one another name."
        )


def embedder_named(name: str, multilingual: bool) -> Embedder:
    return Embedder.objects.get_or_create(name=name, multilingual=multilingual)[0]


def finish_move(collection: Collection) -> None:
    """Switches to the next embedder if it is done with every document. Until then the old one answers.

    The old vectors stay, for the searches that are under way and for a rollback.
    """
    with transaction.atomic():
        lock(collection)
        following = collection.next_embedder
        if following and not sets_without(collection, following).exists():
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
