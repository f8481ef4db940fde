"""What an embedder is given for each chunk, and the vectors that it makes of that."""

from collections.abc import Sequence
from itertools import groupby
from typing import cast

import numpy as np

from foundation.inference.late_chunking import Section, SectionSpan, embed_places
from foundation.inference.runtime import LATE, embed_passages
from ingestion.index.texts import LONGEST_TITLE, model_text
from ingestion.models import Chunk
from ingestion.text.chunking import SECTION_SEPARATOR
from ingestion.text.parts import stored_parts

Input = str | SectionSpan  # A vector depends on nothing else, so one with the same input is used again.


def inputs_of(model_name: str, title: str, chunks: Sequence[Chunk]) -> dict[int, Input]:
    """By position."""
    if not model_name.startswith(LATE):
        return {chunk.position: _text(title, chunk) for chunk in chunks}
    inputs: dict[int, Input] = {}
    # A chunk ends at every heading, so its neighbours are those under the heading above its own.
    for _, group in groupby(chunks, lambda chunk: chunk.section.rpartition(SECTION_SEPARATOR)[0]):
        texts = {chunk.position: _text("", chunk) for chunk in group}
        section = Section(title[:LONGEST_TITLE], tuple(texts.values()))
        inputs |= {position: SectionSpan(section, number) for number, position in enumerate(texts)}
    return inputs


def embed(model_name: str, inputs: Sequence[Input]) -> list[np.ndarray]:
    if model_name.startswith(LATE):
        return embed_places(model_name, cast(Sequence[SectionSpan], inputs))
    return embed_passages(model_name, cast(Sequence[str], inputs))


def try_out(model_name: str) -> None:
    """Raises ModelUnavailable unless it works."""
    text = "Ready?"
    embed(model_name, [SectionSpan(Section("", (text,)), 0) if model_name.startswith(LATE) else text])


def _text(title: str, chunk: Chunk) -> str:
    return model_text(title, chunk.section, chunk.text, stored_parts(chunk.parts), chunk.context)
