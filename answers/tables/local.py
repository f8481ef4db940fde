"""Answers a question from tables without an LLM, declines it, or leaves it to the prose."""

import re
from collections.abc import Sequence
from dataclasses import replace

from answers.tables.cells import best_cells, change_between_years
from answers.tables.planning import queries_for
from answers.tables.queries import parsed, run
from answers.tables.results import TableAnswer, answer_of
from answers.tables.sources import sources_in
from answers.tables.understanding import Request
from ingestion.tables.table import ColumnType
from retrieval.passages import Passage

MOST_RIVALS = 3
PASSAGES_TRIED = 5  # For a query. A row that is named in full is looked for in all.
LONGEST_QUESTION = 400  # Characters. A longer one is never wholly accounted for.
PROSE_CELL = 80  # Characters. A sheet of such cells, as of questions and replies, is read as text.
_ASKS_FOR_A_SUM = re.compile(r"(?i)\b(?:total of|sum|combined|together)\b")
SEVERAL = "More than one table or row fits the question, so each is given."
TOO_MANY = "Several tables or rows fit the question. Say which you mean."
NOT_UNDERSTOOD = "Not every part of the question could be matched to the table. Try the names of its columns."
UNCLEAR_DATES = "The table's dates can be read with the day or the month first. Write them as YYYY-MM-DD."


def answer_locally(question: str, passages: Sequence[Passage]) -> TableAnswer | None:
    """None if this is no question for a table."""
    if len(question) > LONGEST_QUESTION or not (sources := sources_in(passages, only_alike=True)):
        return None
    requests = [
        Request(question, source) for source in sources if source.passage in passages[:PASSAGES_TRIED]
    ]
    planned = {request: queries for request in requests if (queries := queries_for(request))}
    # In a report, "total sales" is a row's name before it is a sum.
    cells = [] if any(request.table.is_sheet for request in planned) else best_cells(question, sources)
    if len(cells) > MOST_RIVALS:
        return TableAnswer(notices=[TOO_MANY])
    summed = _ASKS_FOR_A_SUM.search(question)
    if summed and any(summed[0].split()[0].lower() not in cell.label.lower() for cell in cells):
        return TableAnswer(notices=[NOT_UNDERSTOOD])
    if cells:
        return TableAnswer([cell.claim(len(cells) > 1) for cell in cells], [SEVERAL] * (len(cells) > 1))
    if planned:
        return _computed(planned)
    if (change := change_between_years(question, sources)) is not None:
        return TableAnswer(change, [TOO_MANY] * (not change))
    return _declined(requests[0]) if requests and _would_mislead(requests[0], passages) else None


def _computed(planned: dict[Request, list[str]]) -> TableAnswer:
    requests = [request for request in planned if len(request.rows)] or list(planned)[:1]
    if len(requests) > MOST_RIVALS:
        return TableAnswer([], [TOO_MANY], [each.source.as_passage(each.rows) for each in requests])
    whole = TableAnswer(notices=[SEVERAL] * (len(requests) > 1))
    for request in requests:
        for number, sql in enumerate(planned[request]):
            answer = answer_of(run(parsed(sql), [request.source], trusted=True), with_title=len(requests) > 1)
            whole.claims += [
                replace(claim, table=None, calculation="") if number else claim for claim in answer.claims
            ]
            whole.notices += answer.notices
            whole.nearest += answer.nearest
    return whole


def _would_mislead(request: Request, passages: Sequence[Passage]) -> bool:
    """Whether the best passage is this table, and one of its rows would be a wrong answer."""
    table, best = request.table, passages[0]
    if request.source.passage != best or any(not p.has_table and (p.relevance or 0) > 0 for p in passages):
        return False
    if (
        request.operations
        and request.mentions
        and len(request.rows) > 1
        and (table.is_sheet or not best.sentences)
    ):
        return True
    texts = (column.texts[:50] for column in table.columns if column.type == ColumnType.TEXT)
    is_prose = any(sum(map(len, each)) > PROSE_CELL * len(each) for each in texts)
    return table.is_sheet and not is_prose and best.language in ("en", "")


def _declined(request: Request) -> TableAnswer:
    unclear = any(column.unclear_dates for column in request.table.columns)
    nearest = [request.source.as_passage(request.rows)] if request.conditions and len(request.rows) else []
    return TableAnswer([], [NOT_UNDERSTOOD, *[UNCLEAR_DATES] * unclear], nearest)
