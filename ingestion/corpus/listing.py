"""What the lists of the portal, the admin and the API share."""

import json
from collections import Counter
from collections.abc import Iterable
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.db import connection
from django.db.models import Count, F, Func, IntegerField, OuterRef, Q, QuerySet, Subquery, TextField
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce
from django.db.models.lookups import IContains

from ingestion.models import Collection, Document, Status, Version

PAGE_SIZE = 25
MOST_COUNTED = 10_000  # Rows, from the page that is shown.
MOST_WORDS = 20
BUSY = [Status.QUEUED, Status.READING, Status.SEARCHABLE]
_STATUSES = {"busy": BUSY, "failed": [Status.FAILED]}
# Few versions are anything but ready, so these start from their index and not from every document.
_CURRENT = Version.objects.filter(Q(document__version=F("id")) | Q(document__pending=F("id")))
STATES = {
    name: Q(id__in=_CURRENT.filter(status__in=statuses).values("document"))
    for name, statuses in _STATUSES.items()
}
NEWEST_STATUS = Coalesce("pending__status", "version__status")
# As one JSON text, without the keys, which would match every document.
_METADATA_VALUES = Func(
    "guessed",
    "given",
    arg_joiner=" || ",
    template="""jsonb_path_query_array(%(expressions)s, 'strict $.** ? (@.type() == "string")')::text""",
    output_field=TextField(),
)


class AtLeast(int):
    """A count that was broken off."""


def page_of(rows: QuerySet, number: str | None, known_count: int | None) -> Page:
    """Counting is most of a long list's cost, so a count that the page shows anyway is not taken twice."""
    paginator = Paginator(rows, PAGE_SIZE)
    before = PAGE_SIZE * max(int(number[:9]) - 1, 0) if number and number.isdecimal() else 0
    if known_count is None or (isinstance(known_count, AtLeast) and before):
        known_count = _count(rows, before + MOST_COUNTED)
    paginator.count = known_count
    return paginator.get_page(number)


def state_counts(collection: Collection) -> dict[str, int]:
    """How many of its documents are in each of `STATES`, and how many there are in all."""
    counts = {"all": _count(collection.documents.filter(trashed_at=None), MOST_COUNTED)}
    current = _CURRENT.filter(document__collection=collection, document__trashed_at=None)
    for name, statuses in _STATUSES.items():
        versions = current.filter(status__in=statuses)[: MOST_COUNTED + 1]
        found = versions.aggregate(versions=Count("*"), documents=Count("document", distinct=True))
        counts[name] = AtLeast(MOST_COUNTED) if found["versions"] > MOST_COUNTED else found["documents"]
    return counts


def _count(rows: QuerySet, most: int) -> int:
    count = rows.order_by().values("pk")[: most + 1].count()
    return AtLeast(most) if count > most else count


def with_sizes(collections: QuerySet[Collection]) -> QuerySet[Collection]:
    """Each gets its number of documents as `size`."""
    documents = Document.objects.filter(collection=OuterRef("id"), trashed_at=None)
    count = Func(template="count(*)", output_field=IntegerField())
    return collections.annotate(size=Subquery(documents.values(count=count)))


def told_apart(collections: Iterable[Collection]) -> dict[UUID, str]:
    """Their names, with the owner wherever two have the same."""
    collections = list(collections)
    uses = Counter(collection.name.casefold() for collection in collections)
    return {c.id: c.name_with_owner if uses[c.name.casefold()] > 1 else c.name for c in collections}


def distinct_values(rows: QuerySet, value: Combinable, most: int) -> list[str]:
    """In order. It hops through an index on `value`, where DISTINCT would read every row."""
    select, arguments = rows.order_by().values(value=value).query.sql_with_params()
    hops = f"""
        WITH RECURSIVE found (value) AS (
            (SELECT value FROM ({select}) AS rows ORDER BY value LIMIT 1)
            UNION ALL
            SELECT (SELECT value FROM ({select}) AS rows WHERE value > found.value ORDER BY value LIMIT 1)
            FROM found WHERE found.value IS NOT NULL
        ) SELECT value FROM found WHERE value IS NOT NULL LIMIT %s
    """
    with connection.cursor() as cursor:
        cursor.execute(hops, [*arguments, *arguments, most])
        return [value for (value,) in cursor.fetchall()]


def named_like(search: str) -> Q:
    """Every word is in the name or the title."""
    return Q(*map(_mentioning, search.split()[:MOST_WORDS]))


def described_like(search: str) -> Q:
    """Every word is in the name, the key, the origin or a value of the metadata."""
    return Q(*map(_describing, search.split()[:MOST_WORDS]))


def _describing(word: str) -> Q:
    in_metadata = IContains(_METADATA_VALUES, json.dumps(word, ensure_ascii=False)[1:-1])
    return Q(name__icontains=word) | Q(key__icontains=word) | Q(origin__icontains=word) | Q(in_metadata)


def _mentioning(word: str) -> Q:
    return Q(name__icontains=word) | Q(given__title__icontains=word) | Q(guessed__title__icontains=word)
