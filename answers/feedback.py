"""Thumbs up or down."""

from answers.models import Answer, Feedback
from rag_project.foundation.api import storable
from rag_project.foundation.errors import InvalidRequest

LONGEST_COMMENT = 5000


def give_feedback(answer: Answer, helpful: bool, comment: str = "") -> Feedback:
    """On an answer from `answer_for`. It replaces what was given before."""
    if len(comment) > LONGEST_COMMENT:
        raise InvalidRequest(f"A comment has at most {LONGEST_COMMENT:,} characters. Shorten it.")
    given = {"helpful": helpful, "comment": storable(comment)}
    return Feedback.objects.update_or_create(answer=answer, defaults=given)[0]
