"""Answers from whole tables. A question becomes one SQL query, and code words its result."""

from collections.abc import Sequence

from answers.tables.describing import describe
from answers.tables.local import answer_locally
from answers.tables.queries import checked, run
from answers.tables.results import TableAnswer, answer_of
from answers.tables.sources import sources_in
from ingestion.tables.engine import BadQuery
from retrieval.passages import Passage

__all__ = ["BadQuery", "TableAnswer", "answer_locally", "describe", "run_query"]


def run_query(sql: str, passages: Sequence[Passage]) -> TableAnswer:
    """Runs a model's query over the tables that `describe` gives for the same passages."""
    sources = sources_in(passages)
    return answer_of(run(checked(sql, sources), sources, trusted=False))
