"""Loads chunks as passages. Callers have checked that the user may see them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from foundation.privacy.known import Excerpt
from ingestion.models import Chunk, StoredBlock
from ingestion.pipeline.excerpts import excerpt_of
from ingestion.text.parts import stored_parts
from retrieval.passages import ChunkKey, Passage

MOST_ON_PAGES = 30
_DOCUMENT = "chunk_set__live_document"
_COLUMNS = {
    "chunk_id": "id",
    "collection_id": f"{_DOCUMENT}__collection",
    "document_id": f"{_DOCUMENT}__id",
    "version": f"{_DOCUMENT}__version__number",
    "document": f"{_DOCUMENT}__name",
    "given_title": f"{_DOCUMENT}__given__title",
    "guessed_title": f"{_DOCUMENT}__guessed__title",
    "date": f"{_DOCUMENT}__date",
} | {name: name for name in ("chunk_set_id", "position", "language", "section", "pages", "text", "parts")}


class Located(Protocol):
    """A passage or a citation."""

    @property
    def chunk_set_id(self) -> int: ...

    @property
    def span(self) -> tuple[int, int]: ...


class Stretch(NamedTuple):
    chunk_set_id: int
    span: tuple[int, int]


def excerpts_behind(places: Iterable[Located]) -> Iterator[Excerpt]:
    """For `Chat.draw_on`. Any one passage of a table brings the whole of it."""
    for chunk_set_id, (start, end) in dict.fromkeys((place.chunk_set_id, place.span) for place in places):
        blocks = StoredBlock.objects.filter(chunk_set=chunk_set_id, start__lt=end, end__gt=start)
        for kind, text, offset in blocks.values_list("kind", "text", "start"):
            yield excerpt_of(kind, text, start - offset, end - offset)


def passages_of(chunk_set_id: int, positions: Iterable[int] | None = None) -> list[Passage]:
    """In the document's order."""
    chunks = Chunk.objects.filter(chunk_set=chunk_set_id)
    return _passages(chunks if positions is None else chunks.filter(position__in=list(positions)))


def passages_now_in(document_id: UUID, most: int | None = None) -> list[Passage]:
    """Of whichever version answers by now. A replacement removes the chunks of the one that was found."""
    chunks = Chunk.objects.filter(chunk_set__live_document=document_id)
    return _passages(chunks if most is None else chunks.filter(position__lt=most))


def passages_at(keys: list[ChunkKey]) -> dict[ChunkKey, Passage]:
    """A chunk whose document was replaced or deleted a moment ago is left out."""
    ids = RawSQL(
        "SELECT id FROM ingestion_chunk JOIN unnest(%s::bigint[], %s::int[]) AS wanted (chunk_set_id, position)"
        " USING (chunk_set_id, position)",
        [[key.chunk_set for key in keys], [key.position for key in keys]],
    )
    return {passage.key: passage for passage in _passages(Chunk.objects.filter(id__in=ids))}


def keys_on_pages(chunk_sets: list[int], pages: Iterable[int]) -> list[ChunkKey]:
    chunks = Chunk.objects.filter(chunk_set__in=chunk_sets, pages__overlap=list(pages))
    return [ChunkKey(*row) for row in chunks.values_list("chunk_set", "position")[:MOST_ON_PAGES]]


def _passages(chunks: QuerySet[Chunk]) -> list[Passage]:
    rows = chunks.filter(chunk_set__live_document__isnull=False).values_list(*_COLUMNS.values())
    return [_passage(**dict(zip(_COLUMNS, row, strict=True))) for row in rows]


def _passage(given_title: Any, guessed_title: Any, pages: list[int], parts: Any, **fields: Any) -> Passage:
    title = str(given_title or guessed_title or "")
    return Passage(title=title, pages=tuple(pages), parts=stored_parts(parts), **fields)
