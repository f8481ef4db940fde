"""Loads chunks as passages. Callers have checked that the user may see them."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from ingestion.models import Chunk
from ingestion.parts import stored_parts
from retrieval.passages import ChunkKey, Passage


def passages_of(chunk_set_id: int, positions: Iterable[int] | None = None) -> list[Passage]:
    """In the document's order."""
    chunks = Chunk.objects.filter(chunk_set=chunk_set_id)
    return _passages(chunks if positions is None else chunks.filter(position__in=list(positions)))


def passages_at(keys: list[ChunkKey]) -> dict[ChunkKey, Passage]:
    """A chunk whose document was replaced or deleted a moment ago is left out."""
    ids = RawSQL(
        "SELECT id FROM ingestion_chunk JOIN unnest(%s::bigint[], %s::int[]) AS wanted (chunk_set_id, position)"
        " USING (chunk_set_id, position)",
        [[key.chunk_set for key in keys], [key.position for key in keys]],
    )
    return {passage.key: passage for passage in _passages(Chunk.objects.filter(id__in=ids))}


def _passages(chunks: QuerySet[Chunk]) -> list[Passage]:
    document_columns = (
        "collection",
        "id",
        "version__number",
        "name",
        "given__title",
        "guessed__title",
        "date",
    )
    rows = chunks.filter(chunk_set__live_document__isnull=False).values_list(
        *("id", "chunk_set", "position"),
        *(f"chunk_set__live_document__{column}" for column in document_columns),
        *("language", "section", "pages", "text", "parts"),
    )
    return [
        Passage(
            *ids,
            name,
            str(given or guessed or ""),
            date,
            language,
            section,
            tuple(pages),
            text,
            stored_parts(parts),
        )
        for *ids, name, given, guessed, date, language, section, pages, text, parts in rows
    ]
