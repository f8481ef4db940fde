"""Which embedder a collection uses, and the move from one to another."""

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet, Sum

from ingestion.models import ChunkSet, Collection, Embedder, Embedding

MOST_FOREIGN_TEXT = 0.1
ENGLISH = ("en", "")  # Text of no known language, such as a table of codes, is left to the English models.


def is_english(language: str) -> bool:
    return language in ENGLISH


def live_sets(collection: Collection) -> QuerySet[ChunkSet]:
    return ChunkSet.objects.filter(live_document__collection=collection)


def wanted_embedder(collection: Collection, has_new_foreign_text: bool) -> Embedder:
    """Once multilingual, a collection stays so: moving back and forth would cost more than it gains."""
    latest = collection.next_embedder or collection.embedder
    multilingual = bool(latest and latest.multilingual)
    if has_new_foreign_text and not multilingual:
        sizes = live_sets(collection).aggregate(all=Sum("characters"), foreign=Sum("foreign_characters"))
        multilingual = sizes["foreign"] > MOST_FOREIGN_TEXT * sizes["all"]
    name = settings.MULTILINGUAL_EMBEDDER if multilingual else settings.EMBEDDER
    return Embedder.objects.get_or_create(name=name, multilingual=multilingual)[0]


@transaction.atomic
def finish_move(collection: Collection) -> None:
    """Switches to the next embedder if it is done with every document. Until then the old one answers."""
    collection.refresh_from_db(from_queryset=Collection.objects.select_for_update(no_key=True))
    following = collection.next_embedder
    if following and not live_sets(collection).exclude(embedded_by__contains=[following.id]).exists():
        collection.embedder, collection.next_embedder = following, None
        collection.save(update_fields=["embedder", "next_embedder"])
        every_set = ChunkSet.objects.filter(version__document__collection=collection)
        Embedding.objects.filter(chunk_set__in=every_set).exclude(embedder=following).delete()
