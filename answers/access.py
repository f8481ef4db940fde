"""A conversation is private to its author. Superusers are no exception."""

from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet

from answers.models import Answer, Conversation
from rag_project.foundation.errors import NotFound


def conversations_for(user: User) -> QuerySet[Conversation]:
    """The most recently used first."""
    return Conversation.objects.filter(author=user, author__is_active=True)


def conversation_for(user: User, conversation_id: UUID) -> Conversation:
    conversation = conversations_for(user).filter(id=conversation_id).first()
    if conversation is None:
        raise NotFound("There is no such conversation, or it is someone else's.")
    return conversation


def answers_for(user: User) -> QuerySet[Answer]:
    return Answer.objects.filter(conversation__author=user, conversation__author__is_active=True)


def answer_for(user: User, answer_id: UUID) -> Answer:
    answer = answers_for(user).filter(id=answer_id).first()
    if answer is None:
        raise NotFound("There is no such answer, or it is someone else's.")
    return answer
