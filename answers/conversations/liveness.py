"""Tells an answer that is slow from one whose process has died."""

import datetime
import functools
import logging
import threading
import time
from uuid import UUID

from django.db import Error
from django.db.models.functions import Now

from answers.conversations.outcomes import count_outcome
from answers.errors import Interrupted
from answers.models import Answer, AnswerStatus
from foundation.admission import Ticket
from foundation.database.connection import release_connection

RENEW_SECONDS = 5
ABANDONED_AFTER = datetime.timedelta(seconds=45)

_in_hand: dict[UUID, Ticket] = {}
_log = logging.getLogger(__name__)


def keep_alive(answer: Answer, ticket: Ticket) -> None:
    """From now until `let_go`, this process vouches for the answer."""
    _in_hand[answer.id] = ticket
    _start_renewing()


def let_go(answer: Answer) -> None:
    _in_hand.pop(answer.id, None)


def is_waiting_here(answer_id: UUID) -> bool:
    ticket = _in_hand.get(answer_id)
    return ticket is not None and not ticket.is_set()


def end_if_abandoned(answer: Answer) -> Answer:
    if answer.status == AnswerStatus.WORKING and answer.id not in _in_hand:
        abandoned = Answer.objects.filter(
            id=answer.id, status=AnswerStatus.WORKING, alive_at__lt=Now() - ABANDONED_AFTER
        )
        error = Interrupted()
        if abandoned.update(status=AnswerStatus.FAILED, error_code=error.code, error_message=error.message):
            answer.refresh_from_db()
            count_outcome(answer)
    return answer


@functools.cache
def _start_renewing() -> None:
    threading.Thread(target=_renew_forever, name="answer liveness", daemon=True).start()


def _renew_forever() -> None:
    while True:
        time.sleep(RENEW_SECONDS)
        try:
            if ids := list(_in_hand):
                Answer.objects.filter(id__in=ids).update(alive_at=Now())
        except Error as error:
            _log.warning("Answers in progress could not be renewed: %s", error)
        finally:
            release_connection()
