"""Cuts blocks into chunks: at headings and pages, between sentences and rows, and nowhere else if it can."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ingestion.text.blocks import BLOCK_SEPARATOR, Block, Kind, text_offsets
from ingestion.text.parts import Part
from ingestion.text.sentences import sentence_spans
from ingestion.text.tokens import TOKEN, count_tokens

SECTION_SEPARATOR = " › "
LONGEST_UNIT = 512  # Tokens. Only a sentence or a row that is longer than this is cut.
LONGEST_CAPTION = 48
LONGEST_HEADING = 160  # Characters of a heading that the section name keeps.
# The best first: between two caveats, after a clause, after a word.
_PLACES_TO_CUT = [re.compile(place) for place in (r"\] ?(?=\[)", "[,;:] +|[，、；：]", " +")]


@dataclass(frozen=True)
class ChunkSize:
    # Most paragraphs stay whole. An embedder with a shorter window reads a chunk in several.
    tokens: int = 320
    overlap: int = 25  # Percent, inside a paragraph that is cut.


@dataclass(frozen=True)
class Piece:
    """A chunk that is not stored yet."""

    section: str
    text: str
    parts: list[Part]
    pages: list[int]


@dataclass
class Chunking:
    pieces: list[Piece] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _Unit(NamedTuple):
    """A sentence, line or row, by its offsets in a block."""

    block: int
    start: int
    end: int
    tokens: int
    whole: bool = True
    repeated: bool = False


def chunk(blocks: Sequence[Block], size: ChunkSize) -> Chunking:
    return _Chunker(blocks, size).run()


class _Chunker:
    def __init__(self, blocks: Sequence[Block], size: ChunkSize) -> None:
        self.blocks, self.size, self.offsets = blocks, size, text_offsets(blocks)
        self.result = Chunking()
        self.headings: list[Block] = []
        self.open: list[_Unit] = []
        self.open_tokens = 0
        self.split_tables = self.cut_units = 0
        self.word_cache: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def run(self) -> Chunking:
        for index, block in enumerate(self.blocks):
            units = self.units_of(index)
            if not units:
                continue
            if self.open and self.site(units[0], units[0].start) != self.site(
                self.open[-1], self.open[-1].end - 1
            ):
                self.close()
            if block.kind is Kind.HEADING:
                self.add_heading(block, units)
            elif block.kind is Kind.TABLE:
                self.add_table(block, units)
            else:
                self.add_prose(units)
        self.close()
        if self.split_tables:
            self.result.notes.append(
                f"Tables split by rows, with caption and header repeated: {self.split_tables}."
            )
        if self.cut_units:
            self.result.notes.append(
                f"Sentences or rows of over {LONGEST_UNIT} tokens, and so cut: {self.cut_units}."
            )
        return self.result

    def add_heading(self, block: Block, units: list[_Unit]) -> None:
        if self.has_body():
            self.close()
        # Headings with no text between them are one title, such as a table's name and its period.
        together = [self.blocks[unit.block] for unit in self.open[-2:]]
        self.add_prose(units)
        self.headings = [*(h for h in self.headings if h.level < block.level or h in together), block]

    def add_prose(self, units: list[_Unit]) -> None:
        # A paragraph that fits a chunk is cut only if the chunk before it would stay nearly empty.
        total = sum(unit.tokens for unit in units)
        if self.size.tokens >= total > self.room() and self.open_tokens >= self.size.tokens / 4:
            self.close()
            self.add(*self.introduction_of(units[0]))
        for unit in units:
            if unit.tokens > self.room() and (self.has_body() or self.room() < self.size.tokens / 2):
                carried = [*self.introduction_of(unit), *self.overlap_before(unit)]
                self.close()
                self.add(*carried)
            self.add(unit)

    def introduction_of(self, unit: _Unit) -> list[_Unit]:
        """An item may mean its opposite without the "You may not:" before its list, so each chunk repeats that."""
        before = unit.block - 1
        is_in_a_list = self.blocks[unit.block].kind is Kind.LIST and before >= 0
        if not (
            is_in_a_list
            and self.blocks[before].kind is Kind.PARAGRAPH
            and self.blocks[before].text.endswith(":")
        ):
            return []
        return self.repeat_of(
            self.units_of(before)[-1:],
            min(LONGEST_CAPTION, self.size.tokens - unit.tokens, self.size.tokens // 4),
        )

    def overlap_before(self, unit: _Unit) -> list[_Unit]:
        room = min(self.size.tokens * self.size.overlap // 100, self.size.tokens - unit.tokens)
        return self.repeat_of([before for before in self.open if before.block == unit.block], room)

    def add_table(self, block: Block, rows: list[_Unit]) -> None:
        if sum(row.tokens for row in rows) <= self.room() and self.page(rows[0]) == self.page(rows[-1]):
            self.add(*rows)
            return
        caption = self.repeat_of(self.open_prose(), LONGEST_CAPTION)
        header = [row for row in rows[: block.header_rows] if row.whole]
        header = header if len(header) == block.header_rows < len(rows) else []
        if self.open_tokens > sum(unit.tokens for unit in caption) and self.room() < self.size.tokens * 0.7:
            self.close()
            self.add(*caption)
        self.add(*header)
        lead = [*caption, *(row._replace(repeated=True) for row in header)]
        # However wide the header, half of each chunk is new rows.
        limit = max(self.size.tokens, sum(unit.tokens for unit in lead) + self.size.tokens // 2)
        before = len(self.result.pieces)
        for index, row in enumerate(rows[len(header) :]):
            if index and (
                self.open_tokens + row.tokens > limit or self.page(row) != self.page(self.open[-1])
            ):
                self.close()
                self.add(*lead)
            self.add(row)
        self.split_tables += len(self.result.pieces) > before

    def open_prose(self) -> list[_Unit]:
        """The text since the last table, where the next table's caption is."""
        tables = [index for index, unit in enumerate(self.open) if self.blocks[unit.block].kind is Kind.TABLE]
        return self.open[tables[-1] + 1 :] if tables else self.open

    @staticmethod
    def repeat_of(units: list[_Unit], room: int) -> list[_Unit]:
        """As many of the last units as fit."""
        repeated: list[_Unit] = []
        for unit in reversed(units):
            room -= unit.tokens
            if room < 0:
                break
            repeated.insert(0, unit._replace(repeated=True))
        return repeated

    def room(self) -> int:
        return self.size.tokens - self.open_tokens

    def has_body(self) -> bool:
        return any(self.blocks[unit.block].kind is not Kind.HEADING for unit in self.open)

    def add(self, *units: _Unit) -> None:
        self.open += units
        self.open_tokens += sum(unit.tokens for unit in units)

    def close(self) -> None:
        if self.open:
            self.result.pieces.append(self.piece())
        self.open, self.open_tokens = [], 0

    def piece(self) -> Piece:
        text, previous = "", None
        parts: list[Part] = []
        for units in self.stretches():
            index, start, end = units[0].block, units[0].start, units[-1].end
            block = self.blocks[index]
            kind = block.kind if units[0].whole or block.kind is not Kind.TABLE else Kind.PARAGRAPH
            if previous is not None:
                text += "\n" if index == previous else BLOCK_SEPARATOR
            header_rows = min(block.header_rows, len(units)) if kind is Kind.TABLE and start == 0 else 0
            offset, repeated = self.offsets[index] + start, all(unit.repeated for unit in units)
            parts.append(Part(kind, len(text), len(text) + end - start, offset, header_rows, repeated))
            text, previous = text + block.text[start:end], index
        own = [unit for unit in self.open if not unit.repeated]
        pages = {self.page(unit, at) for unit in own for at in (unit.start, unit.end - 1)}
        section = SECTION_SEPARATOR.join(heading.text[:LONGEST_HEADING] for heading in self.headings)
        return Piece(section, text, parts, sorted(filter(None, pages)))

    def stretches(self) -> Iterator[list[_Unit]]:
        """Runs of the open units that stand together in the document. Overlap joins the text that follows it."""

        def belonging(unit: _Unit) -> tuple[int, bool, bool]:
            in_table = self.blocks[unit.block].kind is Kind.TABLE
            return unit.block, in_table and unit.repeated, in_table and unit.whole

        return (list(units) for _, units in groupby(self.open, belonging))

    def page(self, unit: _Unit, at: int | None = None) -> int | None:
        """The page of the first word that ends after this offset, or else of the unit's first word."""
        starts, pages = self.word_pages(unit.block)
        if not len(starts):
            return None
        if at is None or at == unit.start:
            return int(pages[min(int(starts.searchsorted(unit.start)), len(pages) - 1)])
        return int(pages[max(int(starts.searchsorted(at, "right")) - 1, 0)])

    def word_pages(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        if index not in self.word_cache:
            words = self.blocks[index].words
            self.word_cache[index] = words["start"].astype(np.int64), words["page"]
        return self.word_cache[index]

    def site(self, unit: _Unit, at: int) -> tuple[object, ...]:
        place = self.blocks[unit.block].place
        return self.page(unit, at), place.member, place.page, place.sheet, place.slide

    def units_of(self, index: int) -> list[_Unit]:
        block, units = self.blocks[index], []
        spans = (
            _lines(block)
            if block.kind in (Kind.TABLE, Kind.CODE, Kind.HEADING)
            else sentence_spans(block.text)
        )
        for start, end in spans:
            text = block.text[start:end]
            tokens = count_tokens(text.partition("\n")[0])
            if tokens <= LONGEST_UNIT:
                units.append(_Unit(index, start, end, tokens))
            else:
                self.cut_units += 1
                for first, last in _cuts(text, self.size.tokens):
                    units.append(
                        _Unit(index, start + first, start + last, count_tokens(text[first:last]), False)
                    )
        return units


def _lines(block: Block) -> Iterator[tuple[int, int]]:
    """A table's ruler stays with the row above it."""
    lines, start = block.text.split("\n"), 0
    if block.kind is Kind.TABLE:
        lines[:2] = ["\n".join(lines[:2])]
    for line in lines:
        if line.strip():
            yield start, start + len(line)
        start += len(line) + 1


def _cuts(text: str, tokens: int) -> Iterator[tuple[int, int]]:
    """Stretches of at most this many tokens, each cut at the best place in its second half."""
    starts = [token.start() for token in TOKEN.finditer(text)]
    start = first = 0
    while first + tokens < len(starts):
        window = starts[first + tokens // 2], starts[first + tokens]
        ends = next(filter(None, ([*place.finditer(text, *window)] for place in _PLACES_TO_CUT)), None)
        cut = ends[-1].end() if ends else window[1]
        yield start, start + len(text[start:cut].rstrip())
        start, first = cut, bisect_left(starts, cut)
    yield start, len(text)


def last_heading(section: str) -> str:
    return section.rpartition(SECTION_SEPARATOR)[2]
