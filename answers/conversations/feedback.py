"""Thumbs up or down, and reports of what was not found."""

from uuid import UUID

from django.contrib.auth.models import User

from answers.models import Answer, AnswerStatus, Feedback
from foundation.api import storable
from foundation.errors import Conflict, InvalidRequest
from ingestion.corpus.access import collections_for
from ingestion.models import Collection

LONGEST_COMMENT = 5000


def give_feedback(answer: Answer, helpful: bool, comment: str = "") -> Feedback:
    """On an answer from `answer_for`. It replaces what was given before."""
    if len(comment) > LONGEST_COMMENT:
        raise InvalidRequest(f"A comment has at most {LONGEST_COMMENT:,} characters. Shorten it.")
    given = {"helpful": helpful, "comment": storable(comment)}
    return Feedback.objects.update_or_create(answer=answer, defaults=given)[0]


def report_choices(user: User, answer: Answer) -> list[Collection]:
    """Of the collections that were asked, the likeliest first: another person's, and nearest to an answer."""
    asked = collections_for(user).select_related("owner")
    near = list(answer.passages.values_list("chunk_set__version__document__collection", flat=True))
    return sorted(
        asked.filter(id__in=answer.collections) if answer.collections else asked,
        key=lambda one: (one.owner_id == user.pk, near.index(one.id) if one.id in near else len(near)),
    )


def report(user: User, answer: Answer, collection_id: UUID | None) -> None:
    """The owner of that collection and superusers then see the question, without its asker."""
    if answer.status != AnswerStatus.NOT_FOUND:
        raise Conflict(
            "Only a question that got NOT FOUND can be reported. Give others a thumb and a comment."
        )
    chosen = next((one for one in report_choices(user, answer) if collection_id in (None, one.id)), None)
    if chosen is None:
        raise InvalidRequest("Choose one of the collections that this question was asked of.")
    _set_report(answer, chosen.id)


def take_report_back(answer: Answer) -> None:
    _set_report(answer, None)


def _set_report(answer: Answer, collection_id: UUID | None) -> None:
    answer.reported, answer.reported_to = collection_id is not None, collection_id
    Answer.objects.filter(id=answer.id).update(reported=answer.reported, reported_to=collection_id)
