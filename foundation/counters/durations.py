"""Durations are counted in buckets, which add up over days and processes as percentiles do not."""

import bisect
import math
from collections.abc import Mapping

_STEPS = (1, 1.1, 1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.5, 2.8, 3.2, 3.6, 4, 4.5, 5, 5.6, 6.3, 7, 8, 9)
BOUNDS = [*(round(step * 10**power, 5) for power in range(-3, 3) for step in _STEPS), 1000.0, math.inf]


def bucket_of(seconds: float) -> float:
    return BOUNDS[bisect.bisect_left(BOUNDS, seconds)]


def percentile(counts: Mapping[float, float], percent: int) -> float | None:
    """The middle of the bucket that holds it: within 9% of the truth, from 1 ms to 1,000 s."""
    left = sum(counts.values()) * percent / 100
    for bound in sorted(counts):
        left -= counts[bound]
        if left <= 0:
            index = BOUNDS.index(bound)
            lower = BOUNDS[index - 1] if index else 0
            return lower if bound == math.inf else (lower + bound) / 2
    return None
