"""Fits the weights and thresholds of the local drafter, writes them, and scores them.

[BENCHMARK_DATA_DIR=FOLDER] python -m benchmarks.fitting.answers SHARED [--sets wiki ...] [--held-back]
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from benchmarks.in_process import database  # isort: skip - it sets Django up
from answers import tables
from answers.claims import Claim, Passed
from answers.drafters.local import scoring
from answers.drafters.local.drafter import from_places, rankings_for
from answers.drafters.local.scoring import Candidate
from answers.understanding.findings import Findings, find, find_by_part
from answers.understanding.inquiry import Inquiry, understand
from benchmarks.fitting.cases import Case, cases_of, save
from benchmarks.shared import QUESTION_SETS, RENAMED, Shared, argument_parser, print_header, print_row

PENALTY = 1.2  # On the squares of the weights, with each signal scaled to a deviation of 1.
# These signals can only speak against a place, and the others, but for `formal`, only for it.
AGAINST = {
    *("rarest_missing", "missing_name", "missing_figure", "missing_modifier"),
    *("row", "formal_length", "usual_cosine"),
}
UNANSWERABLE = 0.3  # What a set's questions without an answer count, beside 1 for all of it.
# By set and kind of question: the least share that should be answered rightly, and the most wrongly.
GOALS = {
    ("everyday", "answerable"): (0.7, 0.11),
    ("everyday", "unanswerable"): (0, 0.18),
    ("handbooks", "answerable"): (0.7, 0.11),
    ("handbooks", "unanswerable"): (0, 0.18),
    ("works", "answerable"): (0.4, 0.1),
    ("works", "unanswerable"): (0, 0.2),
    ("notices", "answerable"): (0.75, 0.1),
    ("notices", "unanswerable"): (0, 0.16),
    ("conversations", "answerable"): (0.55, 0.3),
    ("conversations", "unanswerable"): (0, 0.25),
    ("wiki", "answerable"): (0.78, 0.06),
    ("wiki", "near-miss"): (0, 0.3),
    ("wiki", "off-topic"): (0, 0.03),
    ("reports", "answerable"): (0.25, 0.12),
    ("filings", "answerable"): (0, 0.08),
    ("languages", "answerable"): (0.9, 0.1),
}
RIGHT, WRONG = 0.3, 0.45  # What any such answer counts. One that decides a goal counts 1 more.
THRESHOLDS = np.arange(-1.5, 1.3, 0.25)
CHOICES = {
    **{("least", name): THRESHOLDS for name in ("casual", "formal")},
    # One of two or three words, which the sets have few of, never scores much higher.
    ("least", "follow_up"): THRESHOLDS[THRESHOLDS <= 0.25],
    # Its questions without an answer are far from any, so they would let the threshold sink too low.
    ("least", "multilingual"): (0, 0.5, 1),
    ("choice", "adds"): (-3, -2),
    ("choice", "as_likely"): (2, 3, 4),
    ("choice", "nearly"): (0, 0.5, 1, 1.5),
    ("choice", "surer"): (6, 8),
}

Rankings = list[list[Candidate]]


class Asked(NamedTuple):
    case: Case
    inquiry: Inquiry
    findings: Findings
    computed: list[Passed] | None  # From a table, which leaves the places no say.


def asked_of(case: Case) -> Asked:
    inquiry = understand(case.question["question"], case.scope, case.question.get("earlier", ()))
    findings = find(inquiry)
    table = tables.answer_locally(findings.alone.query, findings.passages)
    return Asked(
        case, inquiry, findings, table.claims if table and (table.claims or not inquiry.turns) else None
    )


def with_evidence_gone(cases: Iterable[Case]) -> list[Case]:
    """The sets in other languages have no question without an answer, so some are asked without their article."""
    return [
        case._replace(question=case.question | {"answers": [], "evidence": []}, scope=case.scope.only(others))
        for case in list(cases)
        if case.group == "languages" and len(case.question["question"]) % 3 == 0
        for names in [[evidence["document"] for evidence in case.question["evidence"]]]
        for others in [case.scope.documents.exclude(name__in=names).values_list("id", flat=True)]
    ]


def shares_of(cases: list[Case]) -> list[float]:
    """Each set counts the same, however many questions of each kind it has."""
    kinds = [(case.group, bool(case.question["evidence"])) for case in cases]
    sizes = Counter(kinds)
    shares = [(1 - UNANSWERABLE if kind[1] else UNANSWERABLE) / sizes[kind] for kind in kinds]
    return [share / sum(shares) for share in shares]


def answers_it(shared: Shared, question: dict, candidate: Candidate) -> bool:
    metrics, passage = shared.tool("metrics"), candidate.place.passage
    text = " ".join(line.meaning for line in candidate.place.introduced)
    if "shows" in question:
        parts = [part for each in question["shows"] for part in ([each] if isinstance(each, str) else each)]
        return any(metrics.squeeze(part) in metrics.squeeze(text) for part in parts)
    if passage.document not in {evidence["document"] for evidence in question["evidence"]}:
        return False
    if "reference" in question:
        return metrics.overlap(question["reference"], text) >= 0.2
    return any(metrics.contains(text, gold) for gold in question["answers"])


def fit_stage(shared: Shared, stage: str, asked: list[Asked], ranked: Callable[..., list[Candidate]]) -> None:
    """A softmax over each question's places and "none of them", whose logit is 0."""
    found = [
        (each.case, ranked(each.findings, each.findings.passages))
        for each in asked
        if each.computed is None
        and len(find_by_part(each.inquiry, each.findings)) == 1  # The labels do not say which part is which.
    ]
    found = [(case, own) for case, own in found if own and own[0].stage == stage]
    if not found:
        return
    names = list(found[0][1][0].signals)
    tables_ = [np.array([[each.signals[name] for name in names] for each in own], float) for _, own in found]
    hits = [np.array([answers_it(shared, case.question, each) for each in own]) for case, own in found]
    shares = shares_of([case for case, _ in found])
    mean, deviation = np.vstack(tables_).mean(axis=0), np.vstack(tables_).std(axis=0).clip(0.1)

    def loss(weights: np.ndarray) -> float:
        total = PENALTY / len(found) * weights[1:] @ weights[1:]
        for table, hit, share in zip(tables_, hits, shares, strict=True):
            logits = weights[0] + (table - mean) / deviation @ weights[1:]
            total += share * (logsumexp([0, *logits]) - (logsumexp(logits[hit]) if hit.any() else 0))
        return total

    signs = ((None, 0) if name in AGAINST else (None if name == "formal" else 0, None) for name in names)
    bounds = [(None, None), *signs]
    bias, *scaled = minimize(loss, np.zeros(len(bounds)), bounds=bounds).x
    weights = np.array(scaled) / deviation
    fitted = {"bias": bias - weights @ mean} | dict(zip(names, weights, strict=True))
    scoring.WEIGHTS[stage] = {name: round(float(weight), 3) for name, weight in fitted.items()}


