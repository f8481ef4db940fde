"""What a drafter yields beside its claims."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from answers.claims import Claim, Grid, Passed, Reason
from answers.models import AnswerKind
from retrieval.passages import Passage


class Given(NamedTuple):
    """Passages that the claims after this may cite."""

    passages: Sequence[Passage]


class Notice(NamedTuple):
    """Notices outlive their answer's sources, so they hold no words from a document or a model."""

    text: str


class Step(NamedTuple):
    """Something that was looked up. Like a notice, it is in Footnote's own words."""

    text: str


class Closest(NamedTuple):
    """A passage to offer first if there is no answer."""

    passage: Passage
    marked: str = ""


class AnswerRefused(Exception):
    """Raised inside a draft whose direct answer has failed. It ends there, unless its drafter can start again."""

    def __init__(self, text: str, reason: Reason) -> None:
        self.text, self.reason = text, reason


# A drafter yields `Passed` only for what code has computed.
Drafted = Claim | Grid | Passed | Given | Notice | Step | Closest | AnswerKind
Draft = Iterator[Drafted]
