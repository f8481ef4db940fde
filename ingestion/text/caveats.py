"""Marks text that a reader sees, but that does not hold as it stands.

    The notice is [struck out: 90] 45 days.
    [earlier message, 2 Mar 2026: It comes on 20 March.]

Each sentence has a mark of its own, so whatever is quoted carries its warning with it.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, pairwise

from ingestion.text.sentences import Span, sentence_spans

STRUCK_OUT, EARLIER = "struck out", "earlier message"
_PART = re.compile(r"\S.{0,399}\Z|\S.{200,398}\S(?= )|\S.{0,399}")
_STRAY_BRACKET = re.compile(r"(\[[^\[\]]*\])|[\[\]]")


def marked(text: str, caveat: str) -> str:
    """The space around the sentences stays as it is."""
    pieces: list[str] = []
    done = 0
    for start, end in _spans(text):
        pieces += text[done:start], f"[{caveat}: {_with_brackets_paired(text[start:end])}]"
        done = end
    return "".join([*pieces, text[done:]])


def marked_words(words: list[str], gaps: list[str], caveat: str) -> list[str]:
    """The same for text that must stay in words. `gaps` is what follows each."""
    pieces = [word + gap for word, gap in zip(words, gaps, strict=True)]
    starts = [0, *accumulate(map(len, pieces))]
    firsts = sorted({0} | {bisect_left(starts, start) for start, _ in _spans("".join(pieces))} | {len(words)})
    words = [*map(_with_brackets_paired, words)]
    for first, following in pairwise(firsts):
        words[first] = f"[{caveat}: {words[first]}"
        words[following - 1] += "]"
    return words


def _spans(text: str) -> Iterator[Span]:
    """Each sentence. One so long that chunking would cut it is marked in several parts."""
    for start, end in sentence_spans(text):
        yield from (part.span() for part in _PART.finditer(text, start, end))


def _with_brackets_paired(text: str) -> str:
    """A lone square bracket would end the mark early."""
    return _STRAY_BRACKET.sub(lambda found: found[1] or "()"[found[0] == "]"], text)
