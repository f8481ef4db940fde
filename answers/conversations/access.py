"""A conversation is private to its author. Superusers are no exception, and a bot's users are kept apart."""

from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet

from accounts.keys import limited_key_of
from accounts.models import KeyHolder
from answers.models import Answer, Conversation
from answers.models.conversations import LONGEST_END_USER
from foundation.errors import InvalidRequest, NotFound


def act_for(user: User, end_user: str) -> None:
    """From here on, this key's holder has only the conversations of that one of their bot's users."""
    assert isinstance(user, KeyHolder)
    if not (end_user.strip() and end_user.isprintable() and len(end_user) <= LONGEST_END_USER):
        raise InvalidRequest(f"An end user's id has 1 to {LONGEST_END_USER} printable characters.")
    user.end_user = end_user.strip()


def end_user_of(user: User) -> str:
    return user.end_user if isinstance(user, KeyHolder) else ""


def conversations_for(user: User) -> QuerySet[Conversation]:
    """The most recently used first. A limited key sees only those that it started."""
    conversations = Conversation.objects.filter(
        author=user, author__is_active=True, end_user=end_user_of(user)
    )
    return conversations.filter(limited_key=key) if (key := limited_key_of(user)) else conversations


def conversation_for(user: User, conversation_id: UUID) -> Conversation:
    conversation = conversations_for(user).filter(id=conversation_id).first()
    if conversation is None:
        raise NotFound("There is no such conversation, or it is someone else's.")
    return conversation


def answers_for(user: User) -> QuerySet[Answer]:
    return Answer.objects.filter(conversation__in=conversations_for(user).order_by())


def answer_for(user: User, answer_id: UUID) -> Answer:
    answer = answers_for(user).filter(id=answer_id).first()
    if answer is None:
        raise NotFound("There is no such answer, or it is someone else's.")
    return answer
