"""Carries what was found in one place to every other. A tagger misses a name in one sentence of many."""

from collections.abc import Iterator

import regex

from foundation.privacy.findings import IDENTIFIER, NAME, WORD, Finder, Finding, identity, merged

QUESTION_CHARS = 200
_REST_OF_QUESTION = regex.compile(rf"[^.!?\n]{{0,{QUESTION_CHARS}}}(?:\?|\Z)")


class KnownData:
    """The personal data of one document, or of one exchange with a model server."""

    def __init__(self, find: Finder) -> None:
        self._find = find
        self._names: dict[str, bool] = {}  # And whether each is also an ordinary word.
        self._numbers: dict[str, str] = {}  # And the kind of each.

    def locate(self, texts: list[str]) -> list[list[Finding]]:
        """For each text, what is found in it, and what has been found in any text so far."""
        found = [self._find(text) for text in texts]
        for text, findings in zip(texts, found, strict=True):
            for finding in findings:
                self._learn(text[finding.start : finding.end], finding)
        return [
            merged([*findings, *self._known_names(text), *self._known_numbers(text)])
            for text, findings in zip(texts, found, strict=True)
        ]

    def _learn(self, value: str, finding: Finding) -> None:
        if finding.kind != NAME:
            self._numbers[identity(value)] = finding.kind
            return
        for word in WORD.findall(value):
            # Initials, and particles such as "van", name nobody by themselves.
            if len(word) > 1 and not (finding.common and word.islower()):
                self._names[identity(word)] = finding.common

    def _known_numbers(self, text: str) -> Iterator[Finding]:
        for match in IDENTIFIER.finditer(text) if self._numbers else ():
            if kind := self._numbers.get(identity(match[0])):
                yield Finding(match.start(), match.end(), kind)

    def _known_names(self, text: str) -> Iterator[Finding]:
        words = (
            [word for word in WORD.finditer(text) if identity(word[0]) in self._names] if self._names else []
        )
        starts, ends = {word.start() for word in words}, {word.end() for word in words}
        for word in words:
            ordinary = word[0].islower() and self._names[identity(word[0])]
            in_full_name = word.end() + 1 in starts or word.start() - 1 in ends
            if not ordinary or in_full_name or self._is_asked_about(text, word.start(), word.end()):
                yield Finding(word.start(), word.end(), NAME)

    def _is_asked_about(self, text: str, start: int, end: int) -> bool:
        """People type questions in lower case, so see how the word reads there with a capital."""
        if not (rest := _REST_OF_QUESTION.match(text, end)):
            return False
        before = text[max(start - QUESTION_CHARS, 0) : start].rpartition("\n")[2]
        findings = self._find(before + text[start:end].capitalize() + rest[0])
        return any(finding.start <= len(before) < finding.end for finding in findings)
