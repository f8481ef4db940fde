"""What each stage of one search did, for the inspector and for evaluations."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from retrieval.passages import ChunkKey, Passage


@dataclass
class Trace:
    timings: dict[str, float] = field(default_factory=dict)  # Seconds.
    # Scores, best first, of the stages keyword, vector, fused, rerank (the shortlist) and final.
    rankings: dict[str, dict[ChunkKey, float]] = field(default_factory=dict)
    terms: dict[str, float] = field(default_factory=dict)  # What keyword search looked for, with its weight.
    notices: list[str] = field(default_factory=list)  # What a stage had to do without.
    signals: dict[Passage, np.ndarray] = field(default_factory=dict)  # What fusion weighed.

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.timings[stage] = self.timings.get(stage, 0) + time.perf_counter() - started

    def note(self, stage: str, scores: dict[ChunkKey, float]) -> None:
        self.rankings[stage] = dict(sorted(scores.items(), key=lambda item: -item[1]))
