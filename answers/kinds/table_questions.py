"""Counts, totals and lists over a table, computed by code over all of its rows."""

from collections.abc import Iterator
from itertools import groupby

from answers.claims import Claim, Operation, Quote, Tally
from answers.gate.calculation import Miscalculation, formatted
from answers.gate.cells import tables_of
from answers.gate.evidence import has_decimal_commas
from answers.gate.tallies import total_of
from answers.inquiry import Inquiry
from answers.kinds.table_queries import Request, Selection, could_answer, request_in, select
from answers.kinds.whole_tables import Row, whole_table
from answers.models import AnswerKind
from retrieval.search import Results

MOST_LISTED = 500
_PASSAGES_TRIED = 4


def compute_over_table(inquiry: Inquiry, results: Results) -> bool:
    if not (request := request_in(results.query)):
        return False
    tables = [
        (p, t) for p in results.passages for t in tables_of(p) if t.rows and could_answer(request, p, t)
    ]
    tried = set()
    for passage, table in tables:
        key = (passage.chunk_set_id, passage.section, tuple(table.columns))
        if key in tried or passage not in results.passages[:_PASSAGES_TRIED]:
            continue
        tried.add(key)
        with inquiry.writer.timed("table"):
            whole = whole_table(passage, table)
            selection = select(request, passage, table, whole.rows)
        if selection and _state(inquiry, request, selection):
            used = {row.passage.chunk_id for row in whole.rows}
            elsewhere = any(p.chunk_id not in used and t.columns == table.columns for p, t in tables)
            if elsewhere or not whole.complete:
                inquiry.writer.notice(
                    f"This may be incomplete. It covers {len(whole.rows):,} rows of one table, and "
                    "more rows like them were not included."
                )
            return True
    return False


def mark_if_incomplete(inquiry: Inquiry, results: Results) -> None:
    """For a list or a count that a drafter gave, having seen only the best passages."""
    request, shown = request_in(results.query), inquiry.writer.shown
    if not (request and shown):
        return
    cells = [excerpt.cell for claim in shown for excerpt in claim.excerpts if excerpt.cell]
    added_up = bool(cells) and any(claim.calculation for claim in shown)
    if request.wants_all or added_up or (request.wants_list and cells):
        inquiry.writer.notice(
            "This may be incomplete. It comes from the best passages, and not from a whole table."
        )


def _state(inquiry: Inquiry, request: Request, selection: Selection) -> bool:
    rows, tally = selection.rows, selection.tally
    cells = [row.cells[tally.column] for row in rows]
    try:
        total = total_of(tally, cells, has_decimal_commas(rows[0].passage))
    except Miscalculation:
        return False
    value = formatted(total.value)
    if tally.operation in (Operation.SUM, Operation.AVERAGE):
        units = {cell.unit for cell in cells if cell.text}
        if len(units) > 1:
            return False
        amount = " ".join(filter(None, [value, total.unit, *units]))
        text = f"The {'total' if tally.operation == Operation.SUM else 'average'} of “{cells[0].column}” is {amount}."
    else:
        text = f"The table has {value} {'matching ' * selection.filtered}{selection.noun}."
    claims = [
        Claim(text, tuple(_quotes(rows)), value, tally=tally),
        *(_items(rows, tally) if request.wants_list else ()),
    ]
    if len(claims) > MOST_LISTED + 1:
        inquiry.writer.notice(
            f"This list is incomplete. It shows the first {MOST_LISTED} of {len(claims) - 1:,}."
        )
    inquiry.writer.answer.kind = AnswerKind.LIST if request.wants_list else AnswerKind.TALLY
    passages = list({row.passage.chunk_id: row.passage for row in rows}.values())
    return bool(inquiry.writer.show(inquiry.check(claims[: MOST_LISTED + 1], passages)))


def _quotes(rows: list[Row]) -> Iterator[Quote]:
    """Rows that follow each other in a chunk make one quote."""
    for _, group in groupby(rows, lambda row: row.passage.chunk_id):
        first, *others = group
        text, (start, end) = first.passage.text, _span(first)
        for row_start, row_end in map(_span, others):
            if row_start != end + 1:
                yield Quote(first.passage.chunk_id, text[start:end], start)
                start = row_start
            end = row_end
        yield Quote(first.passage.chunk_id, text[start:end], start)


def _span(row: Row) -> tuple[int, int]:
    return row.cells[0].start - len("| "), row.cells[-1].end + len(" |")


def _items(rows: list[Row], tally: Tally) -> Iterator[Claim]:
    seen = set()
    for passage, cells in rows:
        cell = cells[tally.column]
        if cell.text and (tally.operation == Operation.ROWS or cell.text.casefold() not in seen):
            seen.add(cell.text.casefold())
            yield Claim(
                cell.text, (Quote(passage.chunk_id, passage.text[cell.start : cell.end], cell.start),)
            )
