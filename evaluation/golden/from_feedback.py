"""Makes a golden question of an answer that got a thumb. Conversations are private, so only its author can."""

from functools import cached_property
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet

from answers.conversations.presenting import present
from answers.models import Answer, AnswerStatus
from evaluation.golden.cases import Case, Place
from evaluation.golden.questions import add_question
from evaluation.golden.selections import place_at
from evaluation.models import GoldenQuestion
from foundation.errors import Conflict, InvalidRequest
from ingestion.corpus.access import (
    can_edit,
    check_key_may_write,
    chunk_set_for,
    collections_for,
    documents_for,
)
from ingestion.models import Collection


class Proposal:
    """What the feedback tells. After a thumb down, that is only the question."""

    def __init__(self, user: User, answer: Answer) -> None:
        self.user, self.answer, self.shown = user, answer, present(user, answer)
        if self.shown.feedback is None:
            raise Conflict("Give this answer a thumb up or down first.")
        self.feedback = self.shown.feedback
        self.question = self.shown.record.rewritten_question or self.shown.question
        self.unanswerable = self.feedback.helpful and self.shown.status == AnswerStatus.NOT_FOUND
        self.citations = self.shown.citations if self.feedback.helpful else []

    @property
    def answers(self) -> list[str | list[str]]:
        marked = list(dict.fromkeys(claim.marked for claim in self.shown.claims if claim.marked))
        if not (marked and self.feedback.helpful):
            return []
        return [marked[0] if len(marked) == 1 else marked]

    @cached_property
    def evidence(self) -> list[Place]:
        places = [
            place_at(chunk_set_for(self.user, citation.chunk_set_id), citation.start, citation.end)
            for citation in self.citations
        ]
        return list({str(place): place for place in places}.values())

    @cached_property
    def collections(self) -> QuerySet[Collection]:
        """Those that it may go to. One collection's editors must not get another's words."""
        collections = collections_for(self.user)
        if not self.citations:
            return (
                collections.filter(id__in=self.answer.collections) if self.answer.collections else collections
            )
        cited = documents_for(self.user).filter(id__in=[citation.document_id for citation in self.citations])
        collections = collections.filter(id__in=cited.values("collection"))
        if len(collections) > 1:
            raise Conflict("This answer cites several collections, and a golden question belongs to one.")
        return collections

    def accept(
        self, collection_id: UUID | None, question: str, answers: list[Any], unanswerable: bool
    ) -> GoldenQuestion:
        """A viewer's question waits for an editor's approval."""
        check_key_may_write(self.user)
        collection = self._chosen(collection_id)
        if unanswerable == bool(answers or self.evidence):
            raise InvalidRequest(
                "Give the right answer, or say that the documents do not have one, but not both."
            )
        case = Case(question=question, answers=answers, evidence=self.evidence, **self._limits(collection))
        note = f"From a thumb {'up' if self.feedback.helpful else 'down'}. {self.feedback.comment}".strip()
        return add_question(collection, case, note, approved=can_edit(self.user, collection))

    def _chosen(self, collection_id: UUID | None) -> Collection:
        chosen = [c for c in self.collections if collection_id in (None, c.id)]
        if len(chosen) != 1:
            raise InvalidRequest("Name the collection for this question: one of those that it was asked of.")
        return chosen[0]

    def _limits(self, collection: Collection) -> dict[str, Any]:
        """The filters that it was asked with."""
        filters = dict(self.answer.filters)
        named = filters.get("documents", [])
        if len(named) == 1 and documents_for(self.user).filter(id=named[0], collection=collection).exists():
            return {"within": filters.pop("documents")[0], "filters": filters}
        return {"filters": filters}
