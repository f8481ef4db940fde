"""What counts as a hit, and as a right answer."""

import re
import unicodedata
from collections.abc import Sequence

from evaluation.golden.cases import Place
from retrieval.passages import Passage

DEPTH = 10  # Passages that are scored.
TOP = 5  # Evidence that ranks lower is a miss.
# Larger passages and answers would be right by sheer size.
LONGEST_PASSAGE, MOST_PAGES, LONGEST_ANSWER = 2500, 2, 400

_MARKER = re.compile(r"\[\d+\]")
_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")


def bare(text: str) -> str:
    """Letters and digits alone, so that case, spacing and punctuation do not count."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def holds(passage: Passage, place: Place) -> bool:
    if passage.document_id != place.document_id or len(passage.text) > LONGEST_PASSAGE:
        return False
    if place.page:
        return place.page in passage.pages and len(passage.pages) <= MOST_PAGES
    return bare(place.text) in bare(passage.text)


def holds_any(passage: Passage, evidence: Sequence[Place]) -> bool:
    return any(holds(passage, place) for place in evidence)


def is_right(answer: str, expected: Sequence[str | list[str]]) -> bool:
    """It is short, and has every part of one expected answer."""
    said = _MARKER.sub("", answer)
    alternatives = ([one] if isinstance(one, str) else one for one in expected)
    return len(said) <= LONGEST_ANSWER and any(
        all(_says(said, part) for part in parts) for parts in alternatives
    )


def _says(said: str, part: str) -> bool:
    """The part's words stand together in order, and each of its numbers is somewhere."""
    numbers, words = _magnitudes(part), _WORD.findall(part.casefold())
    if not (numbers or words) or numbers - _magnitudes(said):
        return False
    # Other scripts may leave no spaces, or join a particle to the word.
    gap = " " if part.isascii() else ""
    wanted, heard = (gap.join(["", *found, ""]) for found in (words, _WORD.findall(said.casefold())))
    return not words or wanted in heard


def _magnitudes(text: str) -> set[float]:
    """$1,577.00 is 1577. Signs are spelled in too many ways to compare."""
    return set(map(float, _NUMBER.findall(_THOUSANDS_COMMA.sub("", unicodedata.normalize("NFKC", text)))))
