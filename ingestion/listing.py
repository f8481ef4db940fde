"""What the lists of the portal, the admin and the API share."""

from django.db.models import Count, Q, QuerySet

from ingestion.models import Collection, Status

PAGE_SIZE = 50
MOST_WORDS = 20
BUSY = [Status.QUEUED, Status.READING, Status.SEARCHABLE]
STATES = {
    "busy": Q(version__status__in=BUSY) | Q(pending__status__in=BUSY),
    "failed": Q(version__status=Status.FAILED) | Q(pending__status=Status.FAILED),
}


def with_sizes(collections: QuerySet[Collection]) -> QuerySet[Collection]:
    """Each gets its number of documents as `size`."""
    return collections.annotate(size=Count("documents", filter=Q(documents__trashed_at=None)))


def named_like(search: str) -> Q:
    """Every word is in the name or the title."""
    return Q(*map(_mentioning, search.split()[:MOST_WORDS]))


def _mentioning(word: str) -> Q:
    return Q(name__icontains=word) | Q(given__title__icontains=word) | Q(guessed__title__icontains=word)
