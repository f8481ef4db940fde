"""Stretches of a passage, with their offsets in its document."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from retrieval.passages import Passage


class CellLabels(NamedTuple):
    """What gives a table's cell its meaning."""

    row_label: str
    column: str
    unit: str  # Such as "in millions".


@dataclass(frozen=True)
class Excerpt:
    """A stretch of a passage, found by code."""

    passage: Passage
    start: int  # Offsets in the passage's text.
    end: int
    offset: int  # Where it starts in the document's Markdown.
    cell: CellLabels | None = None

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]


def joined(excerpts: Iterable[Excerpt]) -> Iterator[Excerpt]:
    """Excerpts with nothing but space between them in the document become one."""
    for _, group in groupby(excerpts, lambda each: (each.passage.chunk_id, each.offset - each.start)):
        run, *others = group
        for other in others:
            if (
                run.cell
                or other.cell
                or other.start < run.end
                or run.passage.text[run.end : other.start].strip()
            ):
                yield run
                run = other
            else:
                run = Excerpt(run.passage, run.start, other.end, run.offset)
        yield run
