"""Fits the weights of fusion and reranking, writes them, and scores both halves of each set.

[BENCHMARK_DATA_DIR=FOLDER] python -m benchmarks.fitting.search SHARED [--sets wiki ...] [--score-only]
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks.in_process import database  # isort: skip - it sets Django up
from benchmarks.fitting.cases import Case, cases_of, holds_evidence, save
from benchmarks.shared import QUESTION_SETS, RENAMED, Shared, argument_parser, print_header, print_row
from retrieval.ideas import ALL_IDEAS, Idea
from retrieval.passages import Passage
from retrieval.ranking import fusion, rerank
from retrieval.ranking.first_stage import GLANCED_AT
from retrieval.search import search

PENALTY = 0.0003  # On the squares of the weights.
LOGITS_A_POINT = 10  # The fixed bonuses and penalties go by this scale.
# The weights also choose the candidates, so the fit has to see those that they would leave out.
WIDE_LIMIT = GLANCED_AT // 2
FEWEST_FOR_A_FULL_SAY = 60  # Questions. A smaller set counts less than the others.

Signals = Mapping[Passage, ArrayLike]


def fit_fusion(shared: Shared, cases: list[Case]) -> None:
    def signals_of(case: Case) -> Signals:
        return search(
            case.scope, case.question["question"], WIDE_LIMIT, ALL_IDEAS - {Idea.RERANK}
        ).trace.signals

    weights = likeliest_weights(shared, cases, signals_of) / LOGITS_A_POINT
    fusion.WEIGHTS.update(zip(fusion.Signals._fields, weights.round(3).tolist(), strict=True))


def fit_reranking(shared: Shared, cases: list[Case]) -> None:
    def signals_of(case: Case) -> Signals:
        found = search(case.scope, case.question["question"], rerank.PASSAGES, ALL_IDEAS - {Idea.VARIETY})
        fused = found.trace.rankings["fused"]
        return {each: (fused[each.key], each.score - fused[each.key]) for each in found.passages}

    rerank.WEIGHTS["logit"] = 1
    of_fusion, of_logit = likeliest_weights(shared, cases, signals_of)
    rerank.WEIGHTS["logit"] = round(float(of_logit / of_fusion), 3)


def likeliest_weights(shared: Shared, cases: list[Case], signals_of: Callable[[Case], Signals]) -> np.ndarray:
    """Those that make the evidence as likely as it can be, under a softmax over each question's candidates."""
    lists, sizes = [], Counter(case.group for case in cases)
    for case in cases:
        found = signals_of(case)
        hits = np.array([holds_evidence(shared, case, passage) for passage in found])
        if hits.any():
            share = 1 / max(sizes[case.group], FEWEST_FOR_A_FULL_SAY) / len(sizes)
            lists.append((np.array([*found.values()]), hits, share))

    def loss_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        loss, slope = PENALTY * weights @ weights, 2 * PENALTY * weights
        for signals, hits, share in lists:
            for rows, factor in ((signals, share), (signals[hits], -share)):
                loss += factor * np.logaddexp.reduce(rows @ weights)
                slope += factor * softmax(rows @ weights) @ rows
        return loss, slope

    count = lists[0][0].shape[1]
    return minimize(loss_and_slope, np.ones(count), jac=True, bounds=[(0.1, None)] * count).x


def ranks(shared: Shared, cases: list[Case]) -> dict[tuple[str, bool], list[int | None]]:
    found = defaultdict(list)
    for case in cases:
        passages = search(case.scope, case.question["question"]).passages
        rank = shared.tool("metrics").first_hit(case.question, list(map(vars, passages)))
        found[case.group, case.is_held_back].append(rank)
    return found


def main() -> None:
    parser = argument_parser(__doc__)
    sets = [name for name in QUESTION_SETS if name != RENAMED]
    parser.add_argument("--sets", nargs="+", choices=sets, default=sets)
    parser.add_argument("--most", type=int, default=1000, help="questions of each file")
    parser.add_argument("--score-only", action="store_true")
    arguments = parser.parse_args()
    shared = arguments.shared
    with database() as user:
        every = cases_of(shared, user, arguments.sets, arguments.most)
        # A follow-up's evidence cannot be found from its own words.
        cases = [case for case in every if case.question["evidence"] and not case.question.get("earlier")]
        if not arguments.score_only:
            fitted = [case for case in cases if not case.is_held_back]
            fit_fusion(shared, fitted)
            fit_reranking(shared, fitted)
            save(fusion)
            save(rerank)
        print_header("Set", "Held back", "Questions", "Hit@1", "Hit@5", "Hit@10", "MRR@10")
        for key, own in sorted(ranks(shared, cases).items()):
            print_row([*key, *shared.tool("metrics").ranking_figures(own).values()])


if __name__ == "__main__":
    main()
