"""Finds personal data: numbers by their patterns, and names with a model. Nothing here uses the network."""

import re
from dataclasses import replace

from foundation.inference.memo import Memo
from foundation.privacy.findings import Finding, merged
from foundation.privacy.names import find_names
from foundation.privacy.numbers import find_numbers
from foundation.privacy.recognizers import recognizers
from foundation.privacy.scripts import possible_names
from foundation.privacy.vocabulary import stop_words, tagger

CACHED_PARAGRAPHS = 20_000
# Ends at an empty line, or at a tag on a line of its own, as between the passages of a prompt.
_PARAGRAPH = re.compile(r"^(?:(?!</?\w+ ?\d*>$)[^\n]+\n?)+", re.M)
# The same passages go out again for a repair or a follow-up.
memo: Memo[list[Finding]] = Memo(CACHED_PARAGRAPHS)


def prepare() -> None:
    """Downloads, compiles and loads what detection needs, so that no question waits for it."""
    tagger()
    recognizers()
    stop_words()


def find_personal_data(text: str) -> list[Finding]:
    """In order, and without overlaps."""
    paragraphs = list(_PARAGRAPH.finditer(text))
    names = [
        replace(name, start=name.start + paragraph.start(), end=name.end + paragraph.start())
        for paragraph, found in zip(
            paragraphs, memo.get("", [match[0] for match in paragraphs], find_names), strict=True
        )
        for name in found
    ]
    return merged([*find_numbers(text), *names, *possible_names(text)])
