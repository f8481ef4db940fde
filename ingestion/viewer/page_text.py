"""A document's text a page at a time, for readers that cannot take all of it."""

import math
from dataclasses import replace
from uuid import UUID

from django.db.models import Max

from foundation.errors import NotFound
from ingestion.models import ChunkSet
from ingestion.text.blocks import Block, Kind, as_markdown
from ingestion.text.parts import stored_parts
from ingestion.viewer.locations import blocks_between

PART_CHARACTERS = 8000
_LONGEST_LINE = 1000  # A longer one may be cut between two parts.


class Pages:
    """The file's own pages, or even parts of its text where some of that stands on no page."""

    def __init__(self, chunk_set: ChunkSet) -> None:
        self._chunk_set = chunk_set
        self.are_printed = chunk_set.pages.exists() and not chunk_set.blocks.filter(first_page=None).exists()
        if self.are_printed:
            self.count: int = chunk_set.pages.aggregate(last=Max("number"))["last"]
        else:
            length = chunk_set.blocks.aggregate(length=Max("end", default=1))["length"]
            self.count = math.ceil(length / PART_CHARACTERS)

    def text(self, number: int) -> str:
        if not 1 <= number <= self.count:
            raise NotFound(f"This document has no page {number}. Its pages run from 1 to {self.count}.")
        if not self.are_printed:
            return self._part(*self.span_of_part(number))
        stored = self._chunk_set.blocks.filter(first_page__lte=number, last_page__gte=number)
        return as_markdown(_on_page(block.as_block(), number) for block in stored)

    @staticmethod
    def span_of_part(number: int) -> tuple[int, int]:
        return (number - 1) * PART_CHARACTERS, number * PART_CHARACTERS

    def number_of(self, chunk_id: UUID) -> int:
        chunk = self._chunk_set.chunks.filter(id=chunk_id).first()
        if chunk is None:
            raise NotFound("This document has no such passage, or has been read again since. Search again.")
        if self.are_printed:
            return min(chunk.pages, default=1)
        parts = stored_parts(chunk.parts)
        return next((part for part in parts if not part.repeated), parts[0]).offset // PART_CHARACTERS + 1

    def _part(self, start: int, end: int) -> str:
        stored = blocks_between(self._chunk_set.id, start - _LONGEST_LINE, end + _LONGEST_LINE)
        if not stored:
            return ""
        blocks = [block.as_block() for block in stored]
        text, base = as_markdown(blocks), stored[0].start - len(blocks[0].markup[0])
        return text[_line_start(text, start - base) : _line_start(text, end - base)].strip("\n")


def _line_start(text: str, offset: int) -> int:
    """The first one from this offset on."""
    return max(text.find("\n", offset - 1, offset + _LONGEST_LINE // 2) + 1, offset) if offset > 0 else 0


def _on_page(block: Block, number: int) -> Block:
    """A paragraph or a table may run over several pages. A table keeps whole rows, and its header."""
    words = block.words[block.words["page"] == number]
    if len(words) == len(block.words):
        return block
    start, end = (int(words["start"].min()), int(words["end"].max())) if len(words) else (0, 0)
    if block.kind is not Kind.TABLE:
        return replace(block, text=block.text[start:end])
    first, last = block.text.count("\n", 0, start), block.text.count("\n", 0, end)
    lines, header = block.text.split("\n"), max(block.header_rows, 1) + 1  # With the ruler.
    return replace(block, text="\n".join(lines[:header] + lines[max(first, header) : last + 1]))
