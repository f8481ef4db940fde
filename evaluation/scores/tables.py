"""Figures as tables, which the admin and the command both show."""

from collections.abc import Mapping
from dataclasses import dataclass

from evaluation.models import Loss
from evaluation.scores.answering import AS_ASKED, UNRERANKED, Outcome
from evaluation.scores.comparing import Comparison
from evaluation.scores.figures import Figures
from evaluation.scores.trials import Trial

Column = dict[str, float]  # By the label of its row.

_SEARCH = {
    "questions": "Questions with evidence",
    "hit@1": "hit@1",
    "hit@5": "hit@5",
    "hit@10": "hit@10",
    "precision@5": "precision@5",
    "mrr@10": "MRR@10",
    "p50_s": "p50, seconds",
    "p95_s": "p95, seconds",
}
_ANSWERS = {
    "claims_shown": "Claims shown",
    "removed_by_gate": "Share of claims that the gate removed",
    "claims_judged": "Claims that the LLM judged",
    "unsupported_model_judged": "Share unsupported (model-judged)",
    "p50_s": "p50, seconds",
    "p95_s": "p95, seconds",
    "tokens_per_question": "Tokens per question",
    "cost_per_1000": "Cost per 1,000 questions",
    "judging_cost": "Cost of judging this run",
}


@dataclass(frozen=True)
class FigureTable:
    header: list[str]
    rows: list[list[str]]

    def __str__(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join(
            "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
            for label, *cells in lines
        )


def run_tables(figures: Figures) -> list[FigureTable]:
    variants = (
        {"With reranking": AS_ASKED, "Without": UNRERANKED} if UNRERANKED in figures else {"": AS_ASKED}
    )
    tables = [
        _table("Search", {"": _search(figures)}),
        _table("Answers", {name: _answers(figures.get(key, {})) for name, key in variants.items()}),
    ]
    return [table for table in tables if table.rows]


def comparison_tables(comparison: Comparison) -> list[FigureTable]:
    sides = {"Before": comparison.before, "After": comparison.after}
    tables = [_table("Search", {name: _search(figures) for name, figures in sides.items()})]
    for title, key in (("Answers", AS_ASKED), ("Answers without reranking", UNRERANKED)):
        columns = {name: _answers(figures.get(key, {})) for name, figures in sides.items()}
        tables.append(_table(title, columns))
    return [table for table in tables if table.rows]


def verdict(trial: Trial) -> str:
    """Such as "rank 7, lost in rerank, declined"."""
    search, words = trial.search, []
    if search:
        words.append(
            "search failed" if search.error else f"rank {search.rank}" if search.rank else "not found"
        )
        words += [f"lost in {search.lost_in}"] * bool(search.lost_in)
    if reply := trial.replies.get(AS_ASKED):
        words.append(f"answer {reply.outcome}")
    return ", ".join(words) or "not scored"


def _table(title: str, columns: Mapping[str, Column]) -> FigureTable:
    labels = dict.fromkeys(label for column in columns.values() for label in column)
    rows = [[label, *(_cell(column.get(label)) for column in columns.values())] for label in labels]
    return FigureTable([title, *columns], rows)


def _cell(value: float | None) -> str:
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:,.3f}"


def _search(figures: Figures) -> Column:
    column = {label: figures[key] for key, label in _SEARCH.items() if key in figures}
    column |= {f"Misses lost in {loss}": figures["lost"][loss] for loss in Loss.values if "lost" in figures}
    for kind, own in sorted(figures.get("kinds", {}).items()):
        column |= {f"{kind}: questions": own["questions"], f"{kind}: hit@5": own["hit@5"]}
        column[f"{kind}: MRR@10"] = own["mrr@10"]
    return column


def _answers(figures: Figures) -> Column:
    column: Column = {}
    groups = figures.get("groups", {})
    for name in sorted(groups, key=lambda name: (name not in ("answerable", "unanswerable"), name)):
        group = groups[name]
        impossible = {Outcome.RIGHT} if name == "unanswerable" else set()
        shown = [
            one for one in Outcome if one not in impossible and (one is not Outcome.FAILED or group[one])
        ]
        column |= {f"{name}: {key}": group[key] for key in ("questions", *shown)}
    return column | {label: figures[key] for key, label in _ANSWERS.items() if key in figures}
