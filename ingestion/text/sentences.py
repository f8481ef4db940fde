"""Where sentences end, in any script."""

import re
from bisect import bisect_left
from collections.abc import Iterator

Span = tuple[int, int]

# What `ingestion.text.caveats` writes. No sentence ends inside one.
CAVEAT = re.compile(
    r"\[(?P<caveat>struck out|earlier message)[^:\[\]\n]{0,40}: (?P<text>(?:[^\[\]\n]++|\[[^\[\]\n]*+\])*+)\]"
)
_STOPS, _TIGHT_STOPS = ".!?؟۔।॥։…", "。｡！？។៕။།።"  # No space need follow the second kind.
_THAI_OR_LAO = "[\u0e01-\u0e4e\u0e81-\u0ecd]"
_END = re.compile(
    rf"""(?<![{_STOPS}])[{_STOPS}]++["'”’»)\]]*+(?:\[\d+\])*+(?=\s)"""  # With its closing marks.
    rf"|[{_TIGHT_STOPS}]+[”’」』）\]]*"
    r"|(?=\n)"
    # These two have no stop, and a space in its place. Spaces also stand around names and numbers.
    rf"|(?<={_THAI_OR_LAO})(?P<pause> )(?={_THAI_OR_LAO}{{12}})"
)
_SHORTEST_WITHOUT_STOP = 50  # Characters.
# An initial, a dotted short form such as "U.S", a list's number, or a common title or reference.
_SHORT_FORM = re.compile(
    r"(?:(?<![\w'’])[^\W\d_]|^\s*[\d.]+|\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Nos?|Nr|Figs?|Eq|Art|Sec|Vol|Rev|Gen|Gov|Sen"
    r"|Capt|Col|Lt|vs|cf|ca|al|pp|approx|max|incl|excl|bzw|vgl|Abs|Sra?|Mme|Ph\.D|Jan|Feb|Aug|Sept?|Oct|Nov|Dec))\Z"
)
# Where "6." is how "6th" is written, it ends no sentence.
_DOTTED_ORDINALS = {"cs", "da", "de", "et", "fi", "hr", "hu", "is", "no", "pl", "sk", "sl", "sr", "tr"}
_ORDINAL = re.compile(r"(?<![\d.,])\d{1,2}\Z")
_NEXT = re.compile(r"(?: \([^().\n]{1,80}\)[,;]? ?|\s*)(.?)", re.DOTALL)  # After an aside, if any.
_OPEN_ASIDE = re.compile(r" \([a-z]+ ")  # Such as (the "Seller") after "Inc."
_LOOK_BACK = 12


def sentence_spans(text: str, language: str = "") -> Iterator[Span]:
    """Each sentence's offsets, without the space around it. A line break always ends one."""
    start = 0
    caveats = [found.span() for found in CAVEAT.finditer(text)]
    for match in _END.finditer(text):
        before = bisect_left(caveats, (match.end(),))
        if (before and match.end() < caveats[before - 1][1]) or _goes_on(text, start, match, language):
            continue
        yield from _trimmed(text, start, match.end())
        start = match.end()
    yield from _trimmed(text, start, len(text))


def _goes_on(text: str, start: int, stop: re.Match[str], language: str) -> bool:
    if stop["pause"]:
        return stop.start() - start < _SHORTEST_WITHOUT_STOP
    if not stop[0].startswith((".", "!", "?", "…")):
        return False
    following = _NEXT.match(text, stop.end())
    if (following and following[1].islower()) or _OPEN_ASIDE.match(text, stop.end()):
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
