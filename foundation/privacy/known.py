"""Carries what was found in one place to every other. A tagger misses a name in one sentence of many."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import regex
from dateutil import parser

from foundation.privacy.detection import find_in_table, find_personal_data
from foundation.privacy.findings import NAME, WORD, Finding, identity, merged

QUESTION_CHARS = 200
LONGEST_GAP = 3  # Between two pieces of one value, such as the ") " in a phone number.
MOST_PIECES = 24
PREFIX = 2
LEAST_TAGGED = 1 / 3
SHORTEST_READ_LINE = 30  # In letters. A shorter one may equal some other text by chance.
_REST_OF_QUESTION = regex.compile(rf"[^.!?\n]{{0,{QUESTION_CHARS}}}(?:\?|\Z)")
_PIECE = regex.compile(r"\d+|\p{L}+")


class Excerpt(NamedTuple):
    """A stretch of a document, in its own structure."""

    text: str
    table: str = ""  # The whole of the table that `text` is some rows of.


class KnownData:
    """The personal data of one document, or of one exchange with a model server."""

    def __init__(self, names: dict[str, bool] | None = None) -> None:
        self.names = dict(names or {})  # And whether each is also an ordinary word.
        self._values: dict[str, str] = {}  # All but names, and the kind of each.
        self._prefixes: set[str] = set()
        self._tables: set[str] = set()
        self._read_letters = ""

    def study(self, excerpt: Excerpt) -> None:
        if excerpt.table and excerpt.table not in self._tables:
            self._tables.add(excerpt.table)
            self._learn(excerpt.table, find_in_table(excerpt.table))
        self._learn(excerpt.text, _without_slips([excerpt.text], [self._find(excerpt.text)])[0])
        self._read_letters += _letters(excerpt.text)

    def locate(self, texts: list[str]) -> list[list[Finding]]:
        """For each text, what is found in it, and what has been found in any text so far."""
        found = _without_slips(texts, [self._find(text) for text in texts])
        for text, findings in zip(texts, found, strict=True):
            self._learn(text, findings)
        return [
            merged([*findings, *self._known_names(text), *self._known_values(text)])
            for text, findings in zip(texts, found, strict=True)
        ]

    def _find(self, text: str) -> list[Finding]:
        """The tagger skips the lines that it has read in their document."""
        lines = (" " * len(line) if self._was_read(line) else line for line in text.split("\n"))
        return find_personal_data(text, "\n".join(lines) if self._read_letters else text)

    def _was_read(self, line: str) -> bool:
        return len(letters := _letters(line)) >= SHORTEST_READ_LINE and letters in self._read_letters

    def _learn(self, text: str, findings: list[Finding]) -> None:
        for finding in findings:
            value = text[finding.start : finding.end]
            if finding.kind != NAME:
                spellings = list(_spellings(value, finding.kind))
                self._values |= dict.fromkeys(spellings, finding.kind)
                self._prefixes.update(key[:size] for key in spellings for size in range(1, PREFIX + 1))
                continue
            for word in WORD.findall(value):
                # Initials, and particles such as "van", name nobody by themselves.
                if len(word) > 1 and not (finding.common and word.islower()):
                    self.names[identity(word)] = finding.common

    def _known_values(self, text: str) -> Iterator[Finding]:
        """However they are spaced and punctuated, and whatever stands beside them."""
        pieces = list(_PIECE.finditer(text)) if self._values else []
        for index, first in enumerate(pieces):
            if first[0][:PREFIX].casefold() not in self._prefixes:
                continue
            key, end = "", first.start()
            for piece in pieces[index : index + MOST_PIECES]:
                if piece.start() - end > LONGEST_GAP or "|" in text[end : piece.start()]:
                    break
                key, end = key + piece[0].casefold(), piece.end()
                if kind := self._values.get(key):
                    yield Finding(first.start(), end, kind)

    def _known_names(self, text: str) -> Iterator[Finding]:
        words = (
            [word for word in WORD.finditer(text) if identity(word[0]) in self.names] if self.names else []
        )
        starts, ends = {word.start() for word in words}, {word.end() for word in words}
        for word in words:
            ordinary = word[0].islower() and self.names[identity(word[0])]
            in_full_name = word.end() + 1 in starts or word.start() - 1 in ends
            if not ordinary or in_full_name or self._is_asked_about(text, word.start(), word.end()):
                yield Finding(word.start(), word.end(), NAME)

    def _is_asked_about(self, text: str, start: int, end: int) -> bool:
        """People type questions in lower case, so see how the word reads there with a capital."""
        if not (rest := _REST_OF_QUESTION.match(text, end)):
            return False
        before = text[max(start - QUESTION_CHARS, 0) : start].rpartition("\n")[2]
        findings = find_personal_data(before + text[start:end].capitalize() + rest[0])
        return any(finding.start <= len(before) < finding.end for finding in findings)


def _without_slips(texts: list[str], found: list[list[Finding]]) -> list[list[Finding]]:
    """An ordinary word that is never part of a full name, and is seldom taken for a name, is none.

    One slip of the tagger would otherwise mask a product or a defined term wherever it stands.
    """
    tagged, in_full_names = Counter[str](), set()
    for text, findings in zip(texts, found, strict=True):
        edges = {edge for one in findings if one.kind == NAME for edge in (one.start - 1, one.end + 1)}
        for one in (one for one in findings if one.common):
            tagged[text[one.start : one.end]] += 1
            if {one.start, one.end} & edges:
                in_full_names.add(text[one.start : one.end])
    doubtful = tagged.keys() - in_full_names
    uses = Counter(word for text in texts if doubtful for word in WORD.findall(text) if word in doubtful)
    slips = {word for word in doubtful if tagged[word] < LEAST_TAGGED * uses[word]}
    return [
        [one for one in findings if not (one.common and text[one.start : one.end] in slips)]
        for text, findings in zip(texts, found, strict=True)
    ]


def _spellings(value: str, kind: str) -> Iterator[str]:
    """A query over a table gives dates as ISO does, and numbers without their leading zeros."""
    yield identity(value)
    if kind != "birth":
        yield identity(value).lstrip("0") or identity(value)
        return
    for day_first in (True, False):
        with suppress(ValueError, OverflowError):
            yield f"{parser.parse(value, dayfirst=day_first):%Y%m%d}"


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))
