"""Marks text that a reader sees, but that does not hold as it stands.

    The notice is [struck out: 90] 45 days.
    [earlier message, 2 Mar 2026: It comes on 20 March.]

Each sentence has a mark of its own, so whatever is quoted carries its warning with it.
"""

import re
from collections.abc import Iterator

from ingestion.text.sentences import Span, sentence_spans

STRUCK_OUT, EARLIER = "struck out", "earlier message"
_PART = re.compile(r"\S.{0,399}\Z|\S.{200,398}\S(?= )|\S.{0,399}")
_STRAY_BRACKET = re.compile(r"(\[[^\[\]]*\])|[\[\]]")


def marked(text: str, caveat: str) -> str:
    """The space around the sentences stays as it is."""
    pieces, done = [], 0
    for start, end in marked_spans(text):
        pieces += text[done:start], f"[{caveat}: {with_brackets_paired(text[start:end])}]"
        done = end
    return "".join([*pieces, text[done:]])


def marked_spans(text: str) -> Iterator[Span]:
    """Each sentence. One so long that chunking would cut it is marked in several parts."""
    for start, end in sentence_spans(text):
        yield from (part.span() for part in _PART.finditer(text, start, end))


def with_brackets_paired(text: str) -> str:
    """A lone square bracket would end the mark early."""
    return _STRAY_BRACKET.sub(lambda found: found[1] or "()"[found[0] == "]"], text)
