"""A golden question as a run takes it, whether it is stored or comes from a file."""

import json
from typing import Any
from uuid import UUID

import pydantic
from django.contrib.auth.models import User
from django.db.models import Prefetch, QuerySet

from accounts.users import command_user
from evaluation.models import Evidence, GoldenQuestion
from ingestion.models import Collection
from retrieval.filters import Filters
from retrieval.scope import Scope, scope_for


class Place(pydantic.BaseModel):
    """Where evidence stands."""

    document_id: UUID
    document: str  # Its name.
    page: int | None = None
    text: str = ""

    def __str__(self) -> str:
        return f"{self.document}, page {self.page}" if self.page else f"{self.document}: “{self.text}”"


class Case(pydantic.BaseModel):
    question: str
    answers: list[str | list[str]] = []
    evidence: list[Place] = []
    within: UUID | None = None
    filters: dict[str, Any] = {}
    kind: str = ""

    @property
    def is_unanswerable(self) -> bool:
        return not (self.answers or self.evidence)

    @property
    def first_answer(self) -> str:
        first = self.answers[0] if self.answers else ""
        return first if isinstance(first, str) else " and ".join(first)

    @property
    def document_ids(self) -> set[UUID]:
        return {place.document_id for place in self.evidence} | ({self.within} if self.within else set())

    @property
    def asked(self) -> str:
        """Equal for two cases that put the same question to the same documents."""
        return json.dumps([self.question, str(self.within), self.filters], sort_keys=True)

    @property
    def fingerprint(self) -> str:
        """Equal for two cases that also expect the same, so that their results can be compared."""
        places = sorted(repr((place.document_id, place.page or place.text)) for place in self.evidence)
        return json.dumps([self.asked, sorted(map(repr, self.answers)), places])

    def scope(self, user: User, collection: Collection) -> Scope:
        scope = scope_for(user, [collection.id], Filters.model_validate(self.filters))
        return scope.only([self.within]) if self.within else scope


def with_evidence(questions: QuerySet[GoldenQuestion]) -> QuerySet[GoldenQuestion]:
    return questions.prefetch_related(Prefetch("evidence", Evidence.objects.select_related("document")))


def case_of(question: GoldenQuestion) -> Case:
    return Case(
        question=question.text,
        answers=question.answers,
        evidence=[
            Place(document_id=e.document_id, document=e.document.name, page=e.page, text=e.text)
            for e in question.evidence.all()
        ],
        within=question.within_id,
        filters=question.filters,
        kind=question.kind,
    )


def asker_of(collection: Collection) -> User:
    """Whom a run searches as. The owner sees what every member sees."""
    return collection.owner if collection.owner.is_active else command_user()
