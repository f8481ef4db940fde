"""Counts and adds up one column of quoted table rows."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from answers.claims import Operation, Tally
from answers.gate.calculation import Miscalculation, formatted
from answers.gate.cells import TableCell, tables_of
from answers.gate.evidence import has_decimal_commas
from answers.gate.figures import Figure, mentions_in
from answers.gate.verdicts import Excerpt


class Total(NamedTuple):
    value: Decimal
    unit: str  # That the cells share, or "".
    shown: str


def figure_in(cell: TableCell, decimal_comma: bool) -> Figure | None:
    """The cell's number, if it holds just that."""
    mentions = mentions_in(cell.text, "", decimal_comma)
    alone = len(mentions.figures) == 1 and not (mentions.dates or mentions.identifiers)
    return mentions.figures[0] if alone and not any(map(str.isalpha, mentions.words)) else None


def signed(figure: Figure) -> Decimal:
    return -figure.magnitude if figure.negative or figure.bracketed else figure.magnitude


def total_of(tally: Tally, cells: Sequence[TableCell], decimal_comma: bool) -> Total:
    filled = [cell for cell in cells if cell.text]
    if not filled:
        raise Miscalculation
    column = f"“{filled[0].column}”"
    if tally.operation == Operation.ROWS:
        return Total(Decimal(len(cells)), "", f"count of rows = {len(cells):,}")
    if tally.operation == Operation.COUNT:
        count = len({cell.text.casefold() for cell in filled})
        return Total(
            Decimal(count), "", f"different values under {column} in {len(filled):,} rows = {count:,}"
        )
    figures = [figure for cell in filled if (figure := figure_in(cell, decimal_comma))]
    units = {figure.unit for figure in figures} - {""}
    if len(figures) < len(filled) or len(units) > 1:
        raise Miscalculation
    value = sum(map(signed, figures), Decimal(0)) / (
        len(figures) if tally.operation == Operation.AVERAGE else 1
    )
    shown = f"{tally.operation} of {column} over {len(figures):,} rows = {formatted(value)}"
    return Total(value, units.pop() if units else "", shown)


def redo_tally(tally: Tally, excerpts: Sequence[Excerpt]) -> Total:
    cells = list(dict(_quoted_cells(tally.column, excerpts)).values())
    return total_of(tally, cells, has_decimal_commas(excerpts[0].passage))


def _quoted_cells(column: int, excerpts: Sequence[Excerpt]) -> Iterator[tuple[tuple[int, int], TableCell]]:
    """Each with its place in its document, so that a row that is quoted twice counts once."""
    for _, group in groupby(excerpts, lambda excerpt: excerpt.passage.chunk_id):
        same_passage = list(group)
        passage = same_passage[0].passage
        cells = [row[column] for table in tables_of(passage) for row in table.rows if column < len(row)]
        for excerpt in same_passage:
            for cell in cells:
                if excerpt.start <= cell.start and cell.end <= excerpt.end:
                    yield (passage.chunk_set_id, excerpt.offset + cell.start - excerpt.start), cell
