"""Has an entailment model judge whether evidence implies a sentence. It is loaded on first use."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
from django.conf import settings

from foundation.inference.memo import Memo
from foundation.inference.runtime import local_model
from foundation.inference.spec import Role

CONTRADICTED, SURELY = 0.5, 0.77  # Probabilities of a contradiction.
# Those that the multilingual model was trained or tested on.
_LANGUAGES = frozenset(
    """ar bg bn de el en es fa fr he hi id it ja ko mr nl pl ps pt ru sv sw ta th tr uk ur vi zh""".split()  # noqa: SIM905
)


class Judgment(NamedTuple):
    """Probabilities. What is left of 1 is that the evidence does not say."""

    entailment: float
    contradiction: float


memo: Memo[Judgment] = Memo(5000)


def judge_for(languages: Iterable[str]) -> str | None:
    """The model that reads all of these, if one does. "" stands for a language that is not known."""
    needed = set(languages) - {""}
    if needed <= {"en"}:
        return settings.JUDGE
    return settings.MULTILINGUAL_JUDGE if needed <= _LANGUAGES else None


def judge(model_name: str, premise: str, hypothesis: str) -> Judgment:
    return memo.get((model_name, premise), [hypothesis], partial(_run, model_name, premise))[0]


def _run(model_name: str, premise: str, hypotheses: list[str]) -> list[Judgment]:
    model = local_model(Role.JUDGE, model_name)
    labels = [label.lower() for label in model.spec.labels]
    odds = np.exp(model.run([model.pair(premise, hypothesis) for hypothesis in hypotheses]))
    return [
        Judgment(*(float(row[labels.index(name)] / row.sum()) for name in Judgment._fields)) for row in odds
    ]
