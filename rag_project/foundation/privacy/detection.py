"""Finds personal data: numbers by their patterns, and names with a model. Nothing here uses the network."""

import hashlib
import re
import threading
from collections import OrderedDict
from dataclasses import replace

from rag_project.foundation.privacy.findings import Finding, merged
from rag_project.foundation.privacy.names import find_names
from rag_project.foundation.privacy.numbers import find_numbers
from rag_project.foundation.privacy.recognizers import recognizers
from rag_project.foundation.privacy.scripts import possible_names
from rag_project.foundation.privacy.vocabulary import stop_words, tagger

CACHED_PARAGRAPHS = 20_000
# Ends at an empty line, or at a tag on a line of its own, as between the passages of a prompt.
_PARAGRAPH = re.compile(r"^(?:(?!</?\w+ ?\d*>$)[^\n]+\n?)+", re.M)
# The same passages go out again for a repair or a follow-up. Keyed by digest, so it keeps no text.
_names_in: OrderedDict[bytes, list[Finding]] = OrderedDict()
_cache_lock = threading.Lock()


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
            paragraphs, _cached_names([match[0] for match in paragraphs]), strict=True
        )
        for name in found
    ]
    return merged([*find_numbers(text), *names, *possible_names(text)])


def _cached_names(paragraphs: list[str]) -> list[list[Finding]]:
    digests = [hashlib.sha256(paragraph.encode()).digest() for paragraph in paragraphs]
    with _cache_lock:
        names = {digest: _names_in[digest] for digest in digests if digest in _names_in}
    new = {digest: text for digest, text in zip(digests, paragraphs, strict=True) if digest not in names}
    names.update(zip(new, find_names(list(new.values())), strict=True))
    with _cache_lock:
        _names_in.update(names)
        while len(_names_in) > CACHED_PARAGRAPHS:
            _names_in.popitem(last=False)
    return [names[digest] for digest in digests]