def outcome(shared: Shared, asked: Asked, rankings: Rankings) -> str:
    draft = (
        from_places(asked.inquiry, asked.findings, asked.findings.passages, rankings)
        if asked.computed is None
        else asked.computed
    )
    claims = [each for each in draft if isinstance(each, Claim | Passed)]
    quotes = [
        quote for c in claims for quote in (c.excerpts if isinstance(c, Passed) else [c.quote]) if quote
    ]
    reply = {
        "status": "answered" if claims else "not_found",
        "answer": " [1] ".join(claim.text for claim in claims),
        "citations": [{"quote": quote.text, "document_id": quote.passage.document} for quote in quotes],
    }
    names = {quote.passage.document: quote.passage.document for quote in quotes}
    return shared.tool("score").outcome_of(asked.case.question, reply, names)


def with_candidates(asked: list[Asked]) -> list[tuple[Asked, Rankings]]:
    return [
        (
            each,
            rankings_for(each.inquiry, each.findings, each.findings.passages)
            if each.computed is None
            else [],
        )
        for each in asked
    ]


def worth(outcomes: list[str], least_right: float, most_wrong: float) -> float:
    """A larger set is surer, and so counts more."""
    right, wrong, size = outcomes.count("right"), outcomes.count("wrong"), len(outcomes)
    shortfall = max(least_right * size - right, 0) + max(wrong - most_wrong * size, 0)
    return (RIGHT * right - WRONG * wrong - shortfall) / size**0.5


def fit_choices(shared: Shared, asked: list[Asked]) -> None:
    """Takes the values that fall least short of the goals."""
    ranked = with_candidates(asked)

    def gain(section: str, name: str, value: float) -> float:
        scoring.WEIGHTS[section][name] = float(value)
        outcomes = outcomes_of(shared, ranked)
        return sum(worth(outcomes[key], *goal) for key, goal in GOALS.items() if key in outcomes)

    for _, (key, values) in product(range(2), CHOICES.items()):
        gains = [gain(*key, value) for value in values]
        # Each value counts with its neighbours, so that no lucky question decides.
        smoothed = np.convolve(np.pad(gains, 1, "edge"), [1, 2, 1], "valid")
        gain(*key, values[smoothed.argmax()])


def outcomes_of(shared: Shared, ranked: list[tuple[Asked, Rankings]]) -> dict[tuple[str, str], list[str]]:
    outcomes = defaultdict(list)
    for each, candidates in ranked:
        question = each.case.question
        kind = "answerable" if question["evidence"] else question.get("kind", "unanswerable")
        outcomes[each.case.group, kind].append(outcome(shared, each, candidates))
    return outcomes


def report(shared: Shared, asked: list[Asked]) -> None:
    outcomes = outcomes_of(shared, with_candidates(asked))
    print_header("Set", "Kind", "Questions", "Right", "Wrong", "Declined")
    for key, own in sorted(outcomes.items()):
        print_row([*key, len(own), *(own.count(name) / len(own) for name in ("right", "wrong", "declined"))])


def main() -> None:
    parser = argument_parser(__doc__)
    sets = [name for name in QUESTION_SETS if name != RENAMED]
    parser.add_argument("--sets", nargs="+", choices=sets, default=sets)
    parser.add_argument("--most", type=int, default=1000, help="questions of each file")
    parser.add_argument("--held-back", action="store_true", help="fit nothing, and score the other half")
    arguments = parser.parse_args()
    shared = arguments.shared
    with database() as user:
        every = cases_of(shared, user, arguments.sets, arguments.most)
        cases = [case for case in every if case.is_held_back == arguments.held_back]
        asked = [asked_of(case) for case in [*cases, *with_evidence_gone(cases)]]
        if not arguments.held_back:
            fit_stage(shared, "unread", asked, scoring.unread_candidates)
            fit_stage(shared, "multilingual", asked, scoring.unread_candidates)
            fit_stage(shared, "read", asked, scoring.candidates_for)
            fit_choices(shared, asked)
            save(scoring)
        report(shared, asked)


if __name__ == "__main__":
    main()
