"""Where sentences end, in any script."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_END = re.compile(
    r"""[.!?؟।…]+["'”’»)\]]*(?:\[\d+\])*(?=\s)"""  # A stop, with its closing marks, before a space.
    r"""|[。！？]+[”’」』）]*"""  # These scripts leave no space.
    r"|(?=\n)"
)
# An initial, a dotted short form such as "U.S", a list's number, or a common title or reference.
_SHORT_FORM = re.compile(
    r"(?:(?<![\w'’])[^\W\d_]|^\s*[\d.]+|\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Nos?|Nr|Figs?|Eq|Art|Sec|Vol|Rev|Gen|Gov|Sen"
    r"|Capt|Col|Lt|vs|cf|ca|al|pp|approx|max|incl|excl|bzw|vgl|Abs|Sra?|Mme|Ph\.D|Jan|Feb|Aug|Sept?|Oct|Nov|Dec))\Z"
)
# Where "6." is how "6th" is written, it ends no sentence.
_DOTTED_ORDINALS = {"cs", "da", "de", "et", "fi", "hr", "hu", "is", "no", "pl", "sk", "sl", "sr", "tr"}
_ORDINAL = re.compile(r"(?<![\d.,])\d{1,2}\Z")
_NEXT = re.compile(r"\s*(.?)", re.DOTALL)
_LOOK_BACK = 12


def sentence_spans(text: str, language: str = "") -> Iterator[Span]:
    """Each sentence's offsets, without the space around it. A line break always ends one."""
    start = 0
    for match in _END.finditer(text):
        if match[0].startswith((".", "!", "?", "…")) and _goes_on(text, start, match, language):
            continue
        yield from _trimmed(text, start, match.end())
        start = match.end()
    yield from _trimmed(text, start, len(text))


def _goes_on(text: str, start: int, stop: re.Match[str], language: str) -> bool:
    following = _NEXT.match(text, stop.end())
    if following and following[1].islower():
        return True
    before = text[max(start, stop.start() - _LOOK_BACK) : stop.start()]
    return stop[0] == "." and bool(
        _SHORT_FORM.search(before) or (language in _DOTTED_ORDINALS and _ORDINAL.search(before))
    )


def _trimmed(text: str, start: int, end: int) -> Iterator[Span]:
    piece = text[start:end]
    if stripped := piece.strip():
        start += len(piece) - len(piece.lstrip())
        yield start, start + len(stripped)
