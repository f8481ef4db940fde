"""Unanswered questions, grouped by meaning when they are read, so that a deleted one counts for nothing."""

import datetime
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from uuid import UUID

import numpy as np
from django.db.models import Q
from django.utils import timezone
from pydantic import BaseModel, Field, PrivateAttr

from ingestion.models import Collection
from operations.insight.meanings import note_unanswered, settle_answered
from operations.insight.models import Unanswered
from operations.insight.wording import shared_wording

MOST_QUESTIONS = 2000
MOST_WAITED_FOR = 50  # That are embedded while a page loads. The worker does the rest.
MOST_REPORTS = 10  # Shown for one gap.


class Gap(BaseModel):
    wording: str = Field(description="Empty unless three people asked. Words that only one used are blanked.")
    reported: list[str] = Field(description="Questions that their askers chose to show, as typed.")
    questions: int
    people: int
    collection: str | None
    _ids: list[UUID] = PrivateAttr(default_factory=list)  # Of the answers, which nobody is shown.

    @property
    def key(self) -> str:
        """Names what the owner saw, so that dismissing it spares a report that has come since."""
        return hashlib.sha256(repr((self.wording, self.reported)).encode()).hexdigest()


class Gaps(BaseModel):
    items: list[Gap]
    private_questions: int = Field(description="Asked by too few people to be shown, and not reported.")
    is_complete: bool = Field(description=f"False if only {MOST_QUESTIONS:,} questions were grouped.")


class _Asked(NamedTuple):
    id: UUID
    person: int
    text: str
    reported: bool
    collection_id: UUID | None
    collection: str | None
    embedder: str
    reach: float
    vector: bytes


def gaps(days: int, collection: Collection | None = None) -> Gaps:
    """Of one collection, for its owner, or of all, for a superuser. Those that most people met come first."""
    note_unanswered(MOST_WAITED_FOR)
    settle_answered()
    rows = (
        Unanswered.objects.filter(Q(collection=collection) if collection else Q(collection__trashed_at=None))
        .filter(Q(outcome="") | Q(outcome=Unanswered.Outcome.PASSED_OVER, answer__reported=True))
        .filter(answer__created_at__date__gt=timezone.localdate() - datetime.timedelta(days=days))
        .order_by("-answer__reported", "-answer__created_at")
        .values_list(
            *("answer", "answer__conversation__author", "answer__question", "answer__reported"),
            *("collection", "collection__name", "embedder", "reach", "vector"),
        )[: MOST_QUESTIONS + 1]
    )
    comparable = defaultdict(list)
    for asked in map(_Asked._make, list(rows)[:MOST_QUESTIONS]):
        comparable[asked.collection_id, asked.embedder].append(asked)
    found = [_gap(group) for questions in comparable.values() for group in _groups(questions)]
    shown = [gap for gap in found if gap.wording or gap.reported]
    return Gaps(
        items=sorted(shown, key=lambda gap: (-gap.people, -gap.questions, gap.wording, gap.reported)),
        private_questions=sum(gap.questions for gap in found) - sum(gap.questions for gap in shown),
        is_complete=len(rows) <= MOST_QUESTIONS,
    )


def dismiss(days: int, collection: Collection, key: str) -> bool:
    """False if there is no such gap any more. Whoever asks alike later starts a new one."""
    ids = [id for gap in gaps(days, collection).items if gap.key == key for id in gap._ids]
    for reported, outcome in ((True, Unanswered.Outcome.DISMISSED), (False, Unanswered.Outcome.PASSED_OVER)):
        Unanswered.objects.filter(pk__in=ids, answer__reported=reported).update(outcome=outcome)
    return bool(ids)


def _groups(questions: list[_Asked]) -> Iterator[list[_Asked]]:
    """Each is all that lies near one question, so that no chain of small steps joins different subjects."""
    vectors = np.array([np.frombuffer(asked.vector, np.float16) for asked in questions], np.float32)
    alike = vectors @ vectors.T >= questions[0].reach
    np.fill_diagonal(alike, True)
    free = np.ones(len(questions), bool)
    for centre in np.argsort(-alike.sum(axis=1), kind="stable"):
        if free[centre]:
            members = np.flatnonzero(alike[centre] & free)
            free[members] = False
            yield [questions[index] for index in members]


def _gap(group: list[_Asked]) -> Gap:
    gap = Gap(
        wording=shared_wording((asked.person, asked.text) for asked in group),
        reported=list(dict.fromkeys(asked.text for asked in group if asked.reported))[:MOST_REPORTS],
        questions=len(group),
        people=len({asked.person for asked in group}),
        collection=group[0].collection,
    )
    gap._ids = [asked.id for asked in group]
    return gap
