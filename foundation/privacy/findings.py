"""Where personal data stands in a text."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import regex

NAME = "name"
KINDS = (NAME, "email", "phone", "card", "bank", "id", "address", "birth")

# A word in a script that has capitals.
WORD = regex.compile(r"[\p{Lu}\p{Ll}\p{Lt}][\p{Lu}\p{Ll}\p{Lt}\p{M}]*")
# Digits in groups, perhaps with a few capitals among them: the shape of any phone, account or ID number.
IDENTIFIER = regex.compile(
    r"(?<![A-Za-z\d])(?:\+ ?\(?|\((?=\d+\))|[A-Z]{1,5}-?)?\d[\dA-Z]*+"
    r"(?:(?:[\xa0 ./\u2010-\u2013-]|\)[ -]?| ?\((?=\d+\)))\d[\dA-Z]*+){0,7}"
)


@dataclass(frozen=True, order=True, slots=True)
class Finding:
    start: int
    end: int
    kind: str
    common: bool = False  # A name that is also an ordinary word, such as Baker or Will.


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """In order, with those that overlap joined under the kind of the first and longest."""
    result: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: (finding.start, -finding.end)):
        if not result or finding.start >= result[-1].end:
            result.append(finding)
        elif finding.end > result[-1].end:
            result[-1] = replace(result[-1], end=finding.end)
    return result


def identity(value: str) -> str:
    """What stays the same however a name or a number is cased and spaced."""
    return "".join(filter(str.isalnum, value)).casefold()
