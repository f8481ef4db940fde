"""Removes personal data from blocks, and says where it stood on their pages."""

import re
from dataclasses import replace

import numpy as np

from foundation.privacy.findings import Finding
from foundation.privacy.known import KnownData
from ingestion.text.blocks import Block, Box, Properties, Reading

MARK = "█████"  # No words, so that a search finds nothing by it; one length, so that it tells nothing.
_INSIDE_LINE_OR_CELL = re.compile(r"[^\s|](?:[^\n|]*[^\s|])?")

Span = tuple[int, int]


def redact_reading(reading: Reading) -> tuple[Reading, dict[int, list[Box]]]:
    def clean(text: str) -> str:
        return redact_text(text)

    blocks, blackouts = redact(reading.blocks)
    properties = Properties(title=clean(reading.properties.title), date=reading.properties.date)
    notes, warnings = list(map(clean, reading.notes)), list(map(clean, reading.warnings))
    return Reading(blocks, properties, reading.pages, notes, warnings), blackouts


def redact(blocks: list[Block]) -> tuple[list[Block], dict[int, list[Box]]]:
    """The blocks without personal data, and each page's boxes to black out. What is found once goes everywhere."""
    redacted: list[Block] = []
    blackouts: dict[int, list[Box]] = {}
    for block, findings in zip(blocks, KnownData().locate([block.text for block in blocks]), strict=True):
        if spans := _spans(block.text, findings):
            for word in block.words[_touched(block.words, spans)]:
                blackouts.setdefault(int(word["page"]), []).append(tuple(word["box"].tolist()))
            block = replace(block, text=_marked(block.text, spans), words=_moved(block.words, spans))
        redacted.append(block)
    return redacted, blackouts


def redact_text(text: str) -> str:
    return _marked(text, _spans(text, KnownData().locate([text])[0]))


def _spans(text: str, findings: list[Finding]) -> list[Span]:
    """One for a whole name, and none across the end of a line or a cell."""
    spans: list[Span] = []
    for finding in findings:
        for part in _INSIDE_LINE_OR_CELL.finditer(text, finding.start, finding.end):
            joins = spans and text[spans[-1][1] : part.start()] in ("", " ", "-", "'", "’")
            spans.append((spans.pop()[0] if joins else part.start(), part.end()))
    return spans


def _marked(text: str, spans: list[Span]) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return MARK.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _touched(words: np.ndarray, spans: list[Span]) -> np.ndarray:
    starts, ends = np.array(spans).T
    return np.searchsorted(ends, words["start"], "right") < np.searchsorted(starts, words["end"], "left")


def _moved(words: np.ndarray, spans: list[Span]) -> np.ndarray:
    """The words at their new offsets. The first word of a span stands for its mark, and the others go."""
    starts, ends = np.array(spans).T
    shifts = np.concatenate([[0], np.cumsum(len(MARK) - (ends - starts))])
    marks = np.append(starts + shifts[:-1], np.iinfo(np.int64).max)
    done = np.searchsorted(ends, words["start"], "right")  # Spans that end before the word starts.
    begun = np.searchsorted(starts, words["end"], "left")  # Spans that start before the word ends.
    new_starts = np.minimum(words["start"] + shifts[done], marks[done])
    new_ends = np.maximum(words["end"] + shifts[begun], np.append(0, marks[:-1] + len(MARK))[begun])
    new_starts[1:] = np.maximum(new_starts[1:], new_ends[:-1])
    moved = words.copy()
    moved["start"], moved["end"] = new_starts, new_ends
    return moved[new_starts < new_ends]
