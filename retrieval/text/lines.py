"""A passage as the sentences and table rows that can be quoted, each with what gives it its meaning."""

import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass

from ingestion.tables.scales import scale_of_cell, scale_stated_in
from ingestion.text.blocks import Kind
from ingestion.text.caveats import STRUCK_OUT
from ingestion.text.chunking import SECTION_SEPARATOR
from ingestion.text.numbers import read_number
from ingestion.text.parts import Part
from ingestion.text.pipe_tables import column_names, parse_rows
from ingestion.text.sentences import CAVEAT, sentence_spans
from retrieval.passages import Passage
from retrieval.text.excerpts import CellLabels, Excerpt

MARKER = re.compile(r"\s*(?:[-*+•] |\(?(?P<number>\d{1,3})[.)] )")  # A bullet, or a step's number.
_LONGEST_CAPTION = 300


@dataclass(frozen=True)
class Line:
    excerpt: Excerpt
    kind: Kind
    starts_block: bool = False
    intro: "Line | None" = None  # The sentence before its list, or its table's caption.
    cells: tuple[Excerpt, ...] = ()  # Of a row: those that hold something, less the one that names it.

    @property
    def passage(self) -> Passage:
        return self.excerpt.passage

    @property
    def starts_row(self) -> bool:
        """Whether it stands at the start of a line of the text, as a list's item does."""
        before = self.passage.text[: self.excerpt.start].rstrip(" \t")
        return not before or before.endswith("\n")

    @property
    def leads_on(self) -> bool:
        """An introduction or a question says nothing without what follows it."""
        return self.excerpt.text.rstrip("*_ ").endswith((":", "?", "：", "？", "؟"))

    @functools.cached_property
    def meaning(self) -> str:
        """As a model should read it: a row with its labels, and nothing that is struck out."""
        if self.cells:
            label = self.cells[0].cell and self.cells[0].cell.row_label
            values = "; ".join(labelled(cell, with_row=False) for cell in self.cells)
            return in_force(f"{label}: {values}" if label else values)
        marker = MARKER.match(self.excerpt.text)
        return in_force(self.excerpt.text[marker.end() if marker else 0 :])


@functools.lru_cache(maxsize=200)
def lines_of(passage: Passage) -> tuple[Line, ...]:
    lines: list[Line] = []
    columns: list[str] = []
    for part in passage.parts:
        before = lines[-1] if lines else None
        # A list or a table that goes on after another keeps that one's introduction.
        intro = before and (before if before.kind is Kind.PARAGRAPH else before.intro)
        if part.kind is Kind.TABLE:
            rows = parse_rows(passage.text, part.start, part.end)
            if part.header_rows:
                columns = column_names(rows[: part.header_rows])
            for index, row in enumerate(rows[part.header_rows :]):
                cells = [_excerpt(passage, part, cell.start, cell.end) for cell in row.cells]
                whole = _excerpt(passage, part, row.start, row.end)
                lines.append(Line(whole, Kind.TABLE, not index, intro, _with_labels(cells, columns, part)))
            columns = columns if part.repeated else []
            continue
        spans = sentence_spans(passage.text[part.start : part.end], passage.language)
        for index, (start, end) in enumerate(spans):
            excerpt = _excerpt(passage, part, part.start + start, part.start + end)
            lines.append(Line(excerpt, part.kind, not index, intro if part.kind is Kind.LIST else None))
    return tuple(line for line in lines if any(map(str.isalnum, line.meaning)))


def headings_of(passage: Passage) -> list[str]:
    """The title and the nearest headings. They often name the subject, which the text takes for granted."""
    names = [passage.title, *passage.section.split(SECTION_SEPARATOR)[-3:]]
    return [in_force(name) for name in dict.fromkeys(names) if name]


def as_prose(texts: Iterable[str]) -> str:
    """The models learned on running text. Lines without a stop make them doubt plain statements."""
    return " ".join(text if re.search(r"[.!?:;,。！？]\W*\Z", text) else f"{text}." for text in texts if text)


def labelled(cell: Excerpt, with_row: bool = True) -> str:
    """Such as "Revenue, 2024: 1,577 in millions"."""
    row_label, column, unit = cell.cell or CellLabels("", "", "")
    labels = ", ".join(filter(None, [row_label if with_row else "", column]))
    return f"{labels}{labels and ': '}{cell.text} {unit}".strip()


def in_force(text: str) -> str:
    if "[" not in text:
        return text
    return " ".join(
        CAVEAT.sub(lambda mark: "" if mark["caveat"] == STRUCK_OUT else mark["text"], text).split()
    )


def _excerpt(passage: Passage, part: Part, start: int, end: int) -> Excerpt:
    return Excerpt(passage, start, end, part.offset + start - part.start)


def _with_labels(cells: list[Excerpt], columns: list[str], part: Part) -> tuple[Excerpt, ...]:
    named = zip(cells, columns if len(columns) == len(cells) else [""] * len(cells), strict=True)
    filled = [(cell, column) for cell, column in named if cell.text]
    if len(filled) < 2:
        return ()
    # A running number before the name is no label.
    label = next((cell for cell, _ in filled[:2] if not read_number(cell.text)), filled[0][0])
    passage = label.passage
    caption = passage.text[max(part.start - _LONGEST_CAPTION, 0) : part.start]
    scale = scale_stated_in(*columns[:1], caption, passage.section, passage.text)
    values = {(cell.text, column): cell for cell, column in filled if cell.text != label.text}
    return tuple(
        Excerpt(passage, cell.start, cell.end, cell.offset, CellLabels(label.text, column, unit))
        for (text, column), cell in values.items()
        for unit in [scale_of_cell(text, label.text, column, scale)]
    )
