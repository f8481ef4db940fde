"""Sets two runs side by side, on the questions that both asked and expected the same of."""

from collections import defaultdict, deque
from enum import StrEnum

import pydantic

from evaluation.models import Run, RunStatus
from evaluation.scores.answering import AS_ASKED, Outcome
from evaluation.scores.figures import Figures, figures_of
from evaluation.scores.scoring import DEPTH
from evaluation.scores.trials import Trial, trials_of
from foundation.errors import Conflict

_SETTINGS = {
    "chunking": "Chunking",
    "embedder": "Embedder",
    "reranker": "Reranker",
    "documents": "Documents",
    "documents_not_ready": "Documents failed or not ready",
}


class Change(StrEnum):
    """In the order in which they are listed."""

    WORSE = "worse"
    MIXED = "mixed"  # Search went one way, and the answer the other.
    BETTER = "better"
    SAME = "same"


class Pair(pydantic.BaseModel):
    change: Change
    before: Trial
    after: Trial

    @property
    def sides(self) -> tuple[Trial, Trial]:
        return self.before, self.after


class Difference(pydantic.BaseModel):
    setting: str
    before: str
    after: str


class Comparison(pydantic.BaseModel):
    differences: list[Difference]  # In how the two were set up.
    before: Figures  # Of the paired questions alone.
    after: Figures
    changes: dict[Change, int]
    only_before: int
    only_after: int
    pairs: list[Pair]


def compare(before: Run, after: Run) -> Comparison:
    if before.collection_id != after.collection_id:
        raise Conflict("These runs are of different collections. Choose two of the same.")
    if {before.status, after.status} != {RunStatus.DONE}:
        raise Conflict("Only runs that are done can be compared.")
    earlier, later = trials_of(before), trials_of(after)
    pairs = _pairs(earlier, later)
    return Comparison(
        differences=_differences(before, after),
        before=figures_of([pair.before for pair in pairs]),
        after=figures_of([pair.after for pair in pairs]),
        changes={change: sum(pair.change is change for pair in pairs) for change in Change},
        only_before=len(earlier) - len(pairs),
        only_after=len(later) - len(pairs),
        pairs=sorted(pairs, key=lambda pair: list(Change).index(pair.change)),
    )


def run_before(run: Run) -> Run | None:
    return run.collection.runs.filter(status=RunStatus.DONE, created_at__lt=run.created_at).first()


def _differences(before: Run, after: Run) -> list[Difference]:
    first, second = _settings(before), _settings(after)
    return [
        Difference(setting=name, before=first[name], after=second[name])
        for name in first
        if first[name] != second[name]
    ]


def _settings(run: Run) -> dict[str, str]:
    recorded = {label: str(run.setup.get(key, "not recorded")) for key, label in _SETTINGS.items()}
    return recorded | {
        "LLM": run.setup.get("llm", "none"),
        "Switched off": ", ".join(run.without) or "nothing",
    }


def _pairs(earlier: list[Trial], later: list[Trial]) -> list[Pair]:
    waiting: dict[str, deque[Trial]] = defaultdict(deque)
    for trial in earlier:
        waiting[trial.case.fingerprint].append(trial)
    pairs = []
    for after in later:
        if same := waiting[after.case.fingerprint]:
            before = same.popleft()
            pairs.append(Pair(change=_change(before, after), before=before, after=after))
    return pairs


def _change(before: Trial, after: Trial) -> Change:
    steps = []
    if before.search and after.search:
        steps.append((before.search.rank or DEPTH + 1) - (after.search.rank or DEPTH + 1))
    if AS_ASKED in before.replies and AS_ASKED in after.replies:
        steps.append(_worth(after) - _worth(before))
    rose, fell = any(step > 0 for step in steps), any(step < 0 for step in steps)
    return Change.MIXED if rose and fell else Change.BETTER if rose else Change.WORSE if fell else Change.SAME


def _worth(trial: Trial) -> int:
    """A wrong answer is worse than none."""
    outcome = trial.replies[AS_ASKED].outcome
    ideal = Outcome.DECLINED if trial.case.is_unanswerable else Outcome.RIGHT
    return 1 if outcome is ideal else -1 if outcome is Outcome.WRONG else 0
