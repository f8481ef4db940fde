"""One question with all that a run measured of it."""

from collections.abc import Iterable
from uuid import UUID

import pydantic
from django.contrib.auth.models import User

from evaluation.access import live_results
from evaluation.golden.cases import Case
from evaluation.models import Result, Run
from evaluation.scores.answering import Reply, score_answer, variants
from evaluation.scores.searching import Searched, score_search
from ingestion.models import Collection
from retrieval.ideas import Idea


class Trial(pydantic.BaseModel, from_attributes=True):
    id: UUID | None = None  # Of its stored result.
    case: Case
    search: Searched | None = None
    replies: dict[str, Reply] = {}

    @property
    def document_ids(self) -> set[UUID]:
        return self.case.document_ids.union(*(reply.cited for reply in self.replies.values()))


def try_case(user: User, collection: Collection, case: Case, ideas: frozenset[Idea], ask: bool) -> Trial:
    """Search is scored where there is evidence, and the answer where the right one is known."""
    trial = Trial(case=case, search=score_search(user, collection, case, ideas) if case.evidence else None)
    if ask and (case.answers or case.is_unanswerable):
        trial.replies = {
            name: score_answer(user, collection, case, kept) for name, kept in variants(ideas).items()
        }
    return trial


def trials_in(results: Iterable[Result]) -> list[Trial]:
    return [Trial.model_validate(result) for result in results]


def trials_of(run: Run) -> list[Trial]:
    """Less those that draw on a document that is deleted or in the trash."""
    return trials_in(live_results().filter(run=run))
