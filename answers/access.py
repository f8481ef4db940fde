"""A conversation is private to its author. Superusers are no exception."""

from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet

from answers.models import Answer, Conversation
from rag_project.foundation.accounts.keys import limited_key_of
from rag_project.foundation.errors import NotFound


def conversations_for(user: User) -> QuerySet[Conversation]:
    """The most recently used first. A limited key sees only those that it started."""
    conversations = Conversation.objects.filter(author=user, author__is_active=True)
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
