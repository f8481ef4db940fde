"""The stretches of a document's text that the viewer picks out."""

from collections.abc import Iterable
from typing import NamedTuple

from ingestion.models import Chunk
from ingestion.text.parts import Part

MOST_MARKS = 60  # That one address names.


class Mark(NamedTuple):
    start: int
    end: int
    chunk: int | None = None  # The chunk's number, from 1. A quote has none.


def chunk_marks(chunks: Iterable[Chunk]) -> list[Mark]:
    """What a chunk repeats from an earlier one is left out, so that no two marks overlap."""
    return sorted(
        Mark(part.offset, part.offset + part.end - part.start, chunk.position + 1)
        for chunk in chunks
        for part in map(Part._make, chunk.parts)
        if not part.repeated
    )
