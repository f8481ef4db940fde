"""Embeds neighbouring chunks in one window, and pools each chunk's vector from its own tokens.

So a chunk that says "it" has a vector that knows what "it" is (Günther et al. 2024).
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from foundation.inference.runtime import LATE, LocalModel, local_model, unit
from foundation.inference.spec import Role


class Section(NamedTuple):
    title: str  # Of the document. It opens each window, and counts for each chunk.
    texts: tuple[str, ...]


class SectionSpan(NamedTuple):
    """A chunk among its neighbours."""

    section: Section
    number: int


def embed_places(model_name: str, places: Sequence[SectionSpan]) -> list[np.ndarray]:
    """Unit vectors. Each section is embedded once."""
    model = local_model(Role.ENCODER, model_name.removeprefix(LATE))
    sections = list(dict.fromkeys(place.section for place in places))
    runs = [run for section in sections for run in _runs(model, section)]
    windows = [model.windows("\n".join(run)) for run in runs]
    outputs = iter(model.run(list(chain(*windows)), background=True))
    pooled: list[np.ndarray] = []
    for run, own in zip(runs, windows, strict=True):
        tokens = np.concatenate([next(outputs) for _ in own])
        ends = np.array([end for window in own for _, end in window.offsets])  # 0 for the framing tokens.
        owners = np.searchsorted(list(accumulate(len(text) + 1 for text in run)), ends)
        pooled += [unit(tokens[np.isin(owners, [0, owner])].sum(axis=0)) for owner in range(1, len(run))]
    firsts = dict(
        zip(sections, accumulate((len(section.texts) for section in sections), initial=0), strict=False)
    )
    return [pooled[firsts[place.section] + place.number] for place in places]


def _runs(model: LocalModel, section: Section) -> Iterator[list[str]]:
    """The title, and as many whole chunks as fit in a window with it."""
    lead = model.spec.passage_prefix + section.title
    frame = len(model.windows("")[0])
    room = model.spec.max_tokens - len(model.windows(lead)[0])
    run, used = [lead], 0
    for text in section.texts:
        size = sum(len(window) - frame for window in model.windows(text))
        if len(run) > 1 and used + size > room:
            yield run
            run, used = [lead], 0
        run.append(text)
        used += size
    yield run
