"""A chunk as search returns it."""

import datetime
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from ingestion.text.blocks import Kind
from ingestion.text.parts import Part
from ingestion.text.sentences import Span, sentence_spans


class ChunkKey(NamedTuple):
    chunk_set: int
    position: int


@dataclass(frozen=True)
class Passage:
    chunk_id: UUID
    chunk_set_id: int
    position: int
    collection_id: UUID
    document_id: UUID
    version: int
    document: str  # Its file name.
    title: str
    date: datetime.date | None
    language: str
    section: str  # The headings above it, joined by " › ".
    pages: tuple[int, ...]
    text: str
    parts: tuple[Part, ...]
    score: float = 0.0  # Orders the results: the higher, the better.
    # The reranker's logit, if it read this passage. Above 0, it probably answers.
    relevance: float | None = None
    copies: tuple["Passage", ...] = ()  # Other places that have the same text.

    @property
    def key(self) -> ChunkKey:
        return ChunkKey(self.chunk_set_id, self.position)

    @property
    def span(self) -> tuple[int, int]:
        """The offsets, in the document, of the text that no earlier chunk has."""
        own = [part for part in self.parts if not part.repeated] or self.parts
        return own[0].offset, own[-1].offset + own[-1].end - own[-1].start

    @property
    def has_table(self) -> bool:
        return any(part.kind is Kind.TABLE for part in self.parts)

    @property
    def sentences(self) -> list[Span]:
        """Those outside its tables."""
        return [
            (part.start + start, part.start + end)
            for part in self.parts
            if part.kind is not Kind.TABLE
            for start, end in sentence_spans(self.text[part.start : part.end], self.language)
        ]
