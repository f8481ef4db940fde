"""Joins a table that spans many chunks."""

from dataclasses import dataclass
from typing import NamedTuple

from answers.gate.cells import Table, TableCell, tables_of
from ingestion.text.blocks import Kind
from retrieval.lookup import passages_of
from retrieval.passages import Passage

_REACHES = (4, 100, 1500)  # Chunks on either side. Most tables end within the first.


class Row(NamedTuple):
    passage: Passage
    cells: list[TableCell]


class _Piece(NamedTuple):
    passage: Passage
    table: Table


@dataclass(frozen=True)
class WholeTable:
    columns: list[str]
    rows: list[Row]
    complete: bool  # False if it was too long to load, or a table like it stands apart from it.


def whole_table(passage: Passage, table: Table) -> WholeTable:
    for reach in _REACHES:
        around = passages_of(
            passage.chunk_set_id, range(passage.position - reach, passage.position + reach + 1)
        )
        runs = _runs(around or [passage])
        run = next(run for run in runs if any(p.chunk_id == passage.chunk_id and t == table for p, t in run))
        cut = reach in (
            passage.position - run[0].passage.position,
            run[-1].passage.position - passage.position,
        )
        if not cut:
            break
    index = runs.index(run)
    alike = any(other[0].table.columns == table.columns for other in runs if other is not run)
    # On its next page, a table may go on without its header.
    goes_on = any(
        len(other[0].table.columns) == len(table.columns) and _touch(run[-1], other[0])
        for other in runs[index + 1 : index + 2]
    )
    rows = [Row(piece.passage, cells) for piece in run for cells in piece.table.rows]
    return WholeTable(table.columns, rows, not (cut or alike or goes_on))


def _runs(passages: list[Passage]) -> list[list[_Piece]]:
    runs: list[list[_Piece]] = []
    for piece in (
        _Piece(passage, table) for passage in passages for table in tables_of(passage) if table.rows
    ):
        if runs and runs[-1][-1].table.columns == piece.table.columns and _touch(runs[-1][-1], piece):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return runs


def _touch(before: _Piece, after: _Piece) -> bool:
    """Whether the second starts a chunk, and the first ends the chunk before it, with no new text between."""
    start, end = after.table.rows[0][0].start, before.table.rows[-1][-1].end
    between = [part for part in after.passage.parts if part.end <= start and not part.repeated]
    between += [part for part in before.passage.parts if part.start > end]
    return after.passage.position == before.passage.position + 1 and all(
        p.kind == Kind.TABLE for p in between
    )
