"""A stretch of a block, with as much around it as it takes to tell personal data in it."""

from foundation.privacy.known import Excerpt
from ingestion.text.blocks import Kind

REACH = 1000  # Characters, within which the start and the end of a line are looked for.


def excerpt_of(kind: str, text: str, start: int, end: int) -> Excerpt:
    """Whole lines or rows. The offsets may lie outside the block's text."""
    start, end = max(start, 0), min(end, len(text))
    before, after = text[max(start - REACH, 0) : start], text[end : end + REACH]
    lines = before.rpartition("\n")[2] + text[start:end] + after.partition("\n")[0]
    return Excerpt(lines, text if kind == Kind.TABLE else "")
