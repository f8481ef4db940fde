"""A document's lines around a passage, for the answers that run over several chunks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from answers.claims import Claim, Quote
from answers.inquiry import Inquiry
from ingestion.text.blocks import Kind
from ingestion.text.chunking import SECTION_SEPARATOR
from retrieval.lookup import passages_of
from retrieval.passages import Passage

REACH = 25  # Chunks on either side of the one that was found.
_NUMBERED = re.compile(r"(?i)(?:step )?\(?(\d{1,3})(?:[.):]|(?<=step \d)|(?<=step \d\d))(?:\s|$)")
_LINE = re.compile(r"\S.*")


@dataclass(frozen=True)
class Line:
    passage: Passage
    start: int
    text: str
    kind: Kind

    @property
    def section(self) -> str:
        """That of the procedure, where each step has a heading of its own."""
        is_step = self.kind == Kind.HEADING and self.number is not None
        return self.passage.section.rpartition(SECTION_SEPARATOR)[0] if is_step else self.passage.section

    @property
    def number(self) -> int | None:
        return int(match[1]) if (match := _NUMBERED.match(self.text)) else None


def lines_around(found: Passage) -> list[Line]:
    positions = range(found.position - REACH, found.position + REACH + 1)
    return list(_lines(passages_of(found.chunk_set_id, positions)))


def lists_in(lines: list[Line]) -> list[range]:
    groups = groupby(range(len(lines)), lambda index: lines[index].kind == Kind.LIST)
    runs = [list(indexes) for is_list, indexes in groups if is_list]
    return [range(run[0], run[-1] + 1) for run in runs if len(run) > 1]


def show_lines(inquiry: Inquiry, lines: Sequence[Line]) -> None:
    claims = [Claim(line.text, (Quote(line.passage.chunk_id, line.text, line.start),)) for line in lines]
    inquiry.writer.show(inquiry.check(claims, list(dict.fromkeys(line.passage for line in lines))))


def _lines(passages: list[Passage]) -> Iterator[Line]:
    """Each line of the document once, though chunks overlap."""
    reached = 0
    for passage in passages:
        for part in passage.parts:
            unseen = part.start + max(reached - part.offset, 0)
            for line in _LINE.finditer(passage.text, unseen, part.end) if part.kind != Kind.TABLE else ():
                yield Line(passage, line.start(), line[0], part.kind)
            reached = max(reached, part.offset + part.end - part.start)
