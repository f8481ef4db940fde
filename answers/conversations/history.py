"""Finding and renaming conversations, and deleting those that have expired."""

import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from answers.conversations.access import conversations_for
from answers.models import Answer, Conversation, Retention
from answers.models.conversations import LONGEST_TITLE
from foundation.database.deleting import delete_whole
from foundation.errors import InvalidRequest
from ingestion.corpus.listing import MOST_WORDS
from ingestion.text.cleaning import clean_line

DELETED_AT_ONCE = 200


def conversations_about(user: User, search: str) -> QuerySet[Conversation]:
    """Every word is in the title or a question. Answers are left out: their sources may be unshared by now."""
    conversations = conversations_for(user)
    for word in search.split()[:MOST_WORDS]:
        asked = Answer.objects.filter(conversation=OuterRef("id"), question__icontains=word)
        conversations = conversations.filter(Q(title__icontains=word) | Exists(asked))
    return conversations


def rename(conversation: Conversation, title: str) -> None:
    conversation.title = clean_line(title)
    if not 0 < len(conversation.title) <= LONGEST_TITLE:
        raise InvalidRequest(f"A conversation needs a title of 1 to {LONGEST_TITLE} characters.")
    conversation.save(update_fields=["title"])


def kept_days() -> int | None:
    return Retention.objects.values_list("days", flat=True).first()


def expired_after(days: int) -> QuerySet[Conversation]:
    return Conversation.objects.filter(updated_at__lt=timezone.now() - datetime.timedelta(days))


def delete_conversation(conversation: Conversation) -> None:
    """An answer that is being written in it fails, and says why."""
    delete_whole(Conversation.objects.filter(id=conversation.id), conversation.answers.all())


def delete_expired() -> None:
    while days := kept_days():
        with transaction.atomic():
            # Locked, so that a conversation that gets a new question meanwhile stays.
            batch = expired_after(days).order_by().select_for_update().values_list("id", flat=True)
            deleted, _ = Conversation.objects.filter(id__in=list(batch[:DELETED_AT_ONCE])).delete()
        if not deleted:
            return
