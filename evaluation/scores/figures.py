"""Sums trials up. A figure that nothing was measured for is left out, and is never given as zero."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from evaluation.golden.cases import Case
from evaluation.models import Loss
from evaluation.scores.answering import AS_ASKED, UNRERANKED, Outcome, Reply
from evaluation.scores.scoring import DEPTH, TOP
from evaluation.scores.searching import Searched
from evaluation.scores.trials import Trial

Figures = dict[str, Any]


def figures_of(trials: Sequence[Trial]) -> Figures:
    """Those of search at the top, and those of answers under the name of each variant."""
    figures = _search_figures([(trial.case, trial.search) for trial in trials if trial.search])
    for variant in (AS_ASKED, UNRERANKED):
        if replies := [(trial.case, trial.replies[variant]) for trial in trials if variant in trial.replies]:
            figures[variant] = _answer_figures(replies)
    return figures


def _search_figures(searched: list[tuple[Case, Searched]]) -> Figures:
    if not searched:
        return {}
    searches = [search for _, search in searched]
    lost, kinds = Counter(search.lost_in for search in searches), defaultdict(list)
    for case, search in searched:
        if case.kind:
            kinds[case.kind].append(search)
    return {
        **_ranking(searches),
        **_latency(search.seconds for search in searches),
        "lost": {loss.value: lost[loss] for loss in Loss},
        "kinds": {kind: _ranking(group) for kind, group in kinds.items()},
    }


def _ranking(searches: list[Searched]) -> Figures:
    ranks, count = [search.rank for search in searches if search.rank], len(searches)
    return {
        "questions": count,
        **{f"hit@{k}": _share(sum(rank <= k for rank in ranks), count) for k in (1, TOP, DEPTH)},
        f"precision@{TOP}": _share(sum(search.hits_in_top for search in searches), TOP * count),
        f"mrr@{DEPTH}": _share(sum(1 / rank for rank in ranks), count),
    }


def _answer_figures(answered: list[tuple[Case, Reply]]) -> Figures:
    replies, groups = [reply for _, reply in answered], defaultdict(list)
    for case, reply in answered:
        for name in {"answerable" if case.answers else "unanswerable", case.kind} - {""}:
            groups[name].append(reply)
    return {
        "questions": len(replies),
        "groups": {name: _outcomes(group) for name, group in groups.items()},
        **_latency(reply.seconds for reply in replies),
        **_claims(replies),
        "tokens_per_question": round(statistics.mean(reply.tokens for reply in replies)),
        "cost_per_1000": round(1000 * statistics.mean(reply.cost for reply in replies), 4),
    }


def _outcomes(replies: list[Reply]) -> Figures:
    seen = Counter(reply.outcome for reply in replies)
    return {"questions": len(replies)} | {one.value: _share(seen[one], len(replies)) for one in Outcome}


def _claims(replies: list[Reply]) -> Figures:
    shown, removed = sum(r.claims_shown for r in replies), sum(r.claims_removed for r in replies)
    figures: Figures = {"claims_shown": shown}
    if shown + removed:
        figures["removed_by_gate"] = _share(removed, shown + removed)
    if judged := sum(reply.claims_judged for reply in replies):
        figures["claims_judged"] = judged
        figures["unsupported_model_judged"] = _share(sum(r.claims_unsupported for r in replies), judged)
        figures["judging_cost"] = round(sum(reply.judging_cost for reply in replies), 6)
    return figures


def _latency(measured: Iterable[float | None]) -> Figures:
    if not (seconds := sorted(one for one in measured if one is not None)):
        return {}
    median = statistics.median(seconds)
    p95 = max(seconds[int(0.95 * (len(seconds) - 1))], median)  # Of two times, that place has the shorter.
    return {"p50_s": round(median, 3), "p95_s": round(p95, 3)}


def _share(part: float, whole: int) -> float:
    return round(part / whole, 3)
