"""Where every question comes in: from the portal, the API and the command line."""

import copy
import datetime
import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.text import Truncator

from accounts.keys import limited_key_of
from answers.conversations.access import answers_for, conversation_for, end_user_of
from answers.conversations.liveness import keep_alive, let_go
from answers.conversations.outcomes import count_outcome
from answers.conversations.presenting import present_all
from answers.errors import SourceDeleted
from answers.models import Answer, Conversation
from answers.pipeline import write_answer
from answers.understanding.inquiry import TURNS, Turn, understand
from answers.writing import Writer
from foundation.admission import LOCAL_PLACES, Line, Ticket
from foundation.api import storable
from foundation.database.connection import release_connection
from foundation.errors import FootnoteError, InvalidRequest
from foundation.llm.server import recent_server
from foundation.logs import with_request_id
from foundation.outages import explained
from retrieval.filters import Filters
from retrieval.question.query import LONGEST_QUESTION
from retrieval.scope import Scope, scope_for

_TITLE_CHARACTERS = 120
_MORE_PLACES_WITH_LLM = 12  # Most of them wait for its server, and hold no connection meanwhile.
_line = Line(LOCAL_PLACES)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Question:
    text: str
    collections: Sequence[UUID] = ()  # Empty for all that the asker may read.
    filters: Filters | None = None
    conversation: UUID | None = None  # Without one, a new conversation starts.
    as_of: datetime.date | None = None  # Asks what was in force then, and not today.
    earlier: Sequence[Turn] = ()  # In place of a conversation.


def ask(user: User, question: Question) -> Answer:
    """Answers before it returns. A failure is raised, and is also stored on the answer."""
    answer, work = _admit(user, question)
    work()
    return answer


def start_asking(user: User, question: Question) -> Answer:
    """Returns at once with a working answer for `events.follow`. It is finished even if nobody follows it.

    Raises InvalidRequest for an empty or overlong question, NotFound for a collection or a conversation
    that is not the user's to see, and Busy if the line is full. Later failures are stored on the answer.
    """
    answer, work = _admit(user, question)
    stored = copy.deepcopy(answer)  # The thread changes its own.

    def in_background() -> None:
        try:
            with suppress(FootnoteError):  # It is on the answer, where whoever follows it looks.
                work()
        finally:
            release_connection()

    # A daemon, so that a slow model server cannot hold up a shutdown.
    threading.Thread(target=with_request_id(in_background), name="answer", daemon=True).start()
    return stored


def _admit(user: User, question: Question) -> tuple[Answer, Callable[[], None]]:
    """The stored question, and the work of answering it, which has a place in line and must be done."""
    _line.widen(_MORE_PLACES_WITH_LLM if recent_server().model else 0)
    ticket = _line.join()  # First, so that a refusal is quick and leaves nothing behind.
    try:
        scope = scope_for(user, question.collections, question.filters, question.as_of)
        turns = question.earlier or _last_turns(user, question.conversation)
        answer = _stored(user, question)
    except BaseException:
        _line.leave(ticket)
        raise
    keep_alive(answer, ticket)
    return answer, partial(_answer, Writer(answer), scope, turns, ticket)


def _last_turns(user: User, conversation_id: UUID | None) -> Sequence[Turn]:
    before = answers_for(user).filter(conversation=conversation_id).order_by("-created_at")
    return present_all(user, before[:TURNS])[::-1] if conversation_id else []


@transaction.atomic
def _stored(user: User, question: Question) -> Answer:
    text = storable(question.text)
    if not 0 < len(text) <= LONGEST_QUESTION:
        raise InvalidRequest(f"Write a question of 1 to {LONGEST_QUESTION:,} characters.")
    return Answer.objects.create(
        conversation=_conversation(user, question.conversation, text),
        question=text,
        as_of=question.as_of,
        collections=list(question.collections),
        filters=(question.filters or Filters()).model_dump(mode="json", exclude_defaults=True),
    )


def _conversation(user: User, conversation_id: UUID | None, question: str) -> Conversation:
    if conversation_id is None:
        title = Truncator(" ".join(question.split())[:200]).chars(_TITLE_CHARACTERS)
        return Conversation.objects.create(
            author=user, limited_key=limited_key_of(user), end_user=end_user_of(user), title=title
        )
    conversation = conversation_for(user, conversation_id)
    if not Conversation.objects.filter(id=conversation.id).update(updated_at=timezone.now()):
        raise SourceDeleted
    return conversation


def _answer(writer: Writer, scope: Scope, turns: Sequence[Turn], ticket: Ticket) -> None:
    try:
        with _line.turn(ticket):
            write_answer(understand(writer.answer.question, scope, turns), writer)
    except FootnoteError as error:
        writer.fail(error)
        raise
    except IntegrityError as error:
        writer.fail(SourceDeleted())
        raise SourceDeleted from error
    except Exception as error:
        _log.exception("Answer %s failed.", writer.answer.id)
        reason = explained(error)  # A database that went away is no fault of ours, and is worth asking again.
        writer.fail(reason)
        raise reason from error
    finally:
        let_go(writer.answer)
        count_outcome(writer.answer)
