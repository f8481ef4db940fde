"""Thumbs up or down, and reports of what was not found."""

from answers.models import Answer, AnswerStatus, Feedback
from foundation.api import storable
from foundation.errors import Conflict, InvalidRequest

LONGEST_COMMENT = 5000


def give_feedback(answer: Answer, helpful: bool, comment: str = "") -> Feedback:
    """On an answer from `answer_for`. It replaces what was given before."""
    if len(comment) > LONGEST_COMMENT:
        raise InvalidRequest(f"A comment has at most {LONGEST_COMMENT:,} characters. Shorten it.")
    given = {"helpful": helpful, "comment": storable(comment)}
    return Feedback.objects.update_or_create(answer=answer, defaults=given)[0]


def set_reported(answer: Answer, reported: bool) -> None:
    """While it is reported, the owner of the collection and superusers see the question, without its asker."""
    if reported and answer.status != AnswerStatus.NOT_FOUND:
        raise Conflict(
            "Only a question that got NOT FOUND can be reported. Give others a thumb and a comment."
        )
    answer.reported = reported
    Answer.objects.filter(id=answer.id).update(reported=reported)
