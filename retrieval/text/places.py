"""Cuts a passage into the places that could answer: short paragraphs, parts of lists, and table rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from ingestion.text.blocks import FRONT_MATTER_FENCE, Kind
from retrieval.passages import Passage
from retrieval.text.lines import Line, as_prose, headings_of, lines_of

LONGEST = 380  # Characters, unless one sentence has more.
SHORTEST = 120  # A shorter paragraph shares its place with the next.


@dataclass(frozen=True)
class Place:
    lines: tuple[Line, ...]

    @property
    def passage(self) -> Passage:
        return self.lines[0].passage

    @property
    def is_row(self) -> bool:
        return self.lines[0].kind is Kind.TABLE

    @property
    def introduced(self) -> tuple[Line, ...]:
        """An item never stands without the sentence that introduces its list."""
        intro = self.lines[0].intro
        return (intro, *self.lines) if intro and intro.leads_on and not self.is_row else self.lines

    @property
    def heading(self) -> str:
        return as_prose(headings_of(self.passage))

    @property
    def prose(self) -> str:
        """As the models read it."""
        return as_prose([self.heading, *(line.meaning for line in self.introduced)])

    @property
    def size(self) -> int:
        return size_of(self.introduced)


def places_in(passage: Passage) -> Iterator[Place]:
    start = _end_of_front_matter(passage)
    lines = (line for line in lines_of(passage) if line.excerpt.start >= start)
    for kind, group in groupby(lines, lambda line: line.kind in (Kind.TABLE, Kind.HEADING) and line.kind):
        if kind is Kind.TABLE:
            yield from (Place((row,)) for row in group if row.cells)
        elif kind is not Kind.HEADING:
            yield from (Place(run) for run in _runs(list(group)) if not all(line.leads_on for line in run))


def size_of(lines: tuple[Line, ...] | list[Line]) -> int:
    return sum(len(line.excerpt.text) + 1 for line in lines)


def _end_of_front_matter(passage: Passage) -> int:
    """It repeats the title, so it looks relevant to every question on the page's subject, and answers none."""
    first = passage.parts[0]
    lines = passage.text[first.start : first.end].split("\n")
    return first.end if first.kind is Kind.CODE and lines[0] == lines[-1] == FRONT_MATTER_FENCE else 0


def _runs(lines: list[Line]) -> Iterator[tuple[Line, ...]]:
    run: list[Line] = []
    for index, line in enumerate(lines):
        # What leads on goes with the line after it, so there has to be room for both.
        needed = size_of(lines[index : index + 1 + line.leads_on])
        may_end = run and not run[-1].leads_on
        is_new_subject = line.starts_block and line.kind is not Kind.LIST and size_of(run) >= SHORTEST
        is_new_question = line.starts_row and line.excerpt.text.endswith("?")
        if may_end and (is_new_subject or is_new_question or size_of(run) + needed > LONGEST):
            yield tuple(run)
            run = []
        run.append(line)
        if size_of(run) > 2 * LONGEST:  # Such as a long list of questions.
            yield tuple(run)
            run = []
    if run:
        yield tuple(run)
